"""Runs twenty jobs over five official MCP servers as scripts, checks what each did, and counts the tokens.

With --speed it times the check of the longest job beside Monty's own type check of it.
"""

import argparse
import csv
import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unittest import mock
from zoneinfo import ZoneInfo

from plan_world import World
from timing import interleaved

from g6.core import Call, Policy, Result, get_registry
from g6.navigator import check_script, run_script

sys.path.append(str(Path(__file__).parents[1] / "tests"))

JOBS = sorted(Path(__file__).with_name("plan_jobs").glob("*.py"))


def texts(world: World, pattern: str) -> dict[str, str]:
    return {path.name: path.read_text() for path in sorted(world.repo.glob(pattern))}


def log_fields(world: World, pattern: str = "logs/*") -> list[list[str]]:
    return [line.split() for text in texts(world, pattern).values() for line in text.splitlines()]


def graph(world: World, kind: str) -> list[dict[str, Any]]:
    return [item for item in map(json.loads, world.graph.read_text().splitlines()) if item["type"] == kind]


def most_errors(world: World) -> list[list[Any]]:
    errors = Counter(fields[2] for fields in log_fields(world) if fields[1] == "ERROR")
    return [[name, errors[name]] for name in sorted(errors, key=lambda name: (-errors[name], name))[:3]]


def unknown_customers_orders(world: World) -> list[int]:
    orders = csv.DictReader(texts(world, "data/*")["orders.csv"].splitlines())
    return [int(order["id"]) for order in orders if int(order["customer"]) >= 60]


def best_hour(world: World) -> int:
    def reached(hour: int) -> int:
        at = datetime.now(UTC).replace(hour=hour, minute=0)
        return sum(9 <= at.astimezone(ZoneInfo(str(zone))).hour < 17 for (zone,) in zones)

    zones = world.rows("SELECT zone FROM customers")
    return max((3, 6, 9, 12, 15), key=reached)


# Whether a job did its work, judged from the files, the repository and the database, apart from the script.
DONE: dict[str, Callable[[World, Any], object]] = {
    "archive_logs": lambda w, value: (
        value == len(log_fields(w)) > 0 and len(log_fields(w, "archive/*/*")) == 600
    ),
    "broken_links": lambda w, value: value == ["route.md"],
    "cap_timeouts": lambda w, value: (
        value == ["refund.json"]
        and sum('": 120' in text for name, text in texts(w, "config/*").items() if name not in value) == 0
    ),
    "changelog": lambda w, value: (
        sum(value.values())
        == int(w.git("rev-list", "--count", "HEAD"))
        == texts(w, "*.md")["CHANGELOG.md"].count("- add")
    ),
    "code_owners": lambda w, value: w.git("show", "owners:CODEOWNERS").count("@team") == value == 14,
    "commit_each": lambda w, value: (
        not w.git("status", "--short") and w.git("log", "-4").count("change 15 lines") == 4
    ),
    "export_customers": lambda w, value: (
        "".join(texts(w, "export/*").values()).count("customer") == 60 and value == 6
    ),
    "health_report": lambda w, value: (
        sum(value.values())
        == 12
        == w.git("show", "HEAD:docs/health.md").count("- ")
        == w.graph.read_text().count("health: ")
    ),
    "import_graph": lambda w, value: (
        value == len(graph(w, "relation")) == "".join(texts(w, "src/*").values()).count("import ")
    ),
    "import_orders": lambda w, value: (
        value["skipped"] == unknown_customers_orders(w)
        and len(w.rows("SELECT * FROM orders")) == 200 - len(value["skipped"])
    ),
    "largest_commit": lambda w, value: value == [w.git("rev-parse", "HEAD")[:8], 201],
    "log_errors": lambda w, value: value == most_errors(w),
    "meeting_hour": lambda w, value: value == best_hour(w),
    "mend_emails": lambda w, value: (
        value == list(range(0, 60, 9)) and not w.rows("SELECT * FROM customers WHERE email NOT LIKE '%@%'")
    ),
    "prune_graph": lambda w, value: value == ["fax", "telex"] and len(graph(w, "entity")) == 12,
    "release": lambda w, value: (
        w.git("branch", "--show-current") == "release/2.4.1\n"
        and w.git("diff", "--cached", "--name-only").split()
        == [path for (path,) in w.rows("SELECT path FROM staged ORDER BY path")]
        != []
    ),
    "replace_call": lambda w, value: value > 0 and "legacy" not in w.git("grep", "round", "HEAD"),
    "schema_page": lambda w, value: (
        len(re.findall("^- ", w.git("show", "HEAD:docs/tables.md"), re.MULTILINE)) == 10
    ),
    "slow_requests": lambda w, value: (
        value
        == len(w.rows("SELECT * FROM slow"))
        == sum(int(fields[3][:-2]) > 800 for fields in log_fields(w))
    ),
    "todos": lambda w, value: (
        value == {name: text.count("TODO") for name, text in texts(w, "src/*").items() if "TODO" in text}
    ),
}


def run_jobs(world: World) -> bool:
    from support.tokens import tokens

    replies: list[Result] = []

    def executor(component: str, op: str, args: dict[str, Any]) -> Result:
        replies.append(get_registry().invoke(component, op, args))
        return replies[-1]

    totals, shares, done = Counter[str](), [], 0
    for job in JOBS:
        world.reset()
        replies.clear()
        result = run_script(world.script(job), executor, call=Call(Policy.mcp()))
        is_done = result.completion_state == "qualified-draft" and bool(DONE[job.stem](world, result.value))
        # The calls made one by one are counted without G6's envelope, and the script's reply with it.
        apart = sum(tokens(dict(reply.fields) if reply.ok else reply.card.message) for reply in replies)
        whole = tokens(result.to_dict())
        totals.update(calls=len(replies), apart=apart, whole=whole, script=tokens(job.read_text()))
        shares.append(whole / max(apart, 1))
        done += is_done
        outcome = "done" if is_done else f"NOT DONE: {result.value} {result.warning_card['message']}"
        print(f"{job.stem:18} {len(replies):3} calls {apart:6} tokens, {whole:4} as a script  {outcome}")
    print(f"{done} of {len(JOBS)} jobs done, with {totals['calls']} calls")
    print(f"replies: {totals['whole']} of {totals['apart']} tokens ({totals['whole'] / totals['apart']:.3f})")
    print(f"by job: median {statistics.median(shares):.3f}, worst {max(shares):.3f}, ", end="")
    print(f"{sum(share <= 0.1 for share in shares)} at a tenth or less; scripts: {totals['script']} tokens")
    return done == len(JOBS)


def time_check(world: World) -> None:
    from pydantic_monty import ExternalModule, Monty

    from g6.navigator.scripts import monty

    script = max(map(world.script, JOBS), key=lambda text: text.count("\n"))
    call = Call(Policy.mcp())
    with mock.patch.object(monty, "diagnose", wraps=monty.diagnose) as spy:
        if not check_script(script, call=call).valid:
            raise SystemExit("The script was refused.")
    modules = {name: ExternalModule({}, stubs=text) for name, text in spy.call_args.args[1].items()}

    with Monty() as pool:

        def type_check() -> None:
            with pool.checkout(type_check=True, external_modules=modules) as session:
                snapshot = session.feed_start(script)
                # The type check is over when the script's first import asks for its module.
                while snapshot.function_name == "import_stubs":
                    snapshot = snapshot.resume_auto()

        type_check()
        times = interleaved({"g6": lambda: check_script(script, call=call), "monty": type_check}, 101)
    ours, theirs = times["g6"] * 1000, times["monty"] * 1000
    lines = script.count("\n")
    print(f"{lines} lines: check_script {ours:.1f} ms, Monty {theirs:.1f} ms, ratio {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the servers and the project go")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    world = World(options.folder)
    world.enter()
    if options.speed:
        time_check(world)
    else:
        sys.exit(not run_jobs(world))


if __name__ == "__main__":
    main()
