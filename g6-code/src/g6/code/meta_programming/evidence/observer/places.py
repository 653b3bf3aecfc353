"""The names by which the observer and G6 both know a place in the code."""

from __future__ import annotations

import ast
from typing import Any

UNOBSERVED = "(unobserved)"
"""Stands for code that has no probes: a doctest's, or another process's."""


def spelling_place(path: str, node: Any, name: str) -> str:
    """For an attribute, a keyword or a string. In `a.b.c` both attributes start at `a`, so ends are used."""
    if isinstance(node, ast.keyword):
        return f"{path}:{node.lineno}:{node.col_offset}=:{name}"
    return f"{path}:{node.end_lineno}:{node.end_col_offset}:{name}"


def name_at(place: str) -> str:
    return place.rpartition(":")[2]


def first_line(node: Any) -> int:
    """A class or function starts at its first decorator, as its code object does."""
    line: int = (getattr(node, "decorator_list", None) or [node])[0].lineno
    return line


def definition_place(path: str, node: Any) -> str:
    return f"{path}:{first_line(node)}:{getattr(node, 'name', '<lambda>')}"


def function_place(path: str, names: list[str]) -> str:
    """For a function that lies in no other, by its classes' names and its own, which outlast an edit."""
    return f"{path}::{'.'.join(names)}"


def node_place(path: str, node: Any) -> str:
    extent = f"{node.lineno}:{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"
    return f"{path}:{extent}:{type(node).__name__}"


def entry_place(path: str, node: Any) -> str:
    """For the start of a module's or function's body."""
    return path if isinstance(node, ast.Module) else node_place(path, node) + " entered"
