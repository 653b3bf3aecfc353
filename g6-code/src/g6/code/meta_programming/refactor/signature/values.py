"""The caller's source for new parameters: what each call passes, and the imports that its names need."""

import ast
from collections import defaultdict
from itertools import takewhile

from g6.code.meta_programming.refactor.editing.imports import Import, Imports, is_typing_only
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import Change
from g6.code.meta_programming.refactor.signature.sites import Site
from g6.code.meta_programming.semantics.exports import has_name
from g6.code.meta_programming.syntax.scopes import Occurrence, Scope, analyze_scopes, is_builtin
from g6.code.meta_programming.syntax.source import parse_source
from g6.code.meta_programming.syntax.statements import Definition
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot

_OTHER_QUOTES = str.maketrans("'\"", "\"'")


class NewValues:
    def __init__(self, project: Snapshot, change: Change) -> None:
        self.project, self.change = project, change
        self._offered = {
            alias.asname or alias.name.partition(".")[0]: (statement, alias)
            for statement in change.imports
            for alias in statement.names
        }
        self._importing: dict[Module, set[str]] = defaultdict(set)

    def declare_in(self, module: Module, function: FunctionNode, where: str) -> None:
        """Refuses a default or an annotation that would mean nothing where `function` is defined."""
        scope = module.scopes.scope_of(function).parent or module.scopes.module
        self._importing[module].update(self._offered)
        for addition in self.change.add:
            for text in filter(None, (addition.default, addition.annotation)):
                self._require_visible(text, module, scope, where)
            _require_set(addition.default or "", module, scope, function, where)

    def at(self, site: Site) -> dict[str, str]:
        """By parameter. Refuses if the call lacks one that it needs."""
        module, where, values = site.use.module, f"the call at {site.use.id}", {}
        callee = next(filter(None, map(module.scopes.occurrence_of, ast.walk(site.call.func))), None)
        scope = callee.scope if callee else module.scopes.module
        for addition in self.change.add:
            if (value := addition.value_in(module.path)) is not None:
                self._require_visible(value, module, scope, where)
                _require_set(value, module, scope, site.call, where)
                values[addition.name] = _quoted_for(module, site.call, value)
            elif addition.default is None and not site.is_partial:
                message = f"`{addition.name}` has no default, and no `value` for {where}."
                raise refusal("missing_value", message, "Give it a `default` or a `value`.")
        return values

    def add_imports(self, imports: Imports) -> None:
        for module, names in self._importing.items():
            for name in sorted(names):
                if any(each.binds and not each.statement for each in module.scopes.named(name)):
                    raise refusal("clash", f"`{name}` means something else in {module.path}.")
                imports.add(module.path, [Import.of(imports.draft.layout, module.path, *self._offered[name])])

    def _require_visible(self, text: str, module: Module, scope: Scope, where: str) -> None:
        for found in analyze_scopes(parse_source(text)).occurrences:
            if found.binding or is_builtin(found.name) or scope.lookup(found.name):
                continue
            if found.name in self._offered:
                self._importing[module.host].add(found.name)
            elif not has_name(self.project, module, found.name):
                message = f"`{found.name}`, in `{text}`, means nothing at {where}."
                raise refusal("not_bound", message, "Give its import in `imports`.")


def unset_names(text: str, module: Module, scope: Scope, node: ast.AST) -> list[str]:
    """The names in `text` that `scope` knows, but that have no value yet when `node` is evaluated."""
    reads = (each for each in analyze_scopes(parse_source(text)).occurrences if not each.binding)
    bindings = filter(None, (scope.lookup(each.name) for each in reads))
    return [
        binding.name
        for binding in bindings
        if not any(_sets_in_time(module, found, scope, node) for found in binding.definitions)
    ]


def _sets_in_time(module: Module, found: Occurrence, scope: Scope, node: ast.AST) -> bool:
    if found.role == "declare" or is_typing_only(module, found.node):
        return False
    between = takewhile(lambda each: each is not found.scope, scope.outward())
    if found.scope.kind == "comprehension" or any(each.kind in ("function", "lambda") for each in between):
        return True
    statement = module.statement_of(found.node)
    # A loop or a `with` sets its name before its body runs; these set theirs last.
    sets_last = found.role != "parameter" and isinstance(statement, ast.Assign | ast.AnnAssign | Definition)
    return (module.source.span(statement) if sets_last else found.span).end <= module.source.span(node).start


def _require_set(text: str, module: Module, scope: Scope, node: ast.AST, where: str) -> None:
    for name in unset_names(text, module, scope, node):
        raise refusal("not_bound", f"`{name}`, in `{text}`, has no value yet at {where}.")


def _quoted_for(module: Module, call: ast.Call, value: str) -> str:
    """Before Python 3.12, code in an f-string can't use the string's own quotes."""
    strings = [above for _, above in module.ancestry(call) if isinstance(above, ast.JoinedStr)]
    marks = {mark for mark in "'\"" if mark in value}
    is_taken = strings and marks == {module.source.segment(strings[-1])[-1]}
    return value.translate(_OTHER_QUOTES) if is_taken else value
