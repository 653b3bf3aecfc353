"""The seeded choice of what to rename."""

import ast
import itertools
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from rename_peers import Rename

KINDS = ("function", "class", "parameter", "method")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Target:
    project: str
    kind: str
    rename: Rename

    def __str__(self) -> str:
        rename = self.rename
        return f"{self.project}/{rename.path}:{rename.line}:{rename.column} {self.kind} {rename.old}"


def definitions(text: str) -> Iterator[tuple[str, str, int, int]]:
    """The kind, name, line and column of each function, class, parameter and method."""
    lines = text.split("\n")
    nodes = list(ast.walk(ast.parse(text)))
    methods = {member for node in nodes if isinstance(node, ast.ClassDef) for member in node.body}
    for node in nodes:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            kind = "class" if isinstance(node, ast.ClassDef) else "method" if node in methods else "function"
            yield kind, node.name, node.lineno, re.search(r"\b(def|class)\s+", lines[node.lineno - 1]).end()
        if isinstance(node, FUNCTIONS):
            for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                column = len(lines[parameter.lineno - 1].encode()[: parameter.col_offset].decode())
                yield "parameter", parameter.arg, parameter.lineno, column


def attributes(text: str) -> Iterator[tuple[str, str, int, int]]:
    """As `definitions`, for the first place where a class's body or its methods assign each attribute."""
    for cls in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ClassDef)):
        assignments = (node for node in cls.body if isinstance(node, ast.Assign | ast.AnnAssign))
        places = [getattr(node, "target", None) or node.targets[0] for node in assignments]
        places += [node for node in ast.walk(cls) if isinstance(node, ast.Attribute)]
        first = {}
        for node in places:
            match node:
                case ast.Name(name) | ast.Attribute(ast.Name("self"), name, ast.Store()):
                    first.setdefault(name, ("attribute", name, node.lineno, node.end_col_offset - len(name)))
        yield from first.values()


def targets_in(root: Path) -> Iterator[Target]:
    """What the project's package defines outside its tests, but for dunders, `self` and `cls`."""
    package = root.name.rpartition("-")[0]
    folder = root / "src" / package if (root / "src").is_dir() else root / package
    for file in sorted(folder.rglob("*.py")):
        path = file.relative_to(root)
        if "tests" in path.parts:
            continue
        text = file.read_text("utf-8")
        for kind, name, line, column in (*definitions(text), *attributes(text)):
            if name not in ("self", "cls") and not re.fullmatch(r"__\w+__", name):
                new = name + ("Renamed" if kind == "class" else "_renamed")
                yield Target(root.name, kind, Rename(path.as_posix(), line, column, name, new))


def draw(
    roots: list[Path], seed: int, count: int, besides: Collection[Target] = (), kinds: Collection[str] = KINDS
) -> list[Target]:
    """Takes each project and kind in turn, so a smaller count gives the start of a larger one."""
    pools = []
    for root in roots:
        targets = [target for target in targets_in(root) if target not in besides]
        for kind in kinds:
            pool = [target for target in targets if target.kind == kind]
            random.Random(f"{seed} {root.name} {kind}").shuffle(pool)
            pools.append(pool)
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*pools))
    return [target for target in in_turn if target][:count]


def is_renamed(target: Target, text: str) -> bool:
    """Whether the edited text of the target's file defines the new name in the old one's place."""
    try:
        found = {(kind, name, line) for kind, name, line, _ in (*definitions(text), *attributes(text))}
    except SyntaxError:
        return False
    return (target.kind, target.rename.new, target.rename.line) in found
