"""Turns real Python modules and plain constants into the text of one self-contained script."""

import ast
import importlib
import inspect
import keyword
import math
import textwrap
from collections.abc import Mapping
from functools import cache
from types import ModuleType

__all__ = ["inline_modules", "render_constants"]


@cache
def inline_modules(*modules: ModuleType) -> str:
    """The modules' source as one script, with all that they import from `synth` or their own packages.

    Those imports must be `from package.module import name`, and top-level names must not clash.
    """
    packages = {"synth", *(module.__name__.partition(".")[0] for module in modules)}
    imports: set[str] = set()
    bodies: dict[str, str] = {}
    owners: dict[str, str] = {}

    def include(module: ModuleType) -> None:
        if module.__name__ in bodies:
            return
        source = inspect.getsource(module)
        lines: list[str | None] = list(source.split("\n"))
        for node in ast.parse(source).body:
            for name in _names_defined(node):
                if owners.setdefault(name, module.__name__) != module.__name__:
                    raise ValueError(f"`{name}` is defined in both {owners[name]} and {module.__name__}")
            if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] in packages:
                include(importlib.import_module(node.module or ""))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                imports.add(ast.unparse(node))
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                lines[node.lineno - 2] = lines[node.lineno - 2] or None  # With the blank line above it.
            else:
                continue
            for number in range(node.lineno - 1, node.end_lineno or node.lineno):
                lines[number] = None
        bodies[module.__name__] = "\n".join(line for line in lines if line is not None).strip()

    for module in modules:
        include(module)
    ordered = sorted(imports, key=lambda line: ("__future__" not in line, line.startswith("from"), line))
    return "\n\n\n".join(["\n".join(ordered), *bodies.values()]) + "\n"


def _names_defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else []
    return [target.id for target in targets if isinstance(target, ast.Name) and target.id != "__all__"]


def render_constants(consts: Mapping[str, object]) -> str:
    """One assignment for each constant. Whatever a string holds, it stays a string."""
    for name in consts:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError(f"{name!r} can't be the name of a constant")
    return "".join(f"{name} = {_literal(value)}\n" for name, value in consts.items())


def _literal(value: object) -> str:
    if value is None or type(value) in (str, int, bool, bytes):
        return ascii(value)
    if type(value) is float:
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, tuple):
        return "(" + "".join(f"{_literal(item)}, " for item in value) + ")"
    if isinstance(value, set | frozenset):
        # A set's own order changes with the hash seed.
        return f"{type(value).__name__}([{', '.join(sorted(map(_literal, value)))}])"
    raise TypeError(f"a constant must be plain data, not {type(value).__name__}")


def _render_verify(body: str, consts: Mapping[str, object] | None = None) -> str:
    """A `verify.py` that imports `os`, `sys` and `Path`, defines each constant, and then runs `body`."""
    lines = textwrap.dedent(body).strip("\n").split("\n")
    futures = [line for line in lines if line.startswith("from __future__ import ")]
    head = ["#!/usr/bin/env python3", *futures, "import os", "import sys", "from pathlib import Path", ""]
    rest = [line for line in lines if line not in futures]
    return "\n".join([*head, render_constants(consts or {}), *rest, ""])
