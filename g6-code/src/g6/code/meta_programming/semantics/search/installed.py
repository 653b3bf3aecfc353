"""What a class from outside the project does with an attribute's name.

A standard class is asked directly. An installed library is read as a project of its own, never run.
"""

import ast
import inspect
import os
import re
import textwrap
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    UNKNOWN,
    ClassObject,
    Instance,
    ModuleObject,
    Outside,
    Values,
    is_known,
    just,
)
from g6.code.meta_programming.semantics.search.dispatch import may_build
from g6.code.meta_programming.semantics.search.receivers import named_owner
from g6.code.meta_programming.syntax.standard import is_standard, standard_class
from g6.code.meta_programming.workspace.modules import last_name, string_value
from g6.code.meta_programming.workspace.opening import open_library

Claim = Literal["defines", "may_call", "unreadable", "none"]
_STRONGEST_FIRST: tuple[Claim, ...] = ("defines", "may_call", "unreadable", "none")
_MARKERS = ("typing.", "typing_extensions.", "builtins.object")


class Installed:
    def __init__(self, inference: Inference) -> None:
        self.inference, self.project = inference, inference.project
        self._claims: dict[tuple[str, str], Claim] = {}

    def claim(self, dotted: str, name: str) -> Claim:
        if (dotted, name) not in self._claims:
            self._claims[dotted, name] = "none"  # Two libraries may name each other.
            self._claims[dotted, name] = self._claim(dotted, name)
        return self._claims[dotted, name]

    def may_pass_keyword(self, dotted: str, method: str, keyword: str) -> bool:
        """Whether the library may call an override of its method with that keyword."""
        if self.claim(dotted, method) != "defines" or (method.endswith("__") and method != "__call__"):
            return False
        cls = standard_class(dotted)
        nodes = (node for ancestor in (cls.__mro__ if cls else ()) for node in ast.walk(_tree_of(ancestor)))
        calls = (node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) == method)
        return cls is None or any(given.arg == keyword for call in calls for given in call.keywords)

    def makes_own_instances(self, dotted: str, keyword: str) -> bool:
        """Whether a base class takes the keyword, and has a method such as `copy` that calls `cls(...)`."""
        library, values = self.find(dotted) if not is_standard(dotted) else (None, UNKNOWN)
        bases = (value.cls for value in values if isinstance(value, ClassObject))
        owners = [owner for base in bases if library for owner in library.classes.ancestry(base).order]
        nodes = [node for owner in owners for node in ast.walk(owner.node)]
        return any(isinstance(node, ast.arg) and node.arg == keyword for node in nodes) and any(
            last_name(node.func) in ("cls", "type", "__class__") and given.arg in (None, keyword)
            for node in nodes
            if isinstance(node, ast.Call)
            for given in node.keywords
        )

    def may_be_descriptor(self, dotted: str) -> bool:
        """Whether calling it may give an object that `__set_name__` tells its attribute's name."""
        library, made = self.find(f"{dotted}()")
        if library is None or not is_known(made):
            return library is None or bool(library.project.paths_spelling("__set_name__"))
        return any(
            isinstance(value, Instance) and library.classes.binds(value.cls, "__set_name__") for value in made
        )

    def find(self, origin: str) -> tuple[Inference | None, Values]:
        """The library as a project, and what the origin is in it; no project if it is not installed."""
        top, *attributes = origin.split(".")
        opened = self.inference.opened_libraries
        if top not in opened:
            location = self._in_own_environment(top) or _in_this_interpreter(top)
            opened[top] = Inference(open_library(location)) if location else None
        library = opened[top]
        stem = library.project.layout.resolve("", top) if library else None
        if library is None or stem is None:
            return None, UNKNOWN
        values = just(ModuleObject(stem))
        for attribute in attributes:
            values = library.attribute(values, attribute.rstrip("()"))
            for _ in range(attribute.count("(")):
                values = library.calls.of(values)
        return library, values or UNKNOWN

    def _claim(self, dotted: str, name: str) -> Claim:
        if is_standard(dotted) or dotted.startswith(_MARKERS):
            return _standard_claim(dotted, name)
        fact = self.inference.facts.of_base(dotted)
        if fact and fact.uses is not None:
            return "defines" if re.fullmatch(fact.uses, name) else "none"
        library, values = self.find(dotted)
        if library is None:
            return "unreadable"
        claims: list[Claim] = []
        for value in values:
            if isinstance(value, ClassObject):
                ancestry = library.classes.ancestry(value.cls)
                for owner in ancestry.lineage:
                    claims.append(
                        "defines" if name in owner.scope.bindings else _tree_claim(owner.node, name)
                    )
                claims += [self.claim(base, name) for base in ancestry.outside]
            else:
                claims.append(self.claim(value.dotted, name) if isinstance(value, Outside) else "unreadable")
        if "none" in claims and _asks_any_object_for(library, name):
            claims.append("may_call")
        return min(claims, key=_STRONGEST_FIRST.index, default="unreadable")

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
    claims = [_tree_claim(_tree_of(ancestor), name) for ancestor in cls.__mro__]
    return min(claims, key=_STRONGEST_FIRST.index)


@lru_cache(maxsize=64)
def _tree_of(cls: type) -> ast.AST:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(cls)))
    except (OSError, TypeError, SyntaxError):  # It is written in C.
        return ast.Module([], [])


def _tree_claim(cls: ast.AST, name: str) -> Claim:
    nodes = list(ast.walk(cls))
    own = [
        node
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == name and last_name(node.value) in ("self", "cls")
    ]
    if any(isinstance(node.ctx, ast.Store) for node in own):
        return "defines"
    reflects = any(isinstance(node, ast.Call) and last_name(node) in ("getattr", "hasattr") for node in nodes)
    is_named = reflects and any(
        string_value(node) == name or (not name.startswith("_") and may_build(node, name)) for node in nodes
    )
    return "may_call" if own or is_named else "none"


def _asks_any_object_for(library: Inference, name: str) -> bool:
    """As Django's `hasattr(obj, "get_absolute_url")` does, far from the base class."""
    project = library.project
    quoted = project.paths_containing([f'"{name}"', f"'{name}'"], project.python) if "_" in name else []
    strings = ((m, node) for m in project.modules(quoted) for node, _ in m.strings_spelling(name))
    return any(node.value == name and named_owner(module, node) for module, node in strings)
