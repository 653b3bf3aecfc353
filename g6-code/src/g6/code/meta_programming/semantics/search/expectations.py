"""Text that tests and doctests expect, which may come from a name, as a `repr` does."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.search.uses import Use, doubted_strings, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.doctests import Doctest
from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.modules import (
    Module,
    last_name,
    whole_word,
)
from g6.code.meta_programming.workspace.snapshot import Snapshot

_CONTEXT = 8


def expectation_uses(
    project: Snapshot, module: Module, name: str, near: list[Use] | None = None
) -> Iterator[Use]:
    """Strings in tests that may expect the name in a `repr` or a message.

    With `near`, only those in a test that also uses the symbol count.
    """
    if not is_test_file(module.path):
        return
    tests = {module.function_around(use.node) for use in near or () if use.module is module and use.node}
    word = whole_word(name)
    for string, value in module.strings_spelling(name):
        is_near = near is None or module.function_around(string) in tests
        if (
            is_near
            and word.search(value)
            and _is_expected(module, string)
            and not _is_written_out(project, value, name)
        ):
            doubt = "A test may expect this text from the symbol's own name, as in a `repr` or a message."
            yield from doubted_strings(module, string, name, doubt)


def module_patterns(project: Snapshot, word: str) -> Iterator[tuple[Use, str]]:
    """Regular expressions in tests that spell a module's dotted name, each with its text."""
    escaped = re.compile(rf"\\\.{re.escape(word)}\b|\b{re.escape(word)}\\\.")
    for module in project.modules(
        filter(is_test_file, filter(project.is_python, project.paths_spelling(word)))
    ):
        for string, value in module.strings_spelling(word):
            if escaped.search(value):
                yield warning(module, string, "A test may expect the module's name in this pattern."), value


def _is_written_out(project: Snapshot, expected: str, name: str) -> bool:
    """Whether the program has this text as a literal, so that it does not come from the name."""
    before, _, after = expected.partition(name)
    pieces = {name + after[:_CONTEXT], before[-_CONTEXT:] + name}
    pieces = {piece for piece in pieces if len(piece) > len(name) + 1}
    is_repr = not before and after.startswith("(")
    sources = (module for module in project.code_spelling(name) if not is_test_file(module.path))
    return expected.count(name) == 1 and any(
        any(piece in literal for piece in pieces) or (is_repr and literal.startswith(f"{name}("))
        for module in sources
        for _, literal in module.strings_spelling(name)
    )


def _is_expected(module: Module, text: ast.AST) -> bool:
    for child, parent in module.ancestry(text):
        match parent:
            case ast.Assert(test=test):
                return child is test
            case ast.keyword(arg="match"):
                return True
            case ast.Call() if re.match(r"assert|raises|warns|match$|parametrize|fnmatch", last_name(parent)):
                return True
            case ast.Assign(targets=[target]) if "expect" in last_name(target).lower():
                return True
            case ast.Assign(targets=[ast.Name() as target]) if isinstance(text, ast.Constant):
                found = module.scopes.occurrence_of(target)
                uses = found.binding.occurrences if found and found.binding else []
                return any(_is_expected(module, use.node) for use in uses if use.role == "load")
            case ast.Call() if last_name(parent) not in ("format", "escape", "compile", "dedent", "param"):
                return False
    return False


def doctest_output_uses(module: Module, name: str) -> Iterator[Use]:
    """The name in what a doctest expects to be printed."""
    text = module.host.source.text
    for start, end in module.expected_output if isinstance(module, Doctest) else ():
        for match in whole_word(name).finditer(text, start, end):
            doubt = "A doctest expects this output, which may come from the symbol's own name."
            yield Use(module, Span(*match.span()), "string").doubted(doubt)
