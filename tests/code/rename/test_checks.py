"""Each check fails when it is given the fault that it is there to catch."""

import ast

import pytest

from g6.code.meta_programming.checks.rename import Respelling, check_rename, respell
from g6.code.meta_programming.syntax.scopes import analyze_scopes
from g6.code.meta_programming.syntax.source import parse_source
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.core import Refusal


def failed_check(source, respellings):
    with pytest.raises(Refusal) as refusal:
        check_rename(source, respellings, "a", "b")
    assert refusal.value.code == "G6_E_SYNTAX_EDIT_UNCHECKED"
    return refusal.value.message.split("`")[1]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a = 1\ndef f():\n    return a\n", [1]),
        ("def f(a):\n    return a\n", [1]),
        ("a = 1\ndef f():\n    return a\n", [3]),
        ("def a():\n    pass\nprint(a)\n", [1]),
        ("def f():\n    a = 1\n    def g():\n        return a\n", [2]),
        ("def f():\n    a = 1\n    a = 2\n    return a\n", [2, 4]),
        ("a = 1\ndef f(b):\n    return a\n", [1, 3]),
        ("def f():\n    a = 1\n    b = 2\n", [2]),
        ("def f():\n    a = 1\n    return b\n", [2]),
        ("a = 1\nb = 2\n", [1]),
        ("a = 1\nclass K:\n    a = a\n", [1]),
        ("def f(a):\n    return [\n        a\n        for b in ()]\n", [1, 3]),
        ("def f(b):\n    def g(a):\n        return lambda: (a,\n            b)\n", [2, 3]),
    ],
)
def test_the_compiler_catches_a_variable_that_was_split_or_merged(text, lines):
    source = parse_source(text)
    chosen = [found for found in analyze_scopes(source).named("a") if found.line in lines]
    respellings = [respell(found.node, found.span, "b") for found in chosen]
    assert failed_check(source, respellings) == "bytecode_is_the_rename"


@pytest.mark.parametrize(
    ("edits", "check"),
    [
        ([TextEdit(0, 1, "(")], "parses_and_compiles"),
        ([TextEdit(0, 5, "return")], "parses_and_compiles"),
        ([TextEdit(0, 1, "c")], "tree_is_the_rename"),
        ([TextEdit(0, 1, "a")], "tree_is_the_rename"),
        ([TextEdit(0, 5, "b = True")], "tree_is_the_rename"),
        ([TextEdit(0, 1, "b"), TextEdit(13, 14, "b")], "tree_is_the_rename"),
        ([TextEdit(0, 1, "b"), TextEdit(9, 10, "b")], "comments_unchanged"),
    ],
)
def test_an_edit_beside_its_mark_is_caught(edits, check):
    source = parse_source("a = 1  # a\nx.a\n")
    name = next(node for node in ast.walk(source.tree) if isinstance(node, ast.Name))
    assert failed_check(source, [Respelling(name, "id", edit) for edit in edits]) == check
