"""Which symbol a caller means by a file, a name and perhaps a line; and the search that fits it."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.semantics.exports import imported_modules
from g6.code.meta_programming.semantics.fixtures import explicit_name, is_fixture
from g6.code.meta_programming.semantics.inference.expressions import Inference, attribute_name
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    FieldsConstructor,
    Function,
    Instance,
    ModuleObject,
    Super,
)
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.family import definers_in
from g6.code.meta_programming.semantics.search.holders import home_of, keeps_its_name, source_of
from g6.code.meta_programming.semantics.search.uses import Findings
from g6.code.meta_programming.semantics.symbols.variables import find_global, find_local
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name
from g6.core import Refusal
from g6.core.suggest import did_you_mean

_LISTED = 8
_Definers = Callable[[Module, str], set[Class]]
"""The classes that a module gives an attribute, by the name that Python looks up."""


@dataclass(frozen=True)
class Variable:
    module: Module
    binding: Binding


@dataclass(frozen=True)
class Member:
    cls: Class
    key: str


Symbol = Variable | Member


@dataclass(frozen=True)
class _Mention:
    symbol: Symbol
    line: int
    column: int
    defines: bool
    through: str = ""
    """The class whose code has the mention, which may only inherit the attribute."""


def search(inference: Inference, module: Module, name: str, line: int | None, column: int | None) -> Findings:
    """`name` may be qualified, as `Class.method` or `function.parameter`."""
    owner, _, name = name.rpartition(".")
    mentions = [found for found in _mentions(inference, module, name) if _is_in(found, owner)]
    symbol = _choose(inference, module, name, mentions, line, column)
    return (
        _search_member(inference, symbol, name)
        if isinstance(symbol, Member)
        else _search_variable(inference, symbol, name)
    )


# Each kind's search is imported when it is needed, since start-up is much of a command's time.
def _search_member(inference: Inference, member: Member, name: str) -> Findings:
    from g6.code.meta_programming.semantics.symbols.injection import find_fixture
    from g6.code.meta_programming.semantics.symbols.members import find_member

    binding = member.cls.scope.bindings.get(member.key)
    if binding and (fixture := _fixture(binding)):
        return find_fixture(inference, (member.cls.module, fixture), name)
    return find_member(inference, member.cls, name, member.key)


def _search_variable(inference: Inference, variable: Variable, name: str) -> Findings:
    module, binding = variable.module, variable.binding
    if binding.definitions[0].role == "parameter":
        from g6.code.meta_programming.semantics.symbols.injection import find_test_parameter
        from g6.code.meta_programming.semantics.symbols.parameters import find_parameter

        return find_test_parameter(inference, module, binding) or find_parameter(inference, module, binding)
    if binding.scope.kind != "module":
        return find_local(inference, module, binding)
    if fixture := _fixture(binding):
        from g6.code.meta_programming.semantics.symbols.injection import find_fixture

        return find_fixture(inference, (module, fixture), name)
    return find_global(inference, module, name)


def _fixture(binding: Binding) -> FunctionNode | None:
    node = binding.definitions[0].node
    return node if isinstance(node, FunctionNode) and is_fixture(node) and not explicit_name(node) else None


def _is_in(mention: _Mention, owner: str) -> bool:
    symbol = mention.symbol
    scope = symbol.cls.scope if isinstance(symbol, Member) else symbol.binding.scope
    return owner in ("", mention.through) or f".{scope.qualified_name}".endswith(f".{owner}")


def _choose(
    inference: Inference,
    module: Module,
    name: str,
    mentions: list[_Mention],
    line: int | None,
    column: int | None,
) -> Symbol:
    if not mentions:
        names = {found.spelled for found in module.scopes.occurrences if found.binds}
        raise _refusal(
            "not_bound",
            f"Nothing that the project defines is called `{name}` in {module.path}."
            f"{did_you_mean(name, names - {name})}",
            "Give the file that defines it.",
        )
    here = [found for found in mentions if line in (None, found.line)]
    here = [found for found in here if column is None or 0 <= column - found.column < len(name)]
    here = here or [found for found in mentions if column is None and _heads(found.symbol, module, line)]
    if not here:
        message = f"`{name}` is not on line {line} of {module.path}; it is defined on {_lines(mentions)}."
        raise _refusal("not_on_line", message, "Pass a `line` that defines or uses it.")
    candidates = [found for found in here if found.defines] or here
    if line is not None and column is None and any(isinstance(found.symbol, Member) for found in candidates):
        candidates = [found for found in candidates if found.column == min(c.column for c in candidates)]
    symbols = _distinct(inference, [found.symbol for found in candidates])
    if len(symbols) == 1:
        return symbols[0]
    if line is None:
        message = f"`{name}` means different things in {module.path}, defined on {_lines(candidates)}."
        raise _refusal("ambiguous", message, "Pass `line` to choose.")
    columns = ", ".join(str(found.column) for found in candidates[:_LISTED])
    message = f"`{name}` means different things on line {line} of {module.path}, at columns {columns}."
    raise _refusal("ambiguous", message, "Pass `column` to choose.")


def _heads(symbol: Symbol, module: Module, line: int | None) -> bool:
    """Whether the line is a decorator of the symbol's definition, or the `def` line of its function."""
    binding = symbol.binding if isinstance(symbol, Variable) else symbol.cls.scope.bindings.get(symbol.key)
    for found in binding.definitions if binding else ():
        node = found.scope.node if found.role == "parameter" else found.node
        if found.source is not module.source or not isinstance(node, FunctionNode | ast.ClassDef):
            continue
        if line in (node.lineno, *(decorator.lineno for decorator in node.decorator_list)):
            return True
    return False


def _distinct(inference: Inference, symbols: list[Symbol]) -> list[Symbol]:
    """An override is the same symbol as what it overrides."""
    owners = {symbol.cls for symbol in symbols if isinstance(symbol, Member)}

    def is_override(symbol: Symbol) -> bool:
        above = inference.classes.ancestry(symbol.cls).order[1:] if isinstance(symbol, Member) else ()
        return not owners.isdisjoint(above)

    return [symbol for symbol in dict.fromkeys(symbols) if not is_override(symbol)]


def _lines(mentions: list[_Mention]) -> str:
    first_lines = {
        found.symbol: found.line for found in reversed([m for m in mentions if m.defines] or mentions)
    }
    lines = sorted(set(first_lines.values()))
    shown = ", ".join(map(str, lines[:_LISTED])) + (" and more" if len(lines) > _LISTED else "")
    return f"line {shown}" if len(lines) == 1 else f"lines {shown}"


def _refusal(reason: str, message: str, advice: str) -> Refusal:
    return Refusal(RENAME_REFUSED, message, advice, {"reason": reason})


def _mentions(inference: Inference, module: Module, name: str) -> Iterator[_Mention]:
    for found in module.scopes.named(name):
        if symbol := _of_occurrence(inference, module, found):
            yield _Mention(symbol, *module.source.position(found.span.start), found.binds)
    definers = cache(lambda owner, key: set(definers_in(inference, [owner], name, key)))
    for node in module.nodes_spelling(name):
        for symbol in _of_node(inference, module, node, name, definers):
            start = (
                module.extent(node).start if isinstance(node, ast.alias) else module.identifier(node).start
            )
            defines = isinstance(getattr(node, "ctx", None), ast.Store)
            around = module.class_around(node) if isinstance(symbol, Member) else None
            is_own = around and last_name(getattr(node, "value", None)) in ("self", "cls")
            yield _Mention(
                symbol, *module.source.position(start), defines, around.name if around and is_own else ""
            )


def _of_occurrence(inference: Inference, module: Module, found: Occurrence) -> Symbol | None:
    binding = found.binding
    if binding is None or binding.scope.kind == "module":
        source = source_of(inference, module, found)
        return _global(inference, source or module, found.name)
    if isinstance(binding.scope.node, ast.ClassDef) and binding.scope.kind == "class":
        return Member(Class(module, binding.scope.node), binding.name)
    source = source_of(inference, module, binding.definitions[0])
    if source and all(map(keeps_its_name, binding.definitions)):
        return _global(inference, source, found.name)
    return Variable(module, binding)


def _global(inference: Inference, module: Module, name: str) -> Variable | None:
    home = home_of(inference, module, name)
    binding = home.scopes.module.bindings.get(name)
    return Variable(home, binding) if binding else None


def _of_node(
    inference: Inference, module: Module, node: ast.AST, name: str, definers: _Definers
) -> Iterator[Symbol]:
    """What an attribute, a keyword or the name before `as` means."""
    modules: list[Module] = []
    match node, module.parent(node):
        case ast.alias(name=imported, asname=str()), ast.ImportFrom() as statement if imported == name:
            modules = imported_modules(inference.project, module, statement)
        case ast.Attribute(attr=spelled) as attribute, _ if spelled == name:
            for owner in inference.infer(module, attribute.value):
                if isinstance(owner, ModuleObject):
                    modules += inference.project.modules_of(owner.stem)[:1]
                elif isinstance(owner, Instance | ClassObject | Super):
                    yield from _inherited(inference, owner.cls, attribute_name(module, attribute), definers)
        case ast.keyword(arg=keyword), ast.Call() as call if keyword == name:
            for taker in Callees(inference, name, lambda _: False).takers(module, call):
                if isinstance(taker, FieldsConstructor):
                    yield from _inherited(inference, taker.cls, name, definers)
                elif isinstance(taker, Function) and (parameter := keyword_parameter(taker.node, name)):
                    found = taker.module.scopes.occurrence_of(parameter)
                    yield from [Variable(taker.module, found.binding)] if found and found.binding else []
    yield from filter(None, (_global(inference, source, name) for source in modules))


def _inherited(inference: Inference, cls: Class, key: str, definers: _Definers) -> list[Member]:
    """The member of the most distant base class that defines it."""
    order = inference.classes.ancestry(cls).order
    found = [definers(module, key) for module in dict.fromkeys(owner.module for owner in order)]
    return [Member(owner, key) for owner in reversed(order) if any(owner in some for some in found)][:1]
