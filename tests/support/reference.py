"""Writes docs/reference.md from the installed declarations: `make docs`."""

import importlib
import re
from pathlib import Path

from g6.core import Code, get_registry
from g6.core.faces.catalog import CATALOG, plugin_tools
from g6.core.faces.skills import markdown_table, op_reference

REPOSITORY = Path(__file__).resolve().parents[2]
PAGE = REPOSITORY / "docs" / "reference.md"


def source_modules():
    """The name and file of each module of each member and plugin."""
    for source in sorted([*REPOSITORY.glob("g6-*/src"), *REPOSITORY.glob("plugins/*/src")]):
        for file in sorted(source.rglob("*.py")):
            parts = file.relative_to(source).with_suffix("").parts
            if "plugin_template" not in parts:
                yield ".".join(parts).removesuffix(".__init__"), file


def definitions_of_codes():
    """Each code's name, once for each place that defines it, with that module."""
    for module, file in source_modules():
        for name in re.findall(r'\bCode\(\s*"(G6_E_\w+)"', file.read_text(encoding="utf-8")):
            yield name, module


def page():
    parts = ["# Ops and codes", "Generated from the declarations by `make docs`."]
    for component in get_registry().components.values():
        parts += [f"## {component.name}", component.summary]
        parts += [op_reference(f"{component.name}.{op.name}", op) for op in component.known_ops.values()]
    parts.append("## MCP tools")
    parts += [op_reference(name, op) for name, op in {**CATALOG.ops, **plugin_tools()}.items()]
    codes = dict(sorted(definitions_of_codes()))
    for module in codes.values():
        importlib.import_module(module)
    rows = [(f"`{name}`", Code.defined[name].meaning) for name in codes]
    return "\n\n".join([*parts, "## Codes", markdown_table(["code", "meaning"], rows)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
