"""Where a module is named other than in an import of it."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.move_module.destination import Relocation
from g6.code.meta_programming.semantics.exports import imported_modules, star_sources
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ModuleObject, is_known
from g6.code.meta_programming.semantics.search.receivers import named_owner
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.modules import Module, last_name, whole_word

_PATH_BEFORE = re.compile(r"(?<![\w/.-])((?:[^\W\d]\w*\.)*)\Z")
_NAME_AFTER = re.compile(r"[.:](\w+)")
_IMPORTING_CALLS = frozenset(
    {"import_module", "__import__", "importorskip", "run_module", "find_spec", "files"}
)
_LOOK_BACK = 300


def replacement(module: Module, span: Span, kind: str, text: str) -> Use:
    return Use(module, span, kind, respell=lambda _: text)


def files_relied_on(inference: Inference, name: str) -> set[str]:
    """The files from which other code takes a global of that name, which must therefore keep it."""
    project = inference.project
    relied_on: list[Module] = []
    for module in project.code_spelling(name):
        relied_on += [source for _, source in star_sources(project, module, name)]
        for node in module.nodes_spelling(name):
            if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
                relied_on += imported_modules(project, module, node)
            for stem in _stems_asked(inference, module, node, name):
                relied_on += project.modules_of(stem)
    return {module.path for module in relied_on}


def _stems_asked(inference: Inference, module: Module, node: ast.AST, name: str) -> Iterator[str]:
    owner = node.value if isinstance(node, ast.Attribute) and node.attr == name else None
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        owner = named_owner(module, node) if node.value == name else None
        prefix = re.match(rf"([\w.]+?)\.{re.escape(name)}\b", node.value)
        stem = inference.project.layout.resolve(module.path, prefix[1]) if prefix else None
        yield from [] if stem is None else [stem]
    if owner is not None:
        yield from (value.stem for value in inference.infer(module, owner) if isinstance(value, ModuleObject))


def dotted_strings(inference: Inference, move: Relocation) -> Iterator[Use]:
    """Each string that names the module, with its new text."""
    project, name = move.project, move.old_name
    for module in project.code_spelling(name):
        for string, _ in module.strings_spelling(name):
            is_imported = last_name(module.parent(string)) in _IMPORTING_CALLS or _is_modules_key(
                module, string
            )
            for span in module.words_in(string, name):
                yield from _naming(inference, move, module, span, is_imported)
    for module in project.modules(
        path for path in project.paths_spelling(name) if not project.is_python(path)
    ):
        for match in whole_word(name).finditer(module.source.text):
            yield from _naming(inference, move, module, Span(*match.span()), is_imported=False)


def _is_modules_key(module: Module, string: ast.Constant) -> bool:
    parent = module.parent(string)
    return isinstance(parent, ast.Subscript) and last_name(parent) == "modules"


def _naming(
    inference: Inference, move: Relocation, module: Module, span: Span, is_imported: bool
) -> Iterator[Use]:
    text = module.host.source.text
    before = _PATH_BEFORE.search(text[max(span.start - _LOOK_BACK, 0) : span.start])
    if before is None or move.project.layout.resolve(module.path, before[1] + move.old_name) != move.old:
        return
    # A bare word is the module only if it is imported, or is followed by one of the module's names.
    after = _NAME_AFTER.match(text, span.end)
    if before[1] or is_imported or (after and _has(inference, move.old, after[1])):
        kind = "import" if is_imported else "dotted_string"
        base = "/".join(move.old.split("/")[: -before[1].count(".") - 1])
        yield replacement(
            module, Span(span.start - len(before[1]), span.end), kind, move.dotted(move.new, base)
        )


def _has(inference: Inference, stem: str, name: str) -> bool:
    modules = inference.project.modules_of(stem)
    is_global = any(name in module.scopes.module.bindings for module in modules)
    return is_global or is_known(inference.names.in_module(stem, name))
