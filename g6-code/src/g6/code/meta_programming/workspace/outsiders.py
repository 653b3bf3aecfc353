"""Files that a walk passes over but that the program may run: ignored ones, and those behind links."""

import os
import posixpath
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from g6.code.meta_programming.workspace.blobs import Blob
from g6.code.meta_programming.workspace.files import NOTEBOOK_SUFFIX, PYTHON_SUFFIXES, on_disk, printable_name
from g6.code.meta_programming.workspace.ignoring import tracked_files
from g6.code.meta_programming.workspace.index import imports_in
from g6.code.meta_programming.workspace.layout import folders_above, join, stem_of
from g6.code.meta_programming.workspace.walking import Walk, Walker, is_in_tool_folder
from g6.core import Policy, Refusal

_CODE_SUFFIXES = (*PYTHON_SUFFIXES, NOTEBOOK_SUFFIX)


class LinkedCode(NamedTuple):
    """Code behind a link that leaves the project."""

    path: str
    blob: Blob | None
    """None where the caller may not read it."""
    is_imported: bool


@dataclass
class Links:
    inner: dict[str, str] = field(default_factory=dict)
    """Each link to a file or folder of the project, with the path that it leads to."""
    outer: list[LinkedCode] = field(default_factory=list)


def add_ignored_code(walker: Walker, found: Walk, withheld: Container[object]) -> None:
    """Adds to a walk the ignored files that git tracks, and the ignored modules that the project imports."""
    if not found.ignored:
        return
    files, folders = set(found.ignored), tuple(path for path in found.ignored if path.endswith("/"))
    for path in tracked_files(walker.root):
        if path in files or (path.startswith(folders) and not is_in_tool_folder(path)):
            location = on_disk(walker.root, path)
            if location.resolve() == location and location.is_file():
                walker.add_file(found, path, withheld)
    waiting = [path for path in found.ignored if path.endswith((".py", "/")) and path not in found.blobs]
    while imported := [path for path in waiting if _is_imported(walker.root, found, path)]:
        for path in imported:
            waiting.remove(path)
            if path.endswith("/"):
                walker.walk(withheld, path, found)
            else:
                walker.add_file(found, path, withheld)


def follow_links(root: Path, found: Walk, policy: Policy) -> Links:
    links, withheld = Links(), policy.withheld(root)
    for path in found.links:
        target = Path(os.path.realpath(on_disk(root, path)))
        if target in withheld:
            continue
        inside = printable_name(target.relative_to(root).as_posix()) if target.is_relative_to(root) else None
        if inside and (inside in found.blobs or any(file.startswith(f"{inside}/") for file in found.blobs)):
            links.inner[path] = inside
        elif _is_imported(root, found, f"{path}/" if target.is_dir() else path):
            links.outer += [
                LinkedCode(name, blob, True) for name, blob in _behind(path, target, policy).items()
            ]
        elif path.endswith(_CODE_SUFFIXES):
            links.outer += [
                LinkedCode(path, blob, False) for blob in _behind(path, target, policy).values() if blob
            ]
    return links


def _behind(path: str, target: Path, policy: Policy) -> dict[str, Blob | None]:
    try:
        withheld = policy.withheld(policy.confine(target))
    except Refusal:
        return {path: None}
    if target.is_dir():
        blobs = Walker(target).walk(withheld).blobs
        return {join(path, name): blob for name, blob in blobs.items() if name.endswith(_CODE_SUFFIXES)}
    return {path: Blob(str(target), target.stat().st_size, kept=False)} if target.is_file() else {}


def _is_imported(root: Path, found: Walk, path: str) -> bool:
    """Whether the project's code imports the module or folder, or names a module in a dotted string."""
    is_folder = path.endswith("/")
    stem = path.rstrip("/") if is_folder else stem_of(path)
    parent, name = posixpath.split(stem)
    if not name.isidentifier():
        return False
    word = name.encode()
    dotted = [name]
    while parent and join(parent, "__init__.py") in found.blobs:
        parent, package = posixpath.split(parent)
        dotted.insert(0, package)
    quoted = re.compile(rb"""["']%s["':.]""" % re.escape(".".join(dotted).encode()))
    is_package = not is_folder or on_disk(root, f"{path}__init__.py").exists()
    for importer, blob in found.blobs.items():
        if not importer.endswith(_CODE_SUFFIXES) or word not in (blob.text or b""):
            continue
        if is_package and quoted.search(blob.text or b""):
            return True
        for level, names, _ in blob.fact(imports_in):
            if name in names and _leads_to(
                importer, level, names[: names.index(name) + 1], stem, len(dotted)
            ):
                inner = join(stem, *names[names.index(name) + 1 :][:1])
                if is_package or (inner != stem and _is_module(root, inner)):
                    return True
    return False


def _leads_to(importer: str, level: int, names: tuple[str, ...], stem: str, depth: int) -> bool:
    """`depth` is the length of the module's full name."""
    above = list(folders_above(importer))
    if level:
        return level <= len(above) and join(above[level - 1], *names) == stem
    is_full_name = len(names) >= depth and f"/{stem}".endswith(f"/{join('', *names)}")
    # The root may be a package, whose own name comes first.
    return is_full_name or join(above[0], *names) == stem or join("", *names[1:]) == stem


def _is_module(root: Path, stem: str) -> bool:
    return on_disk(root, f"{stem}.py").is_file() or on_disk(root, stem).is_dir()
