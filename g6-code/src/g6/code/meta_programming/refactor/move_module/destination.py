"""Where a module is to go, which files go with it, and the reasons why it can't."""

import os
import posixpath
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.semantics.clashes import invalid_name
from g6.code.meta_programming.semantics.exports import has_name
from g6.code.meta_programming.workspace.files import PYTHON_SUFFIXES
from g6.code.meta_programming.workspace.index import imports_in
from g6.code.meta_programming.workspace.layout import Layout, folders_above, join, stem_of
from g6.code.meta_programming.workspace.progress import current_call
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.code.meta_programming.workspace.walking import entries_under
from g6.core import Refusal, codes


def refusal(reason: str, message: str, advice: str = "Choose another name or place.") -> Refusal:
    return Refusal(RENAME_REFUSED, message, advice, {"reason": reason})


@dataclass(frozen=True)
class Relocation:
    """`old` and `new` are stems. They are the same when a module becomes a package of its own name."""

    project: Snapshot
    old: str
    new: str
    becomes_package: bool = False

    @property
    def old_dotted(self) -> str:
        layout = self.project.layout
        base = _import_root(self.project, layout, self.old)
        return ".".join(
            [*(() if base else layout.root_package), *self.old.removeprefix(base).strip("/").split("/")]
        )

    @property
    def old_name(self) -> str:
        return posixpath.basename(self.old)

    @property
    def new_name(self) -> str:
        return posixpath.basename(self.new)

    @property
    def stays_in_place(self) -> bool:
        return posixpath.dirname(self.old) == posixpath.dirname(self.new)

    def covers(self, stem: str) -> bool:
        return f"{stem}/".startswith(f"{self.old}/")

    def moved(self, stem: str) -> str:
        return self.new + stem.removeprefix(self.old) if self.covers(stem) else stem

    @property
    def is_folder(self) -> bool:
        layout = self.project.layout
        return layout.is_folder(self.old) and (layout.is_package(self.old) or not layout.files(self.old))

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new path of each file that moves."""
        if self.is_folder:
            return {path: self.moved(path) for path in _everything_in(self.project, self.old)}
        own = (path for path in self.project.layout.files(self.old) if stem_of(path) == self.old)
        stem = join(self.new, "__init__") if self.becomes_package else self.new
        return {path: stem + posixpath.splitext(path)[1] for path in own}

    @cached_property
    def created(self) -> list[str]:
        """An `__init__.py` for each new folder that is to be a package."""
        root = self.project.root
        folders = [folder for folder in folders_above(self.new) if not (root / folder).exists()]
        return [join(folder, "__init__.py") for folder in reversed(folders) if folder != "src"]

    @cached_property
    def layout(self) -> Layout:
        """The project's modules afterwards."""
        paths = [self.moves.get(path, path) for path in self.project.python]
        return Layout([*paths, *self.created], self.project.layout.root_package, self.project.layout.links)

    def dotted(self, stem: str, base: str | None = None) -> str:
        """A module's absolute name afterwards, starting from the folder `base` if it lies under it."""
        if (
            base is None
            or not f"{stem}/".startswith(f"{base}/" if base else "")
            or self._is_source_folder(stem, base)
        ):
            base = _import_root(self.project, self.layout, stem)
        prefix = self.layout.root_package if not base else ()
        return ".".join([*prefix, *filter(None, stem.removeprefix(base).split("/"))])

    def _is_source_folder(self, stem: str, base: str) -> bool:
        return stem.startswith(f"{join(base, 'src')}/") and not self.layout.is_package(join(base, "src"))


def _import_root(project: Snapshot, layout: Layout, stem: str) -> str:
    """A folder with no `__init__.py` is part of the dotted name if the project imports through it."""
    base = layout.import_root(stem)
    while base and _is_imported_through(project, base, stem.removeprefix(f"{base}/").partition("/")[0]):
        base = posixpath.dirname(base)
    return base


def _is_imported_through(project: Snapshot, folder: str, inner: str) -> bool:
    names = (posixpath.basename(folder), inner)
    if names[0] == "src":
        return False
    paths = project.paths_containing([".".join(names)], project.python)
    imports = (each for path in paths for each in project.blobs[path].fact(imports_in))
    return any(not each.level and names in pairwise(each.names) for each in imports)


def plan_relocation(project: Snapshot, given: str, new: str) -> Relocation:
    path = project.relative(given)
    if project.layout.is_folder(path):
        old = path
    else:
        project.require_module(given)
        old = stem_of(path)
    if not old or not project.layout.exists(old):
        raise refusal(
            "not_a_module", f"{given} is not a module or package inside the root.", "Give a higher root."
        )
    becomes_package = posixpath.basename(new) == "__init__.py" and not project.layout.is_folder(old)
    relocation = Relocation(project, old, _destination(project, old, new), becomes_package)
    _refuse_bad_place(relocation)
    if relocation.new != old:
        _refuse_name_in_use(relocation)
    _refuse_breaking_a_link(relocation)
    return relocation


def _destination(project: Snapshot, old: str, new: str) -> str:
    if "/" in new or "\\" in new or new.endswith(PYTHON_SUFFIXES):
        path = project.relative(new.replace("\\", "/"))
        if new.endswith(("/", "\\")):
            return join(path, posixpath.basename(old))
        return stem_of(path) if path.endswith(PYTHON_SUFFIXES) else path
    names = new.split(".")
    if problem := next(filter(None, map(invalid_name, names)), None):
        raise refusal("invalid_name", problem)
    if len(names) == 1:
        return join(posixpath.dirname(old), new)
    layout = project.layout
    if layout.root_package and tuple(names[: len(layout.root_package)]) == layout.root_package:
        return join("", *names[len(layout.root_package) :])
    for length in range(len(names) - 1, 0, -1):
        if (package := layout.resolve(f"{old}.py", ".".join(names[:length]))) is not None:
            return join(package, *names[length:])
    return join(_import_root(project, layout, old), *names)


def _refuse_bad_place(relocation: Relocation) -> None:
    project, old, new = relocation.project, relocation.old, relocation.new
    root = project.root
    if new == old and not relocation.becomes_package:
        raise refusal("same_name", f"{old} is already there.")
    if relocation.covers(new) and project.layout.is_folder(old):
        raise refusal("inside_itself", f"{old} can't move into itself.")
    if project.relative(new) != new:
        raise Refusal(codes.PATH_OUTSIDE_ROOTS, f"{new} is reached through a link.", "Give its real path.")
    for taken in (new, *(new + suffix for suffix in PYTHON_SUFFIXES)):
        if os.path.lexists(root / taken) and taken not in relocation.moves:
            raise refusal("clash", f"{taken} already exists.")
    for folder in folders_above(new):
        if (root / folder).is_file() or (
            project.layout.files(folder) and not project.layout.is_folder(folder)
        ):
            raise refusal("clash", f"{folder} is a module or a file, so nothing can move into it.")
    for name in relocation.dotted(new).split("."):
        if problem := invalid_name(name):
            raise refusal("invalid_name", f"{problem} {new} could not be imported.")
    if relocation.old_name in ("__main__", "conftest"):
        raise refusal(
            "name_is_fixed", f"`{relocation.old_name}` is found by its name and place.", "Leave it there."
        )


def _refuse_name_in_use(relocation: Relocation) -> None:
    project, name = relocation.project, relocation.new_name
    top = relocation.dotted(relocation.new).partition(".")[0]
    if top in sys.stdlib_module_names and project.layout.resolve(relocation.old, top) is None:
        raise refusal("clash", f"`{top}` is a module of the standard library.")
    for package in project.modules_of(posixpath.dirname(relocation.new)):
        if has_name(project, package, name):
            raise refusal("clash", f"{package.path} already binds `{name}`, which the module would replace.")


def _refuse_breaking_a_link(relocation: Relocation) -> None:
    for link, target in relocation.project.layout.links.items():
        if target in relocation.moves or relocation.covers(target):
            raise refusal(
                "link", f"{link} is a link to {target}, which would move.", "Remove the link first."
            )


def _everything_in(project: Snapshot, package: str) -> list[str]:
    """Data and ignored files too, since the package's code may need them beside it."""
    paths = []
    withheld = current_call().policy.withheld(project.root)
    for path, entry in entries_under(project.root, package):
        if entry.path in withheld:
            raise Refusal(codes.PATH_OUTSIDE_ROOTS, f"{package} holds G6's own keys or settings.")
        if entry.is_symlink():
            raise refusal(
                "link", f"{path} is a link, which may not survive a move.", "Move or remove it first."
            )
        if not entry.is_dir():
            paths.append(path)
    return sorted(paths)
