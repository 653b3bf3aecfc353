"""Gives the doubts about unknown objects their groups and suggestions."""

import ast
from dataclasses import replace

from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.fixtures import fixtures_for, is_filled_by_a_fixture
from g6.code.meta_programming.semantics.forms import words_of
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name
from g6.code.meta_programming.workspace.snapshot import Snapshot


def group_of(project: Snapshot, module: Module, subject: ast.expr) -> str:
    """A key such as `client.app@conftest.py:4`, shared by expressions that are the same object."""
    root = subject
    while isinstance(root, ast.Attribute):
        root = root.value
    found = module.scopes.occurrence_of(root) if isinstance(root, ast.Name) else None
    definitions = found.binding.definitions if found and found.binding else []
    if len(definitions) != 1 or module.is_quoted(root):
        return ""
    written, definition = ast.unparse(subject), definitions[0]
    function = definition.scope.node
    if definition.role == "parameter" and isinstance(function, FunctionNode):
        if definition.name == "self" and (owner := module.class_around(function)):
            return f"{written}@{place(module, owner)}"
        if is_filled_by_a_fixture(project, module, function, definition.name):
            fixtures = fixtures_for(project, module, function, definition.name)
            return f"{written}@{place(*fixtures[0]) if fixtures else 'fixture'}"
    return f"{written}@{place(module, definition.node)}"


def with_suggestion(use: Use, ours: set[str], rivals: set[str], is_only_owner: bool) -> Use:
    """A variable is often named after its class: one of `ours`, or of the `rivals` of that name."""
    if use.doubt is None:
        return use
    words = words_of(last_name(use.node.value)) if isinstance(use.node, ast.Attribute) else []
    is_ours, is_rival = (any(words[-1:] == words_of(name)[-1:] for name in names) for names in (ours, rivals))
    suggestion: Choice | None = None
    if is_only_owner or is_ours != is_rival:
        suggestion = "rename" if is_only_owner or is_ours else "skip"
    return replace(use, doubt=replace(use.doubt, suggestion=suggestion))
