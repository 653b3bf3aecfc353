"""What `test_edit` costs, in runs of the project's own suite: a first call, and later ones.

`tested_renames.py` says how to fetch the projects. G6 is already started, as a server is. The medians are
over the seeded renames that go through.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from project_renames import print_table
from project_renames_draw import draw
from tested_renames import KINDS

from g6.code.meta_programming import MetaProgrammingBlock


def suite_seconds(root: Path) -> float:
    started = time.perf_counter()
    command = [root / ".venv/bin/python", "-m", "pytest", "-q", "-pno:cacheprovider"]
    subprocess.run(command, cwd=root, capture_output=True, check=False)
    return time.perf_counter() - started


def call_seconds(root: Path, rename: dict) -> float | None:
    started = time.perf_counter()
    result = MetaProgrammingBlock().invoke(
        "test_edit", {"op": "rename_symbol", "args": {"root": str(root), **rename}}
    )
    return time.perf_counter() - started if result.ok else None


def measure(root: Path, seed: int, count: int) -> list[str]:
    suite_seconds(root)  # This compiles the project.
    rounds = []
    for target in draw([root], seed, count, kinds=KINDS):
        with tempfile.TemporaryDirectory() as home:
            os.environ["G6_HOME"] = home
            if first := call_seconds(root, vars(target.rename)):
                rounds.append((suite_seconds(root), first, call_seconds(root, vars(target.rename))))
    suite, first, later = map(statistics.median, zip(*rounds, strict=True))
    return [root.name, f"{suite:.1f} s", f"{first / suite:.2f}", f"{later / suite:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs="+", help="source distributions, each with its .venv")
    parser.add_argument("--seed", type=int, default=5)
    parser.add_argument("--count", type=int, default=9)
    given = parser.parse_args()
    rows = [measure(project.resolve(), given.seed, given.count) for project in given.projects]
    print_table(["project", "suite", "first call", "later calls"], rows)
