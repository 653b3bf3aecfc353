"""Notices code that may use an edit's names and was written after the edit was made."""

import ast
from collections.abc import Iterable, Iterator

from g6.code.meta_programming.syntax.notebooks import hidden_lines
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.workspace.doctests import doctests_spelling
from g6.code.meta_programming.workspace.edit import Edit, Watch
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES, is_test_file
from g6.code.meta_programming.workspace.modules import Module, whole_word
from g6.code.meta_programming.workspace.opening import open_snapshot
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Call


def watch_for(project: Snapshot, words: Iterable[str]) -> Watch:
    """For an edit that is made from this snapshot, which must be the project as it is on disk."""
    words = sorted(set(words))
    return Watch(words=words, digests=_digests(project, words))


def new_uses(edit: Edit, call: Call) -> dict[str, str]:
    """Each file written since the edit was made that may use one of its names, with that name."""
    if edit.watch is None:
        return {}
    watch, own = edit.watch, edit.paths
    with open_snapshot(edit.root, call) as project:
        digests = _digests(project, watch.words)
        changed = {path for path in digests.keys() - own if watch.digests.get(path) != digests[path]}
        return {
            path: word
            for word in watch.words
            for path in project.paths_spelling(word)
            if path in changed and _may_use(project, path, word)
        }


def _digests(project: Snapshot, words: list[str]) -> dict[str, str]:
    blobs = {path: project.blobs[path] for word in words for path in project.paths_spelling(word)}
    return {path: blob.digest[:16] for path, blob in sorted(blobs.items()) if blob.is_readable}


def _may_use(project: Snapshot, path: str, word: str) -> bool:
    module = project.module(path)
    if path.endswith(PROSE_SUFFIXES):
        return module is not None and any(doctests_spelling(module, word))
    if module is None or not project.is_python(path) or any(doctests_spelling(module, word)):
        return True
    harmless = {found.span.start for found in module.scopes.named(word) if _is_its_own(module, found)}
    prose = list(_comments_and_docstrings(module))
    return any(
        found.start() not in harmless and not any(start <= found.start() < end for start, end in prose)
        for found in whole_word(word).finditer(module.source.text)
    )


def _is_its_own(module: Module, found: Occurrence) -> bool:
    """Whether it is a variable of this file alone: not an import, an override or a fixture."""
    binding = found.binding
    if binding is None or binding.scope.kind == "class" or module.scopes.star_imports:
        return False
    roles = {definition.role for definition in binding.definitions}
    is_method = binding.scope.parent is not None and binding.scope.parent.kind == "class"
    return "import" not in roles and not ("parameter" in roles and (is_method or is_test_file(module.path)))


def _comments_and_docstrings(module: Module) -> Iterator[tuple[int, int]]:
    source = module.source
    magic_ends = {span.end for span in hidden_lines(source.text)}
    yield from (span for span in source.lexemes.comments if span.end not in magic_ends)
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            yield source.span(node)
