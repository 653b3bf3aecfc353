"""Kills `g6 plan run` at random moments, resumes it, and counts the acting calls that were repeated.

The script inserts numbered rows through the official sqlite server, so a repeat is a row seen twice. After an
unknown outcome it does as a person would: it looks in the database, then asks for a retry or a skip.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
from plan_world import BIN, World

ROWS = 150
SCRIPT = f"""\
import sqlite

for number in range({ROWS}):
    sqlite.write_query(query=f"INSERT INTO orders (customer) VALUES ({{number}})")
"done"
"""


def last_entry(journal: Path) -> dict[str, object]:
    whole_lines = journal.read_text().split("\n")[1:-1] if journal.exists() else []
    return json.loads(whole_lines[-1]) if whole_lines else {}


def size(journal: Path) -> int:
    return journal.stat().st_size if journal.exists() else 0


def run(world: World, journal: Path, on_unknown: str, kill_after: float | None) -> str:
    """The reply's code, or `killed`. The delay counts from the first new entry, so that no kill is wasted."""
    command = [BIN / "g6", "plan", "run", world.folder / "insert.py", "--json", "--journal", journal]
    before = size(journal)
    with subprocess.Popen([*command, "--on-unknown", on_unknown], stdout=subprocess.PIPE) as process:
        while kill_after is not None and process.poll() is None and size(journal) == before:
            time.sleep(0.002)
        if kill_after is not None and process.poll() is None:
            time.sleep(kill_after)
            servers = psutil.Process(process.pid).children()
            os.kill(process.pid, signal.SIGKILL)
            # A server may still finish the call that it was sent; it ends when its input closes.
            psutil.wait_procs(servers, timeout=30)
            return "killed"
        return str(json.loads(process.communicate()[0])["warning_card"]["code"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the servers and the project go")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    world, chance, seen = World(options.folder, ["sqlite"]), random.Random(options.seed), Counter[str]()
    world.enter()
    (world.folder / "insert.py").write_text(SCRIPT)
    journal = world.state / "run.jsonl"
    while seen["killed"] < options.kills:
        world.reset()
        outcome, choice = "", "stop"
        while outcome != "G6_E_NAV_RAN_UNCHECKED":
            delay = chance.uniform(0, 0.2) if seen["killed"] < options.kills else None
            outcome, choice = run(world, journal, choice, delay), "stop"
            seen[outcome] += 1
            if outcome == "G6_E_NAV_OUTCOME_UNKNOWN":
                took_effect = world.rows(
                    f"SELECT * FROM orders WHERE customer = {last_entry(journal)['step']}"
                )
                choice = "skip" if took_effect else "retry"
                seen[choice] += 1
            elif outcome not in ("killed", "G6_E_NAV_RAN_UNCHECKED"):
                raise SystemExit(f"The run ended with {outcome}.")
        inserted = [number for (number,) in world.rows("SELECT customer FROM orders")]
        seen.update(repeated=len(inserted) - len(set(inserted)), lost=ROWS - len(set(inserted)))
    print(f"{seen['killed']} kills in {seen['G6_E_NAV_RAN_UNCHECKED']} runs of {ROWS} inserts")
    print(f"stopped to ask {seen['skip'] + seen['retry']} times; the call had taken effect in {seen['skip']}")
    print(f"repeated {seen['repeated']}, lost {seen['lost']}")
    sys.exit(bool(seen["repeated"] or seen["lost"]))


if __name__ == "__main__":
    main()
