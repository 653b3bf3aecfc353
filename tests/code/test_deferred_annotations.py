"""From Python 3.14 an annotation is evaluated when it is asked for, and sees what was bound after it."""

import sys

import pytest

from support.extraction import extract
from support.renames import printed, rename

DEFERS = sys.version_info >= (3, 14)
SHADOWED = "T = str\nclass A:\n    x: T\n    T = int\nprint(A.__annotations__)\n"
IN_A_METHOD = "T = str\nclass A:\n    def f(self) -> T: ...\n    T = int\nprint(A.f.__annotations__)\n"
BUILTIN = "def f(a: list): ...\nlist = int\nprint(f.__annotations__)\n"
REBOUND = (
    "def f():\n    K = int\n    def g(a: K): pass\n    K = str\n    return g\nprint(f().__annotations__)\n"
)


@pytest.mark.parametrize(
    ("source", "old", "line"), [(SHADOWED, "T", 1), (IN_A_METHOD, "T", 1), (BUILTIN, "list", 2)]
)
def test_a_rename_that_would_change_an_annotation_is_refused(source, old, line):
    reply = rename(source=source, old=old, new="U", line=line)
    assert reply.get("reason") == ("clash" if DEFERS else None)
    assert DEFERS or printed(reply["edited"]) == printed(source)


@pytest.mark.skipif(not DEFERS, reason="needs Python 3.14")
def test_the_compiler_check_sees_it_without_the_scope_analysis(monkeypatch):
    monkeypatch.setattr("g6.code.meta_programming.syntax.scopes.resolution.DEFERS_ANNOTATIONS", False)
    assert (
        "bytecode_is_the_rename"
        in rename(source=SHADOWED, old="T", new="U", line=1)["warning_card"]["message"]
    )


@pytest.mark.skipif(not DEFERS, reason="needs Python 3.14")
def test_a_forward_reference_follows_its_class(tmp_path):
    from support.projects import apply, ask, output_of, write_project

    source = "class A:\n    x: Inner\n    class Inner: ...\nprint(A.__annotations__['x'] is A.Inner)\n"
    apply(
        ask(
            "rename_symbol",
            write_project(tmp_path, {"main.py": source}),
            path="main.py",
            old="A.Inner",
            new="Part",
        )
    )
    assert output_of(tmp_path) == "True\n"


@pytest.mark.parametrize(("start", "end"), [(2, 2), (2, 3), (3, 3), (4, 4), (2, 4)])
def test_an_extraction_keeps_what_an_annotation_sees(start, end):
    reply = extract(source=REBOUND, start_line=start, end_line=end, name="part")
    if DEFERS and (start, end) in [(2, 3), (3, 3), (4, 4)]:
        assert reply["warning_card"]["code"] == "G6_E_SYNTAX_EXTRACT_REFUSED"
    else:
        assert printed(reply["edited"]) == printed(REBOUND)
