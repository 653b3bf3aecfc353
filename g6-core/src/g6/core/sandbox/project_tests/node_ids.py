"""pytest's node ids, such as `tests/test_a.py::test_b`, as people type them."""

import os
from pathlib import Path


def normal_node_id(root: Path, node_id: str) -> str:
    """The id as pytest would print it, with its path relative to the project."""
    path, separator, inner = node_id.strip().partition("::")
    absolute = root / path.replace("\\", "/")
    if not absolute.is_relative_to(root):  # It may name the project through a link.
        absolute = absolute.resolve()
    return os.path.relpath(absolute, root) + separator + inner


def file_of(node_id: str) -> str:
    return node_id.partition("::")[0]


def is_in_project(root: Path, node_id: str) -> bool:
    path = Path(os.path.realpath(root / file_of(node_id)))
    return path.is_relative_to(root) and path.exists()
