"""Which files, classes and functions pytest collects, by the project's own settings."""

import ast
import posixpath
from fnmatch import fnmatchcase
from typing import Any

from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.layout import folders_above, join
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot

_SETTINGS_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_DEFAULTS = {
    "python_files": ["test*.py", "*_test.py"],
    "python_classes": ["Test"],
    "python_functions": ["test"],
}


def is_collected_file(project: Snapshot, path: str) -> bool:
    patterns = _patterns(project, path, "python_files")
    name = posixpath.basename(path)
    return any(fnmatchcase(f"/{path}", f"*/{p}") if "/" in p else fnmatchcase(name, p) for p in patterns)


def is_collected(project: Snapshot, module: Module, node: FunctionNode | ast.ClassDef, name: str) -> bool:
    """Whether a test runner finds the definition if it has that name."""
    if module.function_around(node) or not (
        is_test_file(module.path) or is_collected_file(project, module.path)
    ):
        return False
    if isinstance(node, ast.ClassDef):
        patterns = _patterns(project, module.path, "python_classes")
    else:
        # unittest finds its methods by this prefix, whatever pytest's settings are.
        patterns = _patterns(project, module.path, "python_functions") + ["test"] * bool(
            module.class_around(node)
        )
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def _patterns(project: Snapshot, path: str, option: str) -> list[str]:
    for candidate in (join(folder, name) for folder in folders_above(path) for name in _SETTINGS_FILES):
        if candidate in project.blobs:
            read = _toml_settings if candidate.endswith(".toml") else _ini_settings
            if (settings := project.blobs[candidate].fact(read)) is not None:
                given = settings.get(option, _DEFAULTS[option])
                return given.split() if isinstance(given, str) else list(map(str, given))
    return _DEFAULTS[option]


def _toml_settings(data: bytes) -> dict[str, Any] | None:
    import tomllib

    try:
        document = tomllib.loads(data.decode("utf-8-sig")) if b"pytest" in data else {}
    except ValueError:  # pytest can't run either.
        return None
    table = document.get("tool", document).get("pytest")
    return table.get("ini_options", table) if isinstance(table, dict) else None


def _ini_settings(data: bytes) -> dict[str, Any] | None:
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(data.decode("utf-8-sig"))
    except (ValueError, configparser.Error):
        return None
    return next((dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser), None)
