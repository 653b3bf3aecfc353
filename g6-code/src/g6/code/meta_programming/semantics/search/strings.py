"""Strings that lead to a symbol: dotted paths, and code or templates held as text."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import NOTHING, ModuleObject, Values, is_known, just
from g6.code.meta_programming.semantics.search.receivers import named_owner
from g6.code.meta_programming.semantics.search.uses import Judge, Use, doubted_strings, judged
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.files import FOREIGN_CODE_SUFFIXES, TEMPLATE_SUFFIXES
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name, whole_word

_PATH_BEFORE = re.compile(r"(?<![\w/.-])(\.*[^\W\d]\w*(?:[.:]\w+)*)[.:]\Z")
_TEMPLATE_TAG = re.compile(r"\{\{.{0,2000}?\}\}|\{%.{0,2000}?%\}|\$\{.{0,2000}?\}", re.DOTALL)
_LOOK_BACK = 300
_PROSE = re.compile(r"[A-Za-z]{2,} [a-z]+ [a-z]{2,}")
_NAMES_AT_RUN_TIME = re.compile(r"_*[gs]etattr\w*|hasattr|__dict__|__(?:qual)?name__|dir|vars|globals")
_PATCHING_CALLS = frozenset({"patch", "setattr", "delattr"})


def dotted_string_uses(inference: Inference, name: str, judge: Judge) -> Iterator[Use]:
    """`"pkg.mod.name"` and `pkg.mod:name`, in Python strings, settings files and prose."""
    project = inference.project
    for module in project.code_spelling(name):
        for string, _ in module.strings_spelling(name):
            for span in module.words_in(string, name):
                use = Use(module, span, "dotted_string", string)
                if _is_ours(inference, module, span, judge):
                    yield use
                elif _follows_computed_path(module, string, span):
                    yield Use(module, span, "string", string).doubted(
                        "The path before this name is computed."
                    )
    others = (path for path in project.paths_spelling(name) if not project.is_python(path))
    for module in project.modules(path for path in others if not path.endswith(FOREIGN_CODE_SUFFIXES)):
        for match in whole_word(name).finditer(module.source.text):
            if _is_ours(inference, module, Span(*match.span()), judge):
                yield Use(module, Span(*match.span()), "dotted_string")


def _is_ours(inference: Inference, module: Module, span: Span, judge: Judge) -> bool:
    before = _PATH_BEFORE.search(module.host.source.text[max(span.start - _LOOK_BACK, 0) : span.start])
    owners = _named_by(inference, module.path, before[1]) if before else NOTHING
    return is_known(owners) and judged(judge, owners) == "ours"


def _named_by(inference: Inference, importer: str, path: str) -> Values:
    """The object that a dotted path names: the longest start that is a module, then attributes."""
    names = re.split("[.:]", path.lstrip("."))
    level = len(path) - len(path.lstrip("."))
    for length in range(len(names), 0, -1):
        stem = inference.project.layout.resolve(importer, ".".join(names[:length]), level)
        if stem is None and names[:length] == ["__main__"]:
            stem = stem_of(importer)
        if stem is not None:
            values = just(ModuleObject(stem))
            for attribute in names[length:]:
                values = inference.attribute(values, attribute)
            return values
    return NOTHING


def _follows_computed_path(module: Module, string: ast.Constant, span: Span) -> bool:
    """As in `patch(f"{MODULE}.name")` and `patch(PREFIX + ".name")`."""
    if not isinstance(module.parent(string), ast.JoinedStr | ast.BinOp):
        return False
    holder = next(
        parent for _, parent in module.ancestry(string) if not isinstance(parent, ast.JoinedStr | ast.BinOp)
    )
    return last_name(holder) in _PATCHING_CALLS and module.host.source.text[span.start - 1] == "."


def loose_strings(module: Module, name: str, *, keys: bool = False) -> Iterator[ast.Constant]:
    """Strings that are just the name, or a list with it, and may be passed on to a lookup by name.

    With `keys`, so may those that only index something or are compared.
    """
    for string, value in module.strings_spelling(name):
        if name in re.split(r"[\s,]+", value) and not named_owner(module, string):
            is_list = last_name(module.parent(string)) == "namedtuple" or _is_split(module, string)
            if is_list or (value == name and _may_be_passed_on(module, string, keys)):
                yield string


def _may_be_passed_on(module: Module, string: ast.expr, keys: bool) -> bool:
    match parent := module.parent(string):
        case ast.Tuple() | ast.List() | ast.Set() if isinstance(module.parent(parent), ast.Compare):
            return _may_be_passed_on(module, parent, keys)
        case ast.Compare():
            # Compared in `__getattr__`, with `__name__`, or in a loop over attributes.
            nodes = ast.walk(module.function_around(string) or parent)
            names = (getattr(node, "name", None) or last_name(node) for node in nodes)
            return keys or any(map(_NAMES_AT_RUN_TIME.fullmatch, names))
        case ast.Subscript():
            return keys or last_name(parent) == "globals"
        case ast.JoinedStr() | ast.BinOp() | ast.keyword(arg="id"):
            return False
        case ast.Call() if last_name(parent) == "print":
            return False
    targets = getattr(module.statement_of(string), "targets", ())
    return "__all__" not in map(last_name, targets)


def _is_split(module: Module, string: ast.Constant) -> bool:
    parent = module.parent(string)
    return isinstance(parent, ast.Attribute) and parent.attr == "split"


def embedded_attribute_uses(inference: Inference, name: str) -> Iterator[Use]:
    """`x.name` in a format string, a template or generated code."""
    project = inference.project
    escaped = re.escape(name)
    in_field = re.compile(rf"\{{[^{{}}\n]*(?:\.|\[['\"]){escaped}\b[^{{}}\n]*\}}|%\({escaped}\)")
    in_code = re.compile(rf"(?:[\w)\]]|\A)\.{escaped}\b")
    doubt = "This text may be a template or code that reads the attribute."
    for module in project.code_spelling(name):
        for string, value in module.strings_spelling(name):
            is_code = (
                in_code.search(value) and not _PROSE.search(value) and not re.fullmatch(r"[\w./:-]+", value)
            )
            if in_field.search(value) or is_code or _is_evaluated(module, string, value, in_code):
                uses = doubted_strings(module, string, name, doubt)
                yield from (use for use in uses if module.host.source.text[use.span.start - 1] in ".('\"")
    in_tag = re.compile(rf"""(?<=\.){escaped}\b|(?<=["']){escaped}(?=["'])""")
    for module in project.modules(p for p in project.paths_spelling(name) if not project.is_python(p)):
        for tag in template_tags(module):
            for match in in_tag.finditer(module.source.text, *tag):
                yield Use(module, Span(*match.span()), "string").doubted(doubt)


def template_tags(module: Module) -> list[Span]:
    """The `{{ }}`, `{% %}` and `${ }` of a file. Those in documentation are only examples."""
    path = module.path
    is_template = path.endswith((*TEMPLATE_SUFFIXES, ".txt", ".xml", ".sql")) or "templates/" in path
    return [Span(*tag.span()) for tag in _TEMPLATE_TAG.finditer(module.source.text)] if is_template else []


def embedded_name_uses(module: Module, name: str, is_in_scope: bool) -> Iterator[Use]:
    """A name in code held as text: imported there, or run by `eval` or `exec` where it is in scope."""
    imported = re.compile(rf"\bfrom [\w.]+ import [\w, ()]*\b{re.escape(name)}\b")
    word = whole_word(name)
    for string, value in module.strings_spelling(name):
        if imported.search(value) or (is_in_scope and _is_evaluated(module, string, value, word)):
            yield from doubted_strings(module, string, name, "This string is code that uses the name.")


def _is_evaluated(module: Module, string: ast.Constant, value: str, pattern: re.Pattern[str]) -> bool:
    if not pattern.search(value):
        return False
    return any(
        isinstance(parent, ast.Call) and last_name(parent) in ("eval", "exec", "timeit")
        for _, parent in module.ancestry(string)
    )
