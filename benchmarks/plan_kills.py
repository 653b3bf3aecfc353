"""Kills `g6 plan run` at random moments, resumes it, and counts the acting calls that were repeated.

The script inserts numbered rows through the official sqlite server, so a repeat is a row seen twice. After an
unknown outcome it does as a person would: it looks in the database, then asks for a retry or a skip.
"""

import argparse
import json
import multiprocessing
import random
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
from plan_world import World

from g6.core.cli import main as g6

# Each run is a new process, forked from one that has done the slow imports.
LAUNCHER = multiprocessing.get_context("forkserver")
LAUNCHER.set_forkserver_preload(["__main__", "g6_mcp_bridge.connection", "g6.navigator.scripts.run"])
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


def command_line(arguments: list[str], reply: Path) -> None:
    sys.argv, sys.stdout = ["g6", *arguments], reply.open("w")
    g6()


def run(world: World, journal: Path, on_unknown: str, kill_after: float | None) -> str:
    """The reply's code, or `killed`. The delay counts from the first new entry, so that no kill is wasted."""
    plan, reply, before = world.folder / "insert.py", world.folder / "reply.json", size(journal)
    arguments = ["plan", "run", str(plan), "--json", "--journal", str(journal), "--on-unknown", on_unknown]
    process = LAUNCHER.Process(target=command_line, args=(arguments, reply))
    process.start()
    while kill_after is not None and process.is_alive() and size(journal) == before:
        time.sleep(0.002)
    process.join(kill_after)
    if process.exitcode is None:
        servers = psutil.Process(process.pid).children()
        process.kill()
        process.join()
        # A server may still finish the call that it was sent; it ends when its input closes.
        psutil.wait_procs(servers, timeout=30)
        return "killed"
    return str(json.loads(reply.read_text())["warning_card"]["code"])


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
