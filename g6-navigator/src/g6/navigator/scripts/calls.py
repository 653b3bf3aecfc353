"""Finds every call of an op that a script can make, and refuses any other use of a component."""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from g6.core.codes import UNKNOWN_COMPONENT
from g6.core.suggest import did_you_mean
from g6.navigator.catalog import listed
from g6.navigator.clearance.readiness import Context
from g6.navigator.codes import HIDDEN_CALL
from g6.navigator.report import Issue

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_REPEATING = (*_FUNCTIONS, *_COMPREHENSIONS, ast.For, ast.AsyncFor, ast.While)
_BRANCHING = (ast.If, ast.IfExp, ast.BoolOp, ast.Try, ast.Match)
_REFLECTION = frozenset({"eval", "exec", "locals", "globals", "vars", "__import__"})
CATCH_REFUSALS = frozenset({"RuntimeError", "Exception", "BaseException"})


@dataclass(frozen=True)
class Imported:
    """What an import binds a name to: a component's module, or one of its functions."""

    module: str
    function: str | None = None


@dataclass(frozen=True)
class Site:
    """One call of an op, as written."""

    module: str
    function: str
    node: ast.Call
    context: Context


@dataclass
class Survey:
    sites: list[Site] = field(default_factory=list)
    """In the order in which straight-line code would make them."""
    modules: dict[str, int] = field(default_factory=dict)
    """The imported components, each with the line of its first import."""
    functions: dict[Imported, int] = field(default_factory=dict)
    """The same for the functions that are imported by name."""
    constants: dict[str, ast.Constant] = field(default_factory=dict)
    """The names that are bound once, at the top level, to a literal that can't change."""
    bound: Counter[str] = field(default_factory=Counter)
    """How often each name is bound, in any scope."""
    assigned: defaultdict[str, list[ast.expr]] = field(default_factory=lambda: defaultdict(list))
    """The values that plain assignments give each name, in any scope."""
    issues: list[Issue] = field(default_factory=list)


def survey(tree: ast.Module, nodes: list[ast.AST], components: Mapping[str, str]) -> Survey:
    """`nodes` are all those of `tree`, and `components` are the components by module name."""
    finder = _Finder(components)
    found = finder.found
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            finder.read_import(node)
        if name := _name_bound_by(node):
            found.bound[name] += 1
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found.assigned[name].append(value)
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant() as value) | ast.AnnAssign(
                ast.Name(name), _, ast.Constant() as value
            ) if found.bound[name] == 1:
                found.constants[name] = value
    finder.visit(tree, Context(), frozenset())
    return found


class _Finder:
    def __init__(self, components: Mapping[str, str]) -> None:
        self.found = Survey()
        self._components = components
        self._imported: dict[str, Imported] = {}
        self._in_enclosing_scope: dict[ast.AST | None, frozenset[str]] = {}

    def read_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
            if module not in self._components:
                if module.partition(".")[0] not in sys.stdlib_module_names:
                    hint = (
                        did_you_mean(module, self._components) or f" Installed: {listed(self._components)}."
                    )
                    self._refuse(node, f"There is no component `{module}`.{hint}", UNKNOWN_COMPONENT)
                continue
            self.found.modules.setdefault(module, node.lineno)
            if alias.name == "*":
                self._refuse(node, f"`import *` hides which ops are used. Write `import {module}`.")
                continue
            meaning = Imported(module, alias.name if isinstance(node, ast.ImportFrom) else None)
            if meaning.function:
                self.found.functions.setdefault(meaning, node.lineno)
            if self._imported.setdefault(alias.asname or alias.name, meaning) != meaning:
                self._refuse(node, f"`{alias.asname or alias.name}` is imported twice. Rename one with `as`.")

    def visit(self, node: ast.AST, context: Context, shadowed: frozenset[str]) -> None:
        shadowed = self._in_enclosing_scope.pop(node, shadowed)
        if isinstance(node, ast.Call) and (callee := self._op_called(node.func, shadowed)):
            for argument in (*node.args, *node.keywords):
                self.visit(argument, context, shadowed)
            self.found.sites.append(Site(*callee, node, context))
            return
        self._check_name(node, shadowed)
        if isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS)):
            self._in_enclosing_scope.update(dict.fromkeys(_evaluated_outside(node), shadowed))
            shadowed |= self._locals_of(node)
        for child in ast.iter_child_nodes(node):
            self.visit(child, _context_of(child, node, context), shadowed)

    def _op_called(self, callee: ast.expr, shadowed: frozenset[str]) -> tuple[str, str] | None:
        name, attribute = (callee.value, callee.attr) if isinstance(callee, ast.Attribute) else (callee, None)
        if not isinstance(name, ast.Name) or name.id in shadowed or name.id not in self._imported:
            return None
        meaning = self._imported[name.id]
        if (meaning.function is None) == (attribute is None):
            return None
        return meaning.module, meaning.function or attribute or ""

    def _check_name(self, node: ast.AST, shadowed: frozenset[str]) -> None:
        if (name := _name_bound_by(node)) in self._imported and name not in shadowed:
            self._refuse(
                node, f"`{name}` is imported from a component, so it can't be rebound. Use another name."
            )
        elif isinstance(node, ast.Name) and node.id not in shadowed:
            if meaning := self._imported.get(node.id):
                call = node.id if meaning.function else f"{node.id}.OP"
                advice = f"To pass an op around, wrap it: `lambda path: {call}(path=path)`."
                self._refuse(node, f"`{node.id}` may be used only in a call, as `{call}(...)`. {advice}")
            elif node.id in _REFLECTION and node.id not in self.found.bound:
                advice = "Parse text with `json`, `ast.literal_eval`, `csv`, `tomllib` or `re`."
                self._refuse(node, f"`{node.id}` could reach an op unseen. {advice}")

    def _locals_of(self, scope: ast.AST) -> set[str]:
        if not self._imported:
            return set()
        nodes = list(_in_scope(ast.iter_child_nodes(scope)))
        declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        return {name for node in nodes if (name := _name_bound_by(node))} - declared

    def _refuse(self, node: ast.AST, message: str, code: str = HIDDEN_CALL) -> None:
        self.found.issues.append(Issue(None, code, message, line=getattr(node, "lineno", None)))


def _context_of(child: ast.AST, parent: ast.AST, context: Context) -> Context:
    if isinstance(parent, _REPEATING):
        return replace(context, always=False, ordered=False)
    if isinstance(parent, ast.Try) and child in parent.body and any(map(_catches_refusals, parent.handlers)):
        return replace(context, always=False, excuse="The script catches that.")
    return replace(context, always=False) if context.always and isinstance(parent, _BRANCHING) else context


def _catches_refusals(handler: ast.ExceptHandler) -> bool:
    return not CATCH_REFUSALS.isdisjoint(exceptions_caught(handler))


def exceptions_caught(handler: ast.ExceptHandler) -> list[str]:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return [ast.unparse(kind) if kind else "BaseException" for kind in caught]


def _evaluated_outside(scope: ast.AST) -> list[ast.AST | None]:
    """Defaults, decorators and a comprehension's first iterable belong to the enclosing scope."""
    if isinstance(scope, _FUNCTIONS):
        return [*scope.args.defaults, *scope.args.kw_defaults, *getattr(scope, "decorator_list", ())]
    return [scope.generators[0].iter] if isinstance(scope, _COMPREHENSIONS) else []


def _in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if not isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS)):
            yield from _in_scope(ast.iter_child_nodes(node))


def _name_bound_by(node: ast.AST) -> str | None:
    """Imports aside."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler):
        return node.name
    return node.name if isinstance(node, ast.MatchAs | ast.MatchStar) else None
