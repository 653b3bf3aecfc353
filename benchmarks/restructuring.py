"""Seeded moves, changes of signature and inlinings by G6 and by rope, judged by the projects' own tests.

    restructuring.py PROJECT... --seed 1 --log results.jsonl
    restructuring.py FOLDER --speed    # with only the `django` package in it: rope fails on its tests

G6 is given no choices and no options. `ty` counts the type errors of a project that has a `py.typed`.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from project_renames_suite import Suite, suites_of
from rename_peers import Edit, Refused
from restructuring_draw import Job, by_rope, draw
from timing import Stopwatch, report

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.edits.previews import find_preview

COUNTS = {"move_symbols": 200, "change_signature": 200, "inline": 100}
BIN = Path(sys.executable).parent


def by_g6(job: Job) -> Edit:
    result = MetaProgrammingBlock().invoke(job.op, {"root": job.root, **job.args})
    if not result.ok:
        raise Refused(f"{result.fields.get('reason', result.code)}: {result.card.message}")
    files = find_preview(result.fields["edit_id"]).files
    return {file.path: None if file.after is None else file.after.decode() for file in files}


def type_errors(root: Path, edit: Edit) -> Counter[str]:
    """By rule, as an error may move to another line or file."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, "copy"))
        for path, text in edit.items():
            (copy / path).unlink() if text is None else (copy / path).write_text(text)
        package = next(copy.rglob("py.typed")).parent
        command = [BIN / "ty", "check", "--output-format", "concise", "--python", sys.prefix, package]
        printed = subprocess.run(command, cwd=copy, capture_output=True, text=True).stdout
    return Counter(re.findall(r"error\[([\w-]+)\]", printed))


@cache
def type_errors_before(root: Path) -> Counter[str] | None:
    return type_errors(root, {}) if any(root.rglob("py.typed")) else None


def judged(job: Job, suite: Suite, tool: str) -> dict:
    try:
        edit = by_g6(job) if tool == "g6" else by_rope(job)
    except Refused as refusal:
        return {"outcome": "refused", "why": str(refusal)}
    failure, before = suite.failure_after(edit), type_errors_before(job.root)
    gained = type_errors(job.root, edit) - before if tool == "g6" and before is not None else None
    return {"outcome": "broken" if failure else "right", "why": failure, "type_errors": gained}


def sweep(options: argparse.Namespace) -> None:
    """The three kinds take turns, and a run goes on from where its log ends."""
    drawn = {
        op: draw(options.projects, options.seed, op, int(count * options.share))
        for op, count in COUNTS.items()
    }
    jobs = sorted(
        (job for each in drawn.values() for job in each),
        key=lambda job: drawn[job.op].index(job) / COUNTS[job.op],
    )
    options.log.touch()
    rows = {(row["job"], row["tool"]): row for row in map(json.loads, options.log.read_text().splitlines())}
    with suites_of(options.projects) as suites, options.log.open("a") as log:
        for job, tool in ((job, tool) for job in jobs for tool in options.tools):
            if (str(job), tool) not in rows:
                rows[str(job), tool] = {
                    "job": str(job),
                    "op": job.op,
                    "tool": tool,
                    **judged(job, suites[job.root.name], tool),
                }
                print(json.dumps(rows[str(job), tool]), file=log, flush=True)
    for op, tool in ((op, tool) for op in COUNTS for tool in options.tools):
        own = [row for row in rows.values() if (row["op"], row["tool"]) == (op, tool)]
        typed = [row["type_errors"] for row in own if row.get("type_errors") is not None]
        gained = f", {sum(map(bool, typed))} of {len(typed)} gain a type error" if typed else ""
        print(f"{op}, {tool}: {dict(Counter(row['outcome'] for row in own))}{gained}")


_LOAD = "import json, pathlib, sys; root, op, args, *rest = json.loads(sys.argv[1])\n"
COLD = {
    "g6": _LOAD + "from g6.core.cli import main\n"
    "sys.argv[1:] = ['invoke', 'meta_programming', op, '--args', json.dumps({'root': root, **args})]; main()",
    "rope": _LOAD
    + "from restructuring_draw import Job, by_rope; by_rope(Job(pathlib.Path(root), op, args, *rest))",
}


def is_done_by_g6(job: Job) -> bool:
    """And in more than one file, unless it is an inlining."""
    try:
        return len(by_g6(job)) > (job.op != "inline")
    except Refused:
        return False


def speed(options: argparse.Namespace) -> None:
    """Each tool previews from a cold process. An edit that either refuses is passed over."""
    for op in options.ops:
        watches = {tool: Stopwatch() for tool in ("rope", "g6")}
        for job in filter(is_done_by_g6, draw(options.projects, options.seed, op, 1000)):
            given = json.dumps([str(job.root), job.op, job.args, job.place, job.changer])
            with suppress(subprocess.CalledProcessError):
                for tool, watch in watches.items():
                    command = [sys.executable, "-c", COLD[tool], given]
                    with watch.lap():
                        subprocess.run(command, cwd=Path(__file__).parent, check=True, capture_output=True)
                print(job, *(f"{tool} {watch.laps['CPU'][-1]:.2f} s" for tool, watch in watches.items()))
            if len(watches["g6"].laps["CPU"]) == options.count:
                break
        report(op, watches["g6"], "rope", watches["rope"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--share", type=float, default=1, help="of the 500 edits")
    parser.add_argument("--tools", nargs="+", default=["g6", "rope"])
    parser.add_argument("--log", type=Path, default=Path("restructuring.jsonl"))
    parser.add_argument("--speed", action="store_true", help="time cold processes, and judge nothing")
    parser.add_argument("--count", type=int, default=7, help="edits of each kind to time")
    parser.add_argument("--ops", nargs="+", default=list(COUNTS), help="the kinds to time")
    given = parser.parse_args()
    (speed if given.speed else sweep)(given)
