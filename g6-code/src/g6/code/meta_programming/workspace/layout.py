"""Module names: which file an import means, worked out from paths alone.

A module is known by its stem, its path with no suffix and no `__init__`: `src/shop/price` for
`src/shop/price.py` and its stub, `src/shop` for the package. The root folder's stem is "".
"""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from g6.code.meta_programming.workspace.files import PYTHON_SUFFIXES

_SOURCE_FOLDERS = ("", "src", "lib")
_STUB_FOLDERS = ("stubs", "typings")


def stem_of(path: str) -> str:
    stem = posixpath.splitext(path)[0] if path.endswith(PYTHON_SUFFIXES) else path
    folder, name = posixpath.split(stem)
    return folder if name == "__init__" else stem


def join(folder: str, *names: str) -> str:
    return "/".join(part for part in (folder, *names) if part)


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first, ending with the root."""
    while path:
        path = posixpath.dirname(path)
        yield path


def enclosing_package(root: Path) -> tuple[str, ...]:
    """The dotted name of the root itself, when a package was given as the project."""
    names: list[str] = []
    while (root / "__init__.py").is_file() and root.name:
        names.insert(0, root.name)
        root = root.parent
    return tuple(names)


class Layout:
    """`links` has each link to a file or folder of the project, with the path that it leads to."""

    def __init__(
        self, paths: Sequence[str], root_package: tuple[str, ...] = (), links: Mapping[str, str] | None = None
    ) -> None:
        self.root_package = root_package
        self.links = dict(links or {})
        linked = {
            link + path.removeprefix(target): path
            for link, target in self.links.items()
            for path in paths
            if f"{path}/".startswith(f"{target}/")
        }
        self._real_stems = {stem_of(alias): stem_of(path) for alias, path in (self.links | linked).items()}
        self._files: dict[str, list[str]] = defaultdict(list)
        self._folders = {""}
        self._packages: set[str] = set()
        for path in [*paths, *linked]:
            stem, folder = stem_of(path), posixpath.dirname(path)
            if path.endswith(PYTHON_SUFFIXES):
                self._files[stem].append(path)
            if stem == folder:
                self._packages.add(folder)
            if folder not in self._folders:
                self._folders.update(folders_above(path))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for stem in sorted(self._folders | self._files.keys()):
            self._by_name[posixpath.basename(stem)].append(stem)
        self._attach_distant_stubs()

    def files(self, stem: str) -> list[str]:
        """A module's source and stubs. A namespace package has none."""
        paths = self._files.get(stem, [])
        if stem in self._packages:  # A package hides a module of the same name beside it.
            return [path for path in paths if posixpath.basename(path).startswith("__init__.")]
        return paths

    def exists(self, stem: str) -> bool:
        return stem in self._files or stem in self._folders

    def is_folder(self, stem: str) -> bool:
        return stem in self._folders

    def is_package(self, stem: str) -> bool:
        return stem in self._packages

    def twins(self, path: str) -> list[str]:
        """The file with its stubs, or a stub with its source."""
        for stem in self._by_name.get(posixpath.basename(stem_of(path)), ()):
            if path in self.files(stem) and any(not twin.endswith(".pyi") for twin in self.files(stem)):
                return self.files(stem)
        return [path]

    def import_root(self, stem: str) -> str:
        """The nearest folder above a module that is not a package."""
        return next((folder for folder in folders_above(stem) if folder not in self._packages), "")

    def submodule(self, stem: str, name: str) -> str | None:
        found = self._submodule(stem, name)
        return found and self._real_stems.get(found, found)

    def _submodule(self, stem: str, name: str) -> str | None:
        if stem in self._folders and self.exists(join(stem, name)):
            return join(stem, name)
        if stem in self._files:
            return None
        # A namespace package goes on in other folders of its name.
        portions = (
            other for other in self._by_name.get(posixpath.basename(stem), ()) if other not in self._files
        )
        return next((join(other, name) for other in portions if self.exists(join(other, name))), None)

    def resolve(self, importer: str, dotted: str | None, level: int = 0) -> str | None:
        """The module that an import in the file `importer` means; None if it is not the project's."""
        return next(iter(self.candidates(importer, dotted, level)), None)

    def candidates(self, importer: str, dotted: str | None, level: int = 0) -> list[str]:
        """As `resolve`, with every module that fits equally well: only `sys.path` could tell them apart."""
        stems = self._candidates(importer, dotted.split(".") if dotted else [], level)
        return list(dict.fromkeys(self._real_stems.get(stem, stem) for stem in stems))

    def _candidates(self, importer: str, names: list[str], level: int) -> list[str]:
        if level:
            base = next((f for up, f in enumerate(folders_above(importer), 1) if up == level), None)
            for name in names:
                base = None if base is None else self.submodule(base, name)
            return [] if base is None else [base]
        if self.root_package and tuple(names[: len(self.root_package)]) == self.root_package:
            inside = join("", *names[len(self.root_package) :])
            return [inside] if self.exists(inside) else []
        return self._absolute(importer, names) if names else []

    def _absolute(self, importer: str, names: list[str]) -> list[str]:
        is_standard = names[0] in sys.stdlib_module_names
        ranked: dict[tuple[bool, int], list[str]] = defaultdict(list)
        for top in self._by_name.get(names[0], ()):
            folder, stem = posixpath.dirname(top), join(top, *names[1:])
            if not self.exists(stem) or (
                folder in self._packages and not self._is_script_in(importer, folder)
            ):
                continue
            if is_standard and (
                folder not in _SOURCE_FOLDERS or folder in self._packages or top not in self._files
            ):
                continue
            distance = _distance(importer, folder)
            if stem in self._files or distance < _FAR or folder.endswith("/src"):
                # As in Python, a bare folder counts only when no real module has the name.
                ranked[stem not in self._files, distance + (_FAR if folder in self._packages else 0)].append(
                    stem
                )
        if not ranked:
            return []
        best = ranked[min(ranked)]
        return [stem for stem in best if stem in self._files] or best[:1]

    def _is_script_in(self, importer: str, package: str) -> bool:
        """A project whose top folder has an `__init__.py` may still be run from inside it."""
        return package == "" and posixpath.dirname(importer) == ""

    def _attach_distant_stubs(self) -> None:
        for stem, paths in list(self._files.items()):
            if not all(path.endswith(".pyi") for path in paths):
                continue
            names = stem.split("/")
            for index, name in enumerate(names):
                if name in _STUB_FOLDERS or name.endswith("-stubs"):
                    dotted = [name.removesuffix("-stubs")] if name.endswith("-stubs") else []
                    source = self.resolve("", ".".join(dotted + names[index + 1 :]))
                    if source is not None and source != stem and source in self._files:
                        self._files[source].extend(paths)


_FAR = 1000


def _distance(importer: str, folder: str) -> int:
    """How unlikely it is that `folder` is on `sys.path` when `importer` runs."""
    for steps, above in enumerate(folders_above(importer or "-")):
        for rank, source in enumerate(_SOURCE_FOLDERS):
            if folder == join(above, source):
                return steps * len(_SOURCE_FOLDERS) + rank
    is_build_copy = "build" in folder.split("/")
    return _FAR + is_build_copy * 2 + (posixpath.basename(folder) != "src")
