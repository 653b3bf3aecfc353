"""Seeded renames, each spoiled at one place that the project's tests run. All should be refused.

    for project in sdists/*/; do uv pip install -p $project/.venv coverage; done
    python benchmarks/tested_spoils.py sdists/*/ --work renames

`tested_renames.py` says how to fetch the projects. coverage.py, and not G6, says which lines the tests run.
A rename with uncertain uses is given the wrong choice for one of them, through `test_edit`. In any other, one
read of the attribute or one keyword gets its old name back, and the edit goes to the comparison of test runs.
"""

import argparse
import ast
import json
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from project_renames import Journal, print_table, version_of
from project_renames_draw import Target, draw
from tested_renames import KINDS

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.evidence.recording import kept_recording, record
from g6.code.meta_programming.evidence.testbed import Testbed
from g6.code.meta_programming.evidence.vouching import compare
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Call

WRONG_CHOICE, OLD_NAME = "a wrong choice", "a use with the old name"
OPPOSITE = {"rename": "skip", "skip": "rename"}


@cache
def lines_run(root: Path, work: Path) -> set[str]:
    """As `path:line`."""
    report, coverage = work / f"{root.name}.json", [root / ".venv/bin/python", "-m", "coverage"]
    options = ["--rcfile=/dev/null", f"--data-file={report}.data"]
    if not report.exists():
        tests = ["-m", "pytest", "-qq", "-o", "addopts=", "-p", "no:cacheprovider"]
        subprocess.run([*coverage, "run", *options, *tests], cwd=root, capture_output=True)
        subprocess.run([*coverage, "json", *options, "-qio", report], cwd=root, check=True)
    files = json.loads(report.read_bytes())["files"]
    return {f"{path}:{line}" for path, file in files.items() for line in file["executed_lines"]}


def spoiled(edit: Edit, old: str, new: str, ran: set[str]) -> Iterator[tuple[str, Edit]]:
    for file in (file for file in edit.files if file.path.endswith(".py")):
        for node in ast.walk(ast.parse(file.after)):
            match node:
                case ast.Attribute(attr=name, ctx=ast.Load()) if name == new:
                    line, column = node.end_lineno, node.end_col_offset - len(new)
                case ast.keyword(arg=name) if name == new:
                    line, column = node.lineno, node.col_offset
                case _:
                    continue
            if f"{file.path}:{line}" in ran:
                lines = file.after.split(b"\n")
                text = lines[line - 1]
                lines[line - 1] = text[:column] + old.encode() + text[column + len(new) :]
                wrong = file.model_copy(update={"after": b"\n".join(lines)})
                files = [wrong if other is file else other for other in edit.files]
                yield f"{file.path}:{line}:{column}", edit.model_copy(update={"files": files})


def attempt(root: Path, target: Target, ran: set[str]) -> tuple[str, str, str] | None:
    """The kind of spoiling, its place and what became of it; None if the rename has no such place."""
    block, chance = MetaProgrammingBlock(), random.Random(str(target))
    args = {"root": str(root), **vars(target.rename), "rename_strings": True, "limit": 100_000}
    preview = block.invoke("rename_symbol", args)
    if preview.ok:
        edit = find_preview(preview.fields["edit_id"])
        if not (options := list(spoiled(edit, target.rename.old, target.rename.new, ran))):
            return None
        place, wrong = chance.choice(options)
        bed = Testbed(root, root / ".venv/bin/python", Call())
        broken = compare(bed, kept_recording(bed) or record(bed), wrong).broken
        return OLD_NAME, place, "G6_E_EDIT_BREAKS_TESTS" if broken else "not refused"
    if preview.code != "G6_E_SYNTAX_UNCERTAIN_USES":
        return None
    right = block.invoke("test_edit", {"op": "rename_symbol", "args": args})
    settled = right.fields["evidence"]["settled"] if right.ok else []
    uses = [use for use in settled if use["grounds"] == "observed" and use["id"].rpartition(":")[0] in ran]
    if not uses:
        return None
    use = chance.choice(uses)
    args["uncertain"] = {use["id"]: OPPOSITE[use["choice"]]}
    result = block.invoke("test_edit", {"op": "rename_symbol", "args": args})
    return WRONG_CHOICE, use["id"], "not refused" if result.ok else result.code


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+", help="source distributions, each with its .venv")
    parser.add_argument("--work", type=Path, required=True, help="where outcomes are kept")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=4)
    options = parser.parse_args()
    roots = {project.resolve().name: project.resolve() for project in sorted(options.projects)}
    work = options.work.resolve()
    work.mkdir(exist_ok=True)
    outcomes, version, counts = Journal(work / "spoils.sqlite"), version_of("G6"), Counter()
    for target in draw(list(roots.values()), options.seed, 10 * options.count, kinds=KINDS):
        root = roots[target.project]
        found = outcomes.recall(
            f"{version} | {target}", partial(attempt, root, target, lines_run(root, work))
        )
        if found:
            kind, place, outcome = found
            counts[kind, outcome] += 1
            print(f"{counts.total()}. {target}: {kind} at {place}: {outcome}", flush=True)
        if counts.total() == options.count:
            break
    print_table(["spoiled by", "outcome", "edits"], [[*key, count] for key, count in sorted(counts.items())])


if __name__ == "__main__":
    main()
