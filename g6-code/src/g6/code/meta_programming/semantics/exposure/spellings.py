"""Finds what may have been made from an exposed name: keywords, attributes, strings, templates, data."""

import ast
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.forms import CASES, Forms, Match, words_of
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Container,
    FieldsConstructor,
    Function,
    Instance,
    Outside,
    Unknown,
    Value,
)
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.receivers import named_owner
from g6.code.meta_programming.semantics.search.strings import template_tags
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.files import (
    FOREIGN_CODE_SUFFIXES,
    OTHER_SUFFIXES,
    PROSE_SUFFIXES,
    SETTINGS_SUFFIXES,
    TEMPLATE_SUFFIXES,
)
from g6.code.meta_programming.workspace.modules import Module, last_name

_FORM_FIELD = re.compile(r"""\bname=["'][^"'\s]+["']""")
_SQL = re.compile(
    r"\b(select|insert into|update|delete from|create table|order by|asc|desc)\b", re.IGNORECASE
)
_FILE_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, OTHER_SUFFIXES))}|\.py)\b")
# Affixes that are common enough to be looked for in text, where no definition can rule a word out.
_IN_TEXT = ("{}_id", "{}_set")
_MAPPING_MAKERS = ("builtins.dict", "collections.", "types.SimpleNamespace")
_TOOL_FILES = (
    "*lock*",
    "*/package.json",
    "*/.*/*",
    "*/.*.y*ml",
    "*/pyproject.toml",
    "*/setup.cfg",
    "*/tox.ini",
)
_AFTER_A_KEY = re.compile(r"""["']?[ \t]*[:=]""")
_CONTEXT = 40


class Spellings:
    """`in_data` adds settings and data files. `as_attribute` adds `x.name` itself, for a module's global."""

    def __init__(
        self,
        inference: Inference,
        name: str,
        forms: Forms,
        in_data: bool = False,
        as_attribute: bool = False,
        every_keyword: bool = False,
    ) -> None:
        self.inference, self.project = inference, inference.project
        self.name, self.forms = name, forms
        self.in_data, self.as_attribute = in_data, as_attribute
        self.every_keyword = every_keyword
        self.spellings = forms.spellings(name)

    def everywhere(self) -> Iterator[Use]:
        history = [pattern for fact in self.inference.facts.facts for pattern in fact.history]
        for path in self.project.paths_containing(self.spellings):
            is_wanted = self.project.is_python(path) or not path.endswith(FOREIGN_CODE_SUFFIXES)
            if is_wanted and not matches_path(path, history) and (module := self.project.module(path)):
                yield from self.in_code(module) if self.project.is_python(path) else self._in_file(module)

    def keys_in_data(self) -> Iterator[Use]:
        paths = (path for path in self.project.other if path.endswith(SETTINGS_SUFFIXES))
        for module in self.project.modules(self.project.paths_containing(self.spellings, paths)):
            text = module.source.text
            yield from (use for use in self._in_file(module) if _AFTER_A_KEY.match(text, use.span.end))

    def in_code(self, module: Module) -> Iterator[Use]:
        for spelling, case in self.spellings.items():
            for node in module.nodes_spelling(spelling):
                word = (
                    getattr(node, "attr", None) or getattr(node, "arg", None) or getattr(node, "name", None)
                )
                for match in self.forms.matches(word, spelling, case) if isinstance(word, str) else ():
                    if kind := self._kind_of_identifier(module, node, match):
                        yield self._use(module, module.identifier(node).start, match, kind, node)
            for string, value in module.strings_spelling(spelling):
                for match in dict.fromkeys(self.forms.matches(value, spelling, case)):
                    yield from self._in_string(module, string, value, match)

    def _use(self, module: Module, start: int, match: Match, kind: str, node: ast.AST | None = None) -> Use:
        start += match.start
        is_option = module.host.source.text[max(start - 2, 0) : start] == "--"
        case = "kebab" if is_option and CASES["kebab"](self.name) == match.spelling else match.case
        use = Use(module, Span(start, start + len(match.spelling)), kind, node, respell=CASES[case])
        is_distinctive = is_option or not match.is_whole or len(words_of(self.name)) > 1
        suggestion: Choice | None = "rename" if is_distinctive else None
        return use.doubted(
            f"`{match.word}` may be made from the name.", suggestion, group=f"{match.word}@{module.path}"
        )

    def _kind_of_identifier(self, module: Module, node: ast.AST, match: Match) -> str | None:
        match node, module.parent(node):
            case ast.keyword(), ast.Call() as call:
                takers = Callees(self.inference, match.word, lambda _: False).takers(module, call)
                return (
                    "keyword"
                    if self.every_keyword or any(self._may_read_keyword(taker, match) for taker in takers)
                    else None
                )
            case ast.Attribute(value=owner) as attribute, _:
                owners = self.inference.infer(module, owner)
                if match.word == self.name:
                    is_made = self.as_attribute and any(isinstance(v, Unknown | Outside) for v in owners)
                else:
                    kinds = Unknown | Instance | ClassObject
                    is_made = any(isinstance(v, kinds) for v in owners) and not self._is_defined(match.word)
                return (
                    "attribute"
                    if is_made and not self._belongs_to_a_library(module, attribute, match)
                    else None
                )
            case ast.FunctionDef() | ast.AsyncFunctionDef(), ast.ClassDef() as owner:
                ancestry = self.inference.classes.ancestry(Class(module, owner))
                is_hook = not match.is_whole and (ancestry.unresolved or ancestry.libraries)
                return "definition" if is_hook and not self._is_read(match.word) else None
        return None

    def _may_read_keyword(self, taker: Value, match: Match) -> bool:
        match taker:
            case Function(node=node):
                return keyword_parameter(node, match.word) is None
            case FieldsConstructor(cls):
                return not self.inference.classes.binds(cls, match.word)
            case Outside(dotted) if is_standard(dotted):
                return dotted.startswith(_MAPPING_MAKERS)
            case Outside(dotted):
                fact = self.inference.facts.of_call(dotted)
                return fact is None or fact.passes_keywords
        return isinstance(taker, Unknown | Container)

    def _belongs_to_a_library(self, module: Module, node: ast.Attribute, match: Match) -> bool:
        """As with `db.Column` or `sys.path`, when the name is `column` or `PATH`."""
        origins = self.inference.origins.of(module, node)
        if match.word == self.name:
            return bool(origins) and all(map(is_standard, origins))
        owners = self.inference.infer(module, node.value)
        return bool(origins) and not any(isinstance(value, Instance | ClassObject) for value in owners)

    def _is_defined(self, word: str) -> bool:
        """Whether a class or module of the project has its own attribute of that name."""
        for module in self.project.code_spelling(word):
            found = module.scopes_for(word).named(word)
            if any(use.binds and use.scope.kind in ("class", "module") for use in found):
                return True
            stores = (node for node in module.find(ast.Attribute, word) if isinstance(node.ctx, ast.Store))
            if any(node.attr == word and last_name(node.value) == "self" for node in stores):
                return not word.endswith(tuple(affix.format(self.name) for affix in _IN_TEXT))
        return False

    def _is_read(self, word: str) -> bool:
        modules = self.project.code_spelling(word)
        return any(node.attr == word for module in modules for node in module.find(ast.Attribute, word))

    def _in_string(self, module: Module, string: ast.Constant, value: str, match: Match) -> Iterator[Use]:
        parent = module.parent(string)
        targets = map(last_name, getattr(module.statement_of(string), "targets", ()))
        is_followed = value == self.name and not self.as_attribute and named_owner(module, string)
        if is_followed or "__all__" in targets or not self._is_likely_in_text(match):
            return
        if isinstance(module.statement_of(string), ast.Raise) and " " in value:
            return  # It is a message.
        is_list = isinstance(parent, ast.Attribute) and parent.attr == "split"
        text = module.host.source.text
        for start, end in module.words_in(string, match.word):
            if is_list or _SQL.search(value) or _stands_as_a_name(text, start, end, match):
                yield self._use(module, start, match, "string", string)

    def _in_file(self, module: Module) -> Iterator[Use]:
        text, path = module.source.text, module.path
        regions = template_tags(module)
        if path.endswith(TEMPLATE_SUFFIXES):
            regions += [
                Span(found.start() + len("name="), found.end()) for found in _FORM_FIELD.finditer(text)
            ]
        elif not path.endswith(PROSE_SUFFIXES) and self.in_data and self._may_be_data(path):
            regions = [Span(0, len(text))]
        is_code = path.endswith((*TEMPLATE_SUFFIXES, *PROSE_SUFFIXES, ".sql"))
        for spelling, case in self.spellings.items():
            for match in filter(
                self._is_likely_in_text, dict.fromkeys(self.forms.matches(text, spelling, case))
            ):
                word = re.compile(rf"(?<!\w){re.escape(match.word)}(?!\w)")
                for found in (found for region in regions for found in word.finditer(text, *region)):
                    start, end = found.span()
                    is_comment = text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith("#")
                    if not is_comment and _stands_as_a_name(text, start, end, match, is_code):
                        yield self._use(module, start, match, "string")

    def _may_be_data(self, path: str) -> bool:
        """A tool's file counts only if the project's code names it."""
        if not matches_path(path, _TOOL_FILES):
            return True
        name = path.rpartition("/")[2]
        modules = self.project.modules(self.project.paths_containing([name], self.project.python))
        return any(any(module.strings_spelling(name)) for module in modules)

    def _is_likely_in_text(self, match: Match) -> bool:
        """In text, an affix counts if a library is known to make it, or in a variable such as `APP_X`."""
        known = Forms(affixes=(*_IN_TEXT, *(a for a in self.forms.affixes if "*" not in a and "_" in a)))
        is_variable = match.word.isupper() and match.word.endswith(match.spelling)
        return is_variable or any(known.matches(match.word, match.spelling, match.case))


def matches_path(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(f"/{path}", pattern) for pattern in patterns)


def _stands_as_a_name(text: str, start: int, end: int, match: Match, is_code: bool = False) -> bool:
    """False for a word of a sentence, a part of a path or URL, and a part of a longer `kebab-name`."""
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if re.search(r"\w-\Z", before) or re.match(r"-\w", after):
        return False
    if before.endswith("/") or after.startswith("/") or _FILE_SUFFIX.match(after):
        return False
    is_beside_a_word = re.search(r"[^\W\d] \Z", before) or re.match(r" [^\W\d]", after)
    is_attached = before.endswith(tuple(".({[<$=-`")) or re.match(r"[=({\[]|\.\w", after)
    return bool(is_code or is_attached or not is_beside_a_word or not match.is_whole)
