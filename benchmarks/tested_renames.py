"""Seeded method, attribute and parameter renames by G6 with the project's tests, beside rope, jedi and ty.

    for name in cachetools==8.0.5 click==8.3.0 flask==3.1.2 h11==0.16.0 \\
        hyperframe==6.2.1 itsdangerous==2.2.0 tinydb==4.9.0
    do pip download --no-binary "${name%==*}" --no-deps --dest sdists "$name"; done
    for file in sdists/*.tar.gz; do tar xf "$file" -C sdists; done
    rm sdists/h11-*/h11/tests/test_against_stdlib_http.py  # It opens a socket.
    sed -i 's/def test_echo_via_pager/def racy_echo_via_pager/' sdists/click-*/tests/test_utils.py
    for project in sdists/*/
    do uv venv $project/.venv && uv pip install -p $project/.venv pytest==8.4.2 -e $project; done
    uv pip install -p sdists/flask-*/.venv click==8.2.1 werkzeug==3.1.3 asgiref python-dotenv greenlet
    uv pip install -p sdists/itsdangerous-*/.venv freezegun && uv pip install -p sdists/tinydb-*/.venv pyyaml
    python benchmarks/tested_renames.py sdists/*/ --work renames --seed 3 --besides 1

G6 makes no choice in any row. "G6, half the tests" is given a seeded half of the test files. Every edit is
judged by the whole suite, on a runner that shares nothing with G6's, so the other half judges that row.
A rename that has no doubt and that the judge finds right is the same edit in all three of G6's rows, and is
not run again. Outcomes are kept in the work folder by tool version, and a run can be resumed.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from project_renames import (
    BROKEN,
    CRASHED,
    REFUSED,
    RIGHT,
    Journal,
    Judge,
    print_table,
    start_tool,
    version_of,
)
from project_renames_draw import Target, draw
from project_renames_suite import suites_of
from rename_peers import Edit, Refused, Rename

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.edits.previews import find_preview

KINDS = ("method", "attribute", "parameter")
TUNING_COUNT = 126
PEERS = ("rope", "jedi", "ty")
G6_ROWS = ("G6, no tests", "G6, all tests", "G6, half the tests")
HELD, BY_TESTS = "held for a choice", "refused by the tests"
VERDICTS = (RIGHT, HELD, BY_TESTS, REFUSED, BROKEN, CRASHED)


def half_of_the_tests(root: Path, seed: int) -> list[str]:
    paths = (file.relative_to(root).as_posix() for file in root.rglob("test_*.py"))
    files = sorted(path for path in paths if re.match(r"(\w+/)?tests/", path))
    return sorted(random.Random(f"{seed} {root.name}").sample(files, len(files) // 2))


def g6_rename(root: Path, tests: list[str] | None, rename: Rename) -> Edit:
    """With no `tests`, the plain preview; with an empty list, all of them."""
    op, args = "rename_symbol", {"root": str(root), **vars(rename), "rename_strings": True, "limit": 100_000}
    if tests is not None:
        op, args = "test_edit", {"op": op, "args": args, "tests": tests}
    result = MetaProgrammingBlock().invoke(op, args)
    reply = result.to_dict()
    if result.ok:
        return {file.path: file.after.decode() for file in find_preview(reply["edit_id"]).files}
    if result.code == "G6_E_SYNTAX_UNCERTAIN_USES":
        raise Refused(f"{HELD}: {reply['counts']['groups']}")
    if result.code == "G6_E_EDIT_BREAKS_TESTS":
        raise Refused(f"{BY_TESTS}: {result.card.message}")
    failure = Refused if result.code.startswith("G6_E_SYNTAX_") else RuntimeError
    raise failure(f"{result.code}: {result.card.message}")


def judge_of(roots: list[Path], work: Path, running: ExitStack) -> Judge:
    suites = {}
    for root in roots:
        suites |= running.enter_context(suites_of([root], root / ".venv/bin/python"))
    return Judge(suites, work)


def run(
    roots: list[Path], targets: list[Target], rows: list[str], seed: int, work: Path
) -> dict[str, list[tuple[str, str]]]:
    """Each row's verdicts with what they rest on, in the order of the targets."""
    versions = {row: version_of(row.partition(",")[0]) for row in rows}
    print(versions)
    found: dict[str, list[tuple[str, str]]] = {row: [] for row in rows}
    with ExitStack() as running:
        judge, outcomes = judge_of(roots, work, running), Journal(work / "outcomes.sqlite")
        renamers = {}
        for root in roots:
            for row, tests in zip(G6_ROWS, (None, [], half_of_the_tests(root, seed)), strict=True):
                renamers[row, root.name] = partial(g6_rename, root, tests)
            for peer in set(PEERS) & set(rows):
                renamers[peer, root.name] = start_tool(peer, root, running)[0]
        for number, target in enumerate(targets, 1):
            for row in rows:
                work_out = partial(judge.outcome, renamers[row, target.project], target)
                if row in G6_ROWS[1:] and (plain := found.get(G6_ROWS[0])) and plain[-1][0] == RIGHT:
                    work_out = partial(tuple, plain[-1])
                verdict, detail = outcomes.recall(f"{row} | {versions[row]} | {target}", work_out)
                verdict = next((kind for kind in (HELD, BY_TESTS) if detail.startswith(kind)), verdict)
                found[row].append((verdict, detail))
                if row in G6_ROWS and verdict in (BY_TESTS, BROKEN, CRASHED):
                    print(f"{row}: {verdict}: {target}: {detail!r}", flush=True)
            if number % 21 == 0:
                print(f"{time.strftime('%X')} {number} of {len(targets)}", flush=True)
    return found


def print_tables(targets: list[Target], found: dict[str, list[tuple[str, str]]]) -> None:
    totals = []
    for row, outcomes in found.items():
        counts = Counter(verdict for verdict, _ in outcomes)
        choices = [int(detail.rpartition(" ")[2]) for verdict, detail in outcomes if verdict == HELD]
        median = statistics.median(choices) if choices else ""
        totals.append([row, *(counts[verdict] for verdict in VERDICTS), median])
    print_table([f"{len(targets)} renames", *VERDICTS, "median choices"], totals)
    for field in ("kind", "project"):
        labels = [getattr(target, field) for target in targets]
        groups, rows = sorted(set(labels)), []
        for row, outcomes in found.items():
            counts = Counter(zip(labels, (verdict for verdict, _ in outcomes), strict=True))
            cells = (
                " / ".join(str(counts[group, kind]) for kind in (RIGHT, HELD, BROKEN)) for group in groups
            )
            rows.append([row, *cells])
        print_table(
            ["right / held / broken", *(f"{group} ({labels.count(group)})" for group in groups)], rows
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+", help="source distributions, each with its .venv")
    parser.add_argument("--work", type=Path, required=True, help="where outcomes and diffs are kept")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--besides", type=int, metavar="SEED", help=f"leave out its first {TUNING_COUNT}")
    parser.add_argument("--rows", nargs="+", choices=(*G6_ROWS, *PEERS), default=[*G6_ROWS, *PEERS])
    options = parser.parse_args()
    roots = sorted(project.resolve() for project in options.projects)
    seen = set() if options.besides is None else set(draw(roots, options.besides, TUNING_COUNT, kinds=KINDS))
    targets = draw(roots, options.seed, options.count, seen, KINDS)
    print_tables(targets, run(roots, targets, options.rows, options.seed, options.work))


if __name__ == "__main__":
    main()
