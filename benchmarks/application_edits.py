"""Seeded renames and module moves by G6 in applications built on libraries, judged by their own tests.

    python benchmarks/application_edits.py apps/*/ --python apps-venv/bin/python --work edits

`--python` has pytest, pytest-django and the applications' requirements. G6 runs in this interpreter and sees
only the libraries installed here. An edit is right if as many tests pass as before; those that fail before
any edit are left out. With `--uncertain`, that choice is made for every uncertain use that has no suggestion.
Test results are kept in the work folder, so a run can be resumed.
"""

import argparse
import ast
import itertools
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from project_renames import BROKEN, CRASHED, REFUSED, RIGHT, Journal, digest, print_table
from project_renames_draw import FUNCTIONS, definitions

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES

HELD = "held for a choice"
KINDS = ("function", "class", "parameter", "method", "attribute", "variable")
NOT_DRAWN = {"tests", "test", "migrations", "docs", "setup.py", "runtests.py", "conftest.py", "tests.py"}
Files = dict[str, bytes | None]
Request = tuple[Path, str, dict]


def sources(root: Path) -> list[str]:
    paths = (file.relative_to(root) for file in sorted(root.rglob("*.py")))
    return [path.as_posix() for path in paths if NOT_DRAWN.isdisjoint(path.parts)]


def assignments(text: str) -> Iterator[tuple[str, str, int, int]]:
    """Module variables, class attributes, and attributes that `__init__` sets."""
    for holder in ast.walk(ast.parse(text)):
        is_init = isinstance(holder, FUNCTIONS) and holder.name == "__init__"
        for statement in holder.body if is_init or isinstance(holder, ast.Module | ast.ClassDef) else ():
            match statement:
                case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                    name = getattr(target, "attr" if is_init else "id", None)
                    kind = "variable" if isinstance(holder, ast.Module) else "attribute"
                    if name:
                        yield kind, name, target.lineno, target.end_col_offset - len(name)


def renames(root: Path, kind: str) -> Iterator[Request]:
    for path in sources(root):
        text = (root / path).read_text("utf-8")
        for found, old, line, column in (*definitions(text), *assignments(text)):
            if found == kind and old not in ("self", "cls") and not re.fullmatch(r"__\w+__", old):
                new = old + ("Renamed" if kind == "class" else "_RENAMED" if old.isupper() else "_renamed")
                yield root, kind, {"path": path, "old": old, "new": new, "line": line, "column": column}


def moves(root: Path, kind: str) -> Iterator[Request]:
    for path in map(Path, sources(root)):
        if not path.name.startswith("__"):
            new = f"{path.stem}_renamed" if kind == "module renamed" else f"{path.parent}/inner/{path.name}"
            yield root, kind, {"path": path.as_posix(), "new": new}


def draw(roots: list[Path], seed: int, count: int, kinds: tuple[str, ...], of_kind) -> list[Request]:
    """Takes each application and kind in turn."""
    pools = [list(of_kind(root, kind)) for kind in kinds for root in roots]
    for number, pool in enumerate(pools):
        random.Random(f"{seed} {number}").shuffle(pool)
    return [found for turn in itertools.zip_longest(*pools) for found in turn if found][:count]


def run_tests(python: str, root: Path, files: Files, options: list[str]) -> str:
    """pytest's report on a copy with these files changed."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, root.name))
        for path, data in files.items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).unlink() if data is None else (copy / path).write_bytes(data)
        command = [python, "-m", "pytest", "-q", "-papplication_plugin", "-oaddopts=", "--tb=no", "-Wignore"]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(["src", ".", str(Path(__file__).resolve().parent)])}
        command += ["--assert=plain", *options]
        done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True, check=False)
        return (done.stdout + done.stderr)[-4000:]


def passed(report: str) -> int:
    return int(found[1]) if (found := re.search(r"(\d+) passed", report)) else 0


def ask(request: Request, uncertain: str | None) -> tuple[str, str] | Files:
    """G6's edit, or else its verdict and message."""
    root, _, args = request
    op = "rename_symbol" if "old" in args else "rename_module"
    args = {"root": str(root), "rename_strings": True, "limit": 100_000, **args}
    result = MetaProgrammingBlock().invoke(op, args)
    if uncertain and result.code == UNCERTAIN_USES:
        choices = {use["id"]: use["suggestion"] or uncertain for use in result.to_dict()["uncertain"]}
        result = MetaProgrammingBlock().invoke(op, args | {"uncertain": choices})
    if not result.ok:
        return {UNCERTAIN_USES: HELD, RENAME_REFUSED: REFUSED}.get(result.code, CRASHED), result.card.message
    files: Files = {}
    for file in find_preview(result.fields["edit_id"]).files:
        files |= {file.path: None, file.new_path or file.path: file.after}
    return files


def failure(root: Path, files: Files, python: str, journal: Journal) -> str:
    """The end of pytest's report, or "" if as many tests pass as before."""
    before = journal.recall(root.name, partial(run_tests, python, root, {}, []))
    if not passed(before):
        raise SystemExit(f"No test of {root.name} passes before any edit: {before}")
    left_out = [f"--deselect={test}" for test in re.findall(r"^FAILED (\S+)", before, re.MULTILINE)]
    key = digest([root.name, repr(files)])
    after = journal.recall(key, partial(run_tests, python, root, files, ["-x", *left_out]))
    return "" if passed(after) == passed(before) else after[-300:]


def judge(root: Path, edits: dict[int, Files], python: str, journal: Journal) -> Iterator[tuple[int, str]]:
    """Edits that share no file are tested together, and one by one if that fails."""
    batches: list[tuple[list[int], Files]] = []
    for number, files in edits.items():
        batch = next((batch for batch in batches if batch[1].keys().isdisjoint(files)), None)
        if batch is None:
            batches.append(batch := ([], {}))
        batch[0].append(number)
        batch[1].update(files)
    for numbers, files in batches:
        has_failed = failure(root, files, python, journal)
        yield from ((n, has_failed and failure(root, edits[n], python, journal)) for n in numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("applications", type=Path, nargs="+")
    parser.add_argument("--python", required=True, help="the interpreter that runs their tests")
    parser.add_argument("--work", type=Path, required=True, help="where test results are kept")
    parser.add_argument("--renames", type=int, default=300)
    parser.add_argument("--moves", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--uncertain", choices=("rename", "skip"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    roots, journal = (
        sorted(root.resolve() for root in options.applications),
        Journal(options.work / "tests.sqlite"),
    )
    requests = draw(roots, options.seed, options.renames, KINDS, renames)
    requests += draw(roots, options.seed, options.moves, ("module renamed", "module moved"), moves)
    counts: Counter[tuple[str, str]] = Counter()

    def record(number: int, verdict: str, detail: str) -> None:
        root, kind, args = requests[number]
        print(f"{verdict}: {root.name} {kind} {' '.join(map(str, args.values()))}: {detail!r}", flush=True)
        counts.update(
            (group, verdict) for group in (root.name, kind, "renames" if "old" in args else "moves")
        )

    for root in roots:
        edits = {}
        for number in (number for number, request in enumerate(requests) if request[0] == root):
            answer = ask(requests[number], options.uncertain)
            if isinstance(answer, dict):
                edits[number] = answer
            else:
                record(number, *answer)
        for number, detail in judge(root, edits, options.python, journal):
            record(number, BROKEN if detail else RIGHT, detail)
    verdicts = (RIGHT, HELD, REFUSED, BROKEN, CRASHED)
    groups = ("renames", "moves", *KINDS, *(root.name for root in roots))
    print_table(["", *verdicts], [[group, *(counts[group, each] for each in verdicts)] for group in groups])


if __name__ == "__main__":
    main()
