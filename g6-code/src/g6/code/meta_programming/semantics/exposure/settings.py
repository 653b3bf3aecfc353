"""Constants that may be settings, which a library copies by name from a class or a module."""

import ast
import posixpath
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.exposure.exposures import Exposure
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name, whole_word

_SETTINGS = re.compile(r"conf|setting|cfg", re.IGNORECASE)


def setting_exposures(inference: Inference, home: Module, name: str, owner: str = "") -> Iterator[Exposure]:
    """`owner` is the constant's class. What reaches a loader is often picked at run time, so any may."""
    if not name.isupper() or name.startswith("_"):
        return
    project, holder = inference.project, owner or posixpath.basename(stem_of(home.path))
    for module, call in _loader_calls(inference):
        is_meant = _SETTINGS.search(f"{home.path} {owner}") or whole_word(holder).search(ast.unparse(call))
        how = f"`{last_name(call)}` copies upper-case names into the settings"
        yield Exposure(module, call, how, contract="a setting's name" if is_meant else "")
    for module in project.code_spelling(name):
        for string, value in module.strings_spelling(name):
            if value == name and _SETTINGS.search(last_name(_looked_up_in(module, string))):
                yield Exposure(module, string, "A setting of this name is looked up")


def _loader_calls(inference: Inference) -> Iterator[tuple[Module, ast.Call]]:
    for loader in sorted({loader for fact in inference.facts.facts for loader in fact.constant_loaders}):
        for module in inference.project.code_spelling(loader):
            yield from ((module, call) for call in module.find(ast.Call, loader) if last_name(call) == loader)


def _looked_up_in(module: Module, key: ast.Constant) -> ast.expr | None:
    match module.parent(key):
        case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(value=table)):
            return table
    return None
