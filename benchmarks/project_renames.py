"""Seeded renames in real projects by G6, rope, jedi and ty, judged by each project's own tests.

    pip install lxml pyyaml
    for name in cachetools==8.0.5 cssselect==1.6.0 h11==0.16.0 tinydb==4.9.0 toolz==1.2.0 voluptuous==0.16.0
    do pip download --no-binary "${name%==*}" --no-deps --dest sdists "$name"; done
    for file in sdists/*.tar.gz; do tar xf "$file" -C sdists; done
    python benchmarks/project_renames.py sdists/*/ --work renames

A rename is right if the definition has the new name and as many tests pass as before, refused if the tool
says no or changes nothing, crashed if it raises anything else, and otherwise silently broken.

"G6" makes no choice, so any uncertain use is a refusal. "G6, as suggested" takes the reply's suggestion for
each uncertain use, and is still a refusal if one has none. "rope, unsure too" also renames the uses that rope
cannot resolve, and "rope, strings too" the name in strings and comments.

Outcomes are kept in the work folder by tool version, so a run can be resumed, and after a change to G6 only
G6 runs again. Each distinct edit is tested once, and its diff is kept there.
"""

import argparse
import difflib
import hashlib
import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from project_renames_draw import KINDS, Target, draw, is_renamed
from project_renames_suite import Suite, suites_of
from rename_peers import Edit, Jedi, Refused, Rename, Rope, ty_server

from g6.code import meta_programming
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.core import Result, get_registry

COUNT = 528
ROWS = {
    "G6": ("G6", "G6, as suggested"),
    "rope": ("rope", "rope, unsure too", "rope, strings too"),
    "jedi": ("jedi",),
    "ty": ("ty",),
}
RIGHT, REFUSED, BROKEN, CRASHED = VERDICTS = ("right", "refused", "silently broken", "crashed")
Renamer = Callable[[Rename], Edit]
Answer = TypeVar("Answer")


class G6:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.last: tuple[dict, Result | None] = ({}, None)

    def ask(self, args: dict) -> Result:
        """Both of G6's rows start with the same question, so the last result is kept."""
        if args != self.last[0]:
            self.last = args, get_registry().invoke("meta_programming", "rename_symbol", args)
        return self.last[1]

    def rename(self, rename: Rename, as_suggested: bool = False) -> Edit:
        args = {"root": str(self.root), **vars(rename), "rename_strings": True, "limit": 100_000}
        result = self.ask(args)
        if as_suggested and result.code == UNCERTAIN_USES:
            uses = result.to_dict()["uncertain"]
            choices = {use["id"]: use["suggestion"] for use in uses if use["suggestion"]}
            result = self.ask(args | {"uncertain": choices})
        if not result.ok:
            failure = Refused if result.code.startswith("G6_E_SYNTAX_") else RuntimeError
            raise failure(f"{result.code}: {result.card.message}")
        return {file.path: file.after.decode() for file in find_preview(result.to_dict()["edit_id"]).files}


def start_tool(tool: str, root: Path, running: ExitStack) -> tuple[Renamer, ...]:
    """One renamer for each of the tool's rows."""
    if tool == "G6":
        g6 = G6(root)
        return g6.rename, partial(g6.rename, as_suggested=True)
    if tool == "rope":
        rope = Rope(root)
        return rope.rename, partial(rope.rename, unsure=True), partial(rope.rename, strings=True)
    if tool == "jedi":
        return (Jedi(root).rename,)
    return (running.enter_context(ty_server(root)).rename,)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def version_of(tool: str) -> str:
    if tool != "G6":
        return version(tool)
    sources = sorted(Path(meta_programming.__file__).parent.rglob("*.py"))
    return digest([source.read_text("utf-8") for source in sources])


class Journal:
    """Answers that outlive the run, and that runs side by side share."""

    def __init__(self, path: Path) -> None:
        self.database = sqlite3.connect(path, isolation_level=None, timeout=60)
        self.database.execute("create table if not exists answers (question text primary key, answer text)")

    def recall(self, question: str, work_out: Callable[[], Answer]) -> Answer:
        if row := self.database.execute(
            "select answer from answers where question = ?", [question]
        ).fetchone():
            return json.loads(row[0])
        answer = work_out()
        self.database.execute("replace into answers values (?, ?)", [question, json.dumps(answer)])
        return answer


def diff_of(root: Path, edit: Edit) -> str:
    lines = []
    for path, text in edit.items():
        before = (root / path).read_text("utf-8") if (root / path).exists() else ""
        lines += difflib.unified_diff(
            before.split("\n"), (text or "").split("\n"), path, path, n=0, lineterm=""
        )
    return "\n".join(lines)


class Judge:
    def __init__(self, suites: dict[str, Suite], work: Path) -> None:
        self.suites, self.diffs = suites, work / "diffs"
        self.diffs.mkdir(parents=True, exist_ok=True)
        self.failures = Journal(work / "tests.sqlite")

    def outcome(self, renamer: Renamer, target: Target) -> tuple[str, str]:
        """The verdict, and what it rests on."""
        try:
            edit = renamer(target.rename)
        except Refused as refusal:
            return REFUSED, str(refusal)
        except Exception as error:
            return CRASHED, repr(error)
        if not edit:
            return REFUSED, "Nothing was changed."
        if outside := [path for path in edit if Path(path).is_absolute()]:
            return BROKEN, f"It edits {outside[0]}, outside the project."
        suite, name = self.suites[target.project], digest([target.project, edit])
        (self.diffs / f"{name}.diff").write_text(diff_of(suite.original, edit), "utf-8")
        if failure := self.failures.recall(name, partial(suite.failure_after, edit)):
            return BROKEN, f"{name}.diff: {failure}"
        if not any(is_renamed(target, text) for text in texts_of_definition(target, edit)):
            return BROKEN, f"{name}.diff: The definition keeps its name."
        return RIGHT, f"{name}.diff"


def texts_of_definition(target: Target, edit: Edit) -> list[str]:
    """The edited file that held the definition or, if the edit moves that file, all that it writes."""
    text = edit.get(target.rename.path, "")
    return [text] if text is not None else [text for text in edit.values() if text]


def run(roots: list[Path], targets: list[Target], tools: list[str], work: Path) -> dict[str, list[str]]:
    """Each row's verdicts, in the order of the targets."""
    verdicts: dict[str, list[str]] = {row: [] for tool in tools for row in ROWS[tool]}
    versions = {tool: version_of(tool) for tool in tools}
    print(versions)
    with ExitStack() as running:
        judge = Judge(running.enter_context(suites_of(roots)), work)
        outcomes = Journal(work / "outcomes.sqlite")
        renamers = {(tool, root.name): start_tool(tool, root, running) for tool in tools for root in roots}
        for number, target in enumerate(targets, 1):
            for tool in tools:
                for row, renamer in zip(ROWS[tool], renamers[tool, target.project], strict=True):
                    question = f"{row} | {versions[tool]} | {target}"
                    verdict, detail = outcomes.recall(question, partial(judge.outcome, renamer, target))
                    verdicts[row].append(verdict)
                    if tool == "G6" and verdict in (BROKEN, CRASHED):
                        print(f"{row}: {verdict}: {target}: {detail!r}")
            if number % 24 == 0:
                print(f"{time.strftime('%X')} {number} of {len(targets)}", flush=True)
    return verdicts


def print_table(headers: list[str], rows: list[list[object]]) -> None:
    print()
    for cells in (headers, ["---"] * len(headers), *rows):
        print("|", " | ".join(map(str, cells)), "|")


def print_tables(targets: list[Target], verdicts: dict[str, list[str]]) -> None:
    totals = [[row, *map(given.count, VERDICTS)] for row, given in verdicts.items()]
    print_table([f"{len(targets)} renames", *VERDICTS], totals)
    projects = sorted({target.project for target in targets})
    for field, groups in (("kind", KINDS), ("project", projects)):
        labels = [getattr(target, field) for target in targets]
        rows = []
        for row, given in verdicts.items():
            counts = Counter(zip(labels, given, strict=True))
            rows.append([row, *(f"{counts[group, RIGHT]} / {counts[group, BROKEN]}" for group in groups)])
        print_table(["right / broken", *(f"{group} ({labels.count(group)})" for group in groups)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+", help="unpacked source distributions")
    parser.add_argument("--work", type=Path, required=True, help="where outcomes and diffs are kept")
    parser.add_argument("--count", type=int, default=COUNT)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--besides", type=int, metavar="SEED", help=f"leave out that seed's {COUNT} renames")
    parser.add_argument("--tools", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    roots = sorted(project.resolve() for project in options.projects)
    seen = set() if options.besides is None else set(draw(roots, options.besides, COUNT))
    targets = draw(roots, options.seed, options.count, seen)
    print_tables(targets, run(roots, targets, options.tools, options.work))


if __name__ == "__main__":
    main()
