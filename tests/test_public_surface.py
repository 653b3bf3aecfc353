"""What was released stays, and the distributions use only what each other exports."""

import ast
import importlib
import re

import pytest

from support import surface
from support.programs import REPOSITORY
from support.reference import source_modules

BUILT_IN_GENERATORS = "synth.services.filesystem.generators"


def test_nothing_released_is_gone_and_nothing_public_is_unrecorded():
    current, released = surface.current(), surface.released()
    assert list(surface.breaks(released, current)) == []
    assert current == released, "Run `make docs`."


@pytest.mark.parametrize(
    ("after", "is_a_break"),
    [
        ({}, True),
        ({"f": ["a#0"]}, True),
        ({"f": ["a#0", "b#1"]}, True),
        ({"f": ["b#0?", "a#1"]}, True),
        ({"f": ["a#0", "b#1?", "c"]}, True),
        ({"f": ["a#0?", "b#1?", "c?"], "g": []}, False),
    ],
)
def test_a_break_is_told_from_an_addition(after, is_a_break):
    assert any(surface.breaks({"f": ["a#0", "b#1?"]}, after)) == is_a_break


def test_plugins_and_built_in_generators_import_only_public_names():
    private = []
    for name, file in source_modules():
        is_plugin = file.is_relative_to(REPOSITORY / "plugins") or name.startswith(BUILT_IN_GENERATORS)
        for node in ast.walk(ast.parse(file.read_bytes())) if is_plugin else ():
            if isinstance(node, ast.ImportFrom) and re.match(r"(g6|synth)(\.|$)", node.module or ""):
                if name.startswith(BUILT_IN_GENERATORS) and node.module.startswith(BUILT_IN_GENERATORS):
                    continue
                exported = getattr(importlib.import_module(node.module), "__all__", ())
                private += [f"{node.module}.{each.name}" for each in node.names if each.name not in exported]
    assert private == []


def test_core_names_no_member():
    member = re.compile(r"g6[.-](code|navigator|synth)|meta_programming|adapt_library|\bsynth\b")
    core = (REPOSITORY / "g6-core/src").rglob("*.py")
    assert [file.name for file in core if member.search(file.read_text(encoding="utf-8"))] == []


def test_the_g6_package_is_a_namespace():
    assert list(REPOSITORY.glob("g6-*/src/g6/__init__.py")) == []
