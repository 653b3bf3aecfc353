"""What a class from outside the project does with an attribute's name.

A standard class is asked directly. An installed library is read as a project of its own, never run.
"""

import inspect
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ClassObject, ModuleObject, Outside, just
from g6.code.meta_programming.semantics.search.dispatch import pieces_pattern
from g6.code.meta_programming.syntax.standard import is_standard, standard_class
from g6.code.meta_programming.workspace.opening import open_library
from g6.code.meta_programming.workspace.snapshot import Snapshot

Claim = Literal["defines", "may_call", "unreadable", "none"]
_STRONGEST_FIRST: tuple[Claim, ...] = ("defines", "may_call", "unreadable", "none")
_MARKERS = ("typing.", "typing_extensions.", "builtins.object")


class Libraries:
    def __init__(self, project: Snapshot) -> None:
        self.project = project
        self._opened: dict[str, Inference | None] = {}
        self._claims: dict[tuple[str, str], Claim] = {}

    def claim(self, dotted: str, name: str) -> Claim:
        if (dotted, name) not in self._claims:
            self._claims[dotted, name] = "none"
            read = (
                _standard_claim
                if is_standard(dotted) or dotted.startswith(_MARKERS)
                else self._installed_claim
            )
            self._claims[dotted, name] = read(dotted, name)
        return self._claims[dotted, name]

    def may_pass_keyword(self, dotted: str, method: str, keyword: str) -> bool:
        """Whether the library may call an override of its method with that keyword."""
        if self.claim(dotted, method) != "defines" or (method.endswith("__") and method != "__call__"):
            return False
        cls = standard_class(dotted)
        call = re.compile(rf"\.{re.escape(method)}\([^()]*\b{re.escape(keyword)}=")
        return cls is None or any(call.search(_source_of(ancestor)) for ancestor in cls.__mro__)

    def _installed_claim(self, dotted: str, name: str) -> Claim:
        top, *attributes = dotted.split(".")
        if top not in self._opened:
            self._opened[top] = self._open(top)
        library = self._opened[top]
        stem = library.project.layout.resolve("", top) if library else None
        if library is None or stem is None:
            return "unreadable"
        values = just(ModuleObject(stem))
        for attribute in attributes:
            values = library.attribute(values, attribute)
        claims: list[Claim] = []
        for value in values:
            if isinstance(value, ClassObject):
                ancestry = library.classes.ancestry(value.cls)
                for owner in ancestry.lineage:
                    defines = name in owner.scope.bindings or library.classes.stores(owner, name)
                    claims.append(
                        "defines" if defines else _source_claim(owner.module.source.segment(owner.node), name)
                    )
                claims += [self.claim(base, name) for base in ancestry.outside]
            else:
                claims.append(self.claim(value.dotted, name) if isinstance(value, Outside) else "unreadable")
        return min(claims, key=_STRONGEST_FIRST.index, default="unreadable")

    def _open(self, top: str) -> Inference | None:
        location = self._in_own_environment(top) or _in_this_interpreter(top)
        return Inference(open_library(location)) if location else None

    def _in_own_environment(self, top: str) -> Path | None:
        root = self.project.root
        for environment in self.project.environments:
            for packages in ("lib/*/site-packages", "Lib/site-packages"):
                for name in (top, f"{top}.py"):
                    for found in (root / environment).glob(f"{packages}/{name}"):
                        if Path(os.path.realpath(found)).is_relative_to(root):
                            return found
        return None


def _in_this_interpreter(top: str) -> Path | None:
    try:
        spec = find_spec(top)  # For a top-level name, this imports nothing.
    except (ImportError, ValueError):
        return None
    if spec is None or not (spec.origin or "").endswith(".py"):
        return None
    origin = Path(spec.origin or "")
    return origin.parent if spec.submodule_search_locations else origin


def _standard_claim(dotted: str, name: str) -> Claim:
    cls = standard_class(dotted)
    if cls is None:
        return "none" if dotted.startswith(_MARKERS) else "unreadable"
    if name in dir(cls):
        return "defines"
    claims = [_source_claim(_source_of(ancestor), name) for ancestor in cls.__mro__]
    return min(claims, key=_STRONGEST_FIRST.index)


def _source_of(cls: type) -> str:
    try:
        return inspect.getsource(cls)
    except (OSError, TypeError):  # It is written in C.
        return ""


def _source_claim(source: str, name: str) -> Claim:
    escaped = re.escape(name)
    if re.search(rf"\bself\.{escaped}\s*=[^=]", source):
        return "defines"
    pieces = pieces_pattern(name.lstrip("_"))
    is_built = (
        pieces is not None and not name.startswith("_") and "getattr(" in source and pieces.search(source)
    )
    is_read = re.search(rf"""\b(?:self|cls)\.{escaped}\b|attr\(\w+, ["']{escaped}["']""", source)
    return "may_call" if is_built or is_read else "none"
