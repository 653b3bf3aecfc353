"""Seeded moves, changes of signature and inlinings, each as G6's call and as rope's."""

import ast
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rename_peers import Edit, Refused, offset_of


@dataclass(frozen=True)
class Job:
    root: Path
    op: str
    args: dict
    place: tuple[int, int]
    """The line and column of the name, for rope."""
    changer: tuple = ()

    def __str__(self) -> str:
        return f"{self.root.name} {self.op} {self.args}"


def draw(roots: list[Path], seed: int, op: str, count: int) -> list[Job]:
    """The projects take turns, so that a large one does not crowd the others out."""
    rng, jobs_of = random.Random(f"{seed} {op}"), JOBS[op]
    pools = []
    for root in roots:
        files = [path for path in sorted(root.rglob("*.py")) if _is_library(path.relative_to(root), root)]
        pools.append(
            [job for path in files for job in jobs_of(root, path, ast.parse(path.read_bytes()), files, rng)]
        )
        rng.shuffle(pools[-1])
    return [pool[turn] for turn in range(count) for pool in pools if turn < len(pool)][:count]


def _is_library(path: Path, root: Path) -> bool:
    is_in_package = (root / path.parent / "__init__.py").exists()
    return is_in_package and not any("test" in part or part in ("docs", "examples") for part in path.parts)


def _name_of(node: ast.AST) -> tuple[str, tuple[int, int]] | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name, (
                node.lineno,
                node.col_offset + len("def " if isinstance(node, ast.FunctionDef) else "class "),
            )
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name, (node.lineno, node.col_offset)
    return None


def _moves(root: Path, path: Path, tree: ast.Module, files: list[Path], rng: random.Random) -> Iterator[Job]:
    siblings = [
        each
        for each in files
        if each.parent == path.parent and each != path and not each.stem.startswith("__")
    ]
    for name, place in filter(None, map(_name_of, tree.body)):
        for to in [path.with_name("moved_here.py"), *rng.sample(siblings, min(1, len(siblings)))]:
            args = {"path": str(path.relative_to(root)), "names": [name], "to": str(to.relative_to(root))}
            yield from [] if name.startswith("__") else [Job(root, "move_symbols", args, place)]


def _signatures(
    root: Path, path: Path, tree: ast.Module, files: list[Path], rng: random.Random
) -> Iterator[Job]:
    members = [
        (f"{cls.name}.", each) for cls in tree.body if isinstance(cls, ast.ClassDef) for each in cls.body
    ]
    for owner, node in [*(("", each) for each in tree.body), *members]:
        if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.args.posonlyargs:
            continue
        if node.name.startswith("__") and node.name != "__init__":
            continue
        names, first = [each.arg for each in node.args.args], int(bool(owner))
        required = len(names) - len(node.args.defaults)
        read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        options = [({"add": [{"name": "extra_flag", "annotation": "int", "value": "0"}]}, ("add", required))]
        if required - first >= 2:
            options.append(({"order": [names[first + 1], names[first]]}, ("swap", first, len(names))))
        options += [
            ({"remove": [name]}, ("remove", index))
            for index, name in enumerate(names)
            if index >= first and name not in read
        ]
        for change, changer in options:
            args = {
                "path": str(path.relative_to(root)),
                "name": owner + node.name,
                "line": node.lineno,
                **change,
            }
            yield Job(root, "change_signature", args, _name_of(node)[1], changer)


def _inlinings(
    root: Path, path: Path, tree: ast.Module, files: list[Path], rng: random.Random
) -> Iterator[Job]:
    """Private functions and constants, and the locals that are set once and read once."""
    for scope in [tree, *(each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))]:
        names = [each for each in ast.walk(scope) if isinstance(each, ast.Name)]
        for node in (each for each in scope.body if not isinstance(each, ast.ClassDef) and _name_of(each)):
            name, place = _name_of(node)
            contexts = [type(each.ctx) for each in names if each.id == name]
            is_private = name.startswith("_") and not name.startswith("__")
            is_wanted = is_private or name.isupper() if scope is tree else contexts.count(ast.Load) == 1
            if is_wanted and ast.Load in contexts and contexts.count(ast.Store) <= 1:
                args = {"path": str(path.relative_to(root)), "name": name, "line": place[0]}
                yield Job(root, "inline", args, place)


JOBS: dict[str, Callable[..., Iterator[Job]]] = {
    "move_symbols": _moves,
    "change_signature": _signatures,
    "inline": _inlinings,
}


def by_rope(job: Job) -> Edit:
    """Rope wants the destination of a move to be there, so an empty one is made for as long as it works."""
    from rope.base.project import Project
    from rope.refactor import change_signature, inline, move

    to = job.root / job.args.get("to", job.args["path"])
    if is_new := not to.exists():
        to.touch()
    try:
        project = Project(str(job.root), ropefolder=None)
        file = project.get_file(job.args["path"])
        offset = offset_of(file.read(), *job.place)
        if job.op == "move_symbols":
            changes = move.create_move(project, file, offset).get_changes(project.get_file(job.args["to"]))
        elif job.op == "inline":
            changes = inline.create_inline(project, file, offset).get_changes()
        else:
            changer = _rope_changer(*job.changer)
            changes = change_signature.ChangeSignature(project, file, offset).get_changes(
                [changer], in_hierarchy=True
            )
        return {change.resource.path: change.new_contents for change in changes.changes}
    except Exception as error:
        raise Refused(f"{type(error).__name__}: {error}") from error
    finally:
        if is_new:
            to.unlink()


def _rope_changer(kind: str, index: int, length: int = 0) -> object:
    from rope.refactor import change_signature

    if kind == "add":
        return change_signature.ArgumentAdder(index, "extra_flag", None, "0")
    if kind == "remove":
        return change_signature.ArgumentRemover(index)
    return change_signature.ArgumentReorderer([*range(index), index + 1, index, *range(index + 2, length)])
