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
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES

HELD = "held for a choice"
KINDS = ("function", "class", "parameter", "method", "attribute", "variable")
NOT_DRAWN = {"tests", "test", "migrations", "docs", "setup.py", "noxfile.py", "conftest.py", "tests.py"}
OPTIONS = {"django-locallibrary-tutorial": ["--ds", "locallibrary.settings"]}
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


def run_tests(python: str, root: Path, files: dict[str, bytes | None], options: list[str]) -> str:
    """pytest's report on a copy with these files changed."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, root.name))
        for path, data in files.items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).unlink() if data is None else (copy / path).write_bytes(data)
        command = [python, "-m", "pytest", "-q", "-papplication_plugin", "-oaddopts=", "--tb=no", "-Wignore"]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(["src", ".", str(Path(__file__).resolve().parent)])}
        command += [*OPTIONS.get(root.name, []), *options]
        done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True, check=False)
        return (done.stdout + done.stderr)[-4000:]


def passed(report: str) -> int:
    return int(found[1]) if (found := re.search(r"(\d+) passed", report)) else 0


def outcome(request: Request, options: argparse.Namespace, journal: Journal) -> tuple[str, str]:
    root, _, args = request
    op = "rename_symbol" if "old" in args else "rename_module"
    args = {"root": str(root), "rename_strings": True, "limit": 100_000, **args}
    result = MetaProgrammingBlock().invoke(op, args)
    if options.uncertain and result.code == UNCERTAIN_USES:
        choices = {use["id"]: use["suggestion"] or options.uncertain for use in result.to_dict()["uncertain"]}
        result = MetaProgrammingBlock().invoke(op, args | {"uncertain": choices})
    if not result.ok:
        is_refusal = result.code.endswith("RENAME_REFUSED")
        return (
            HELD if result.code == UNCERTAIN_USES else REFUSED if is_refusal else CRASHED,
            result.card.message,
        )
    files: dict[str, bytes | None] = {}
    for file in find_preview(result.fields["edit_id"]).files:
        files |= {file.path: None, file.new_path or file.path: file.after}
    before = journal.recall(root.name, partial(run_tests, options.python, root, {}, []))
    if not passed(before):
        raise SystemExit(f"No test of {root.name} passes before any edit: {before}")
    left_out = [f"--deselect={test}" for test in re.findall(r"^FAILED (\S+)", before, re.MULTILINE)]
    key = digest([root.name, repr(files)])
    after = journal.recall(key, partial(run_tests, options.python, root, files, ["-x", *left_out]))
    return (RIGHT, "") if passed(after) == passed(before) else (BROKEN, after[-300:])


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
    for root, kind, args in requests:
        verdict, detail = outcome((root, kind, args), options, journal)
        print(f"{verdict}: {root.name} {kind} {' '.join(map(str, args.values()))}: {detail!r}", flush=True)
        counts.update(
            (group, verdict) for group in (root.name, kind, "renames" if "old" in args else "moves")
        )
    verdicts = (RIGHT, HELD, REFUSED, BROKEN, CRASHED)
    groups = ("renames", "moves", *KINDS, *(root.name for root in roots))
    print_table(["", *verdicts], [[group, *(counts[group, each] for each in verdicts)] for group in groups])


if __name__ == "__main__":
    main()
