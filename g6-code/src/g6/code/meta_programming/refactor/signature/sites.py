"""The definitions that share a signature, and the calls that reach them."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from g6.code.meta_programming.refactor.editing.removing import is_in_prose, is_mention, reads_of_alias
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import Parameter
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ClassObject, Function, Outside, Value
from g6.code.meta_programming.semantics.references import role_of
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

_PARTIAL = frozenset({Outside("functools.partial"), Outside("functools.partialmethod")})
_ABOUT_THE_FUNCTION = ("__name__", "__doc__", "__qualname__", "cache_clear", "cache_info")


@dataclass(frozen=True)
class Definition:
    module: Module
    node: FunctionNode

    @property
    def has_receiver(self) -> bool:
        is_method = isinstance(self.module.parent(self.node), ast.ClassDef)
        return is_method and "staticmethod" not in decorator_names(self.node)

    def is_unbound_as(self, value: Value) -> bool:
        """As in `Base.method(self, ...)`."""
        if not (self.has_receiver and isinstance(value, Function) and value.node is self.node):
            return False
        is_on_class = value.receiver is None or isinstance(value.receiver, ClassObject)
        return is_on_class and "classmethod" not in decorator_names(self.node)


@dataclass(frozen=True)
class Site:
    """One call. Its first `skipped` arguments are not the function's own, as in `partial(f, ...)`."""

    use: Use
    call: ast.Call
    definition: Definition
    skipped: int = 0
    is_partial: bool = False

    def arguments(self, parameters: Iterable[Parameter]) -> list[tuple[str | None, ast.expr]]:
        """Each argument that is written out, with its parameter's name."""
        places = [each.name for each in parameters if each.takes_position]
        by_place = zip(places, self.call.args[self.skipped :], strict=False)
        return [*by_place, *((each.arg, each.value) for each in self.call.keywords)]


@dataclass
class Sites:
    symbol: str
    definitions: list[Definition] = field(default_factory=list)
    calls: list[Site] = field(default_factory=list)
    unseen: list[Use] = field(default_factory=list)
    """Places from which the function may be called without a call to rewrite."""
    obstacles: list[str] = field(default_factory=list)

    def add_call(self, use: Use, call: ast.Call, callees: Iterable[Value]) -> None:
        functions = [each for each in callees if isinstance(each, Function)]
        reached = (each for each in self.definitions if any(each.node is other.node for other in functions))
        definition = next(reached, self.definitions[0])
        is_unbound = any(map(definition.is_unbound_as, functions)) and last_name(call) != "partialmethod"
        is_partial = call.func is not use.node
        self.calls.append(Site(use, call, definition, is_partial + is_unbound, is_partial))

    def add_value(self, use: Use, what: str) -> None:
        reason = f"The {what} is used as a value here, so it may be called in ways that G6 can't see."
        if role_of(use) in ("write", "text"):
            reason = f"This may replace the {what}, or call it by its name."
        self.unseen.append(replace(use, form="warning").doubted(reason, "skip", group="uses as a value"))


def function_sites(inference: Inference, findings: Findings, defined: Iterable[Use]) -> Sites:
    sites = Sites(findings.symbol, obstacles=findings.obstacles)
    for use in defined:
        node = use.node
        if not isinstance(node, FunctionNode) or any("property" in each for each in decorator_names(node)):
            raise refusal(
                "not_a_function", f"The definition at {use.id} is not a function that is called by name."
            )
        sites.definitions.append(Definition(use.module, node))
    if not sites.definitions:
        raise refusal("not_a_function", f"{findings.symbol} is not a function.")
    for use in reads_in(findings):
        if isinstance(use.node, ast.expr) and (call := call_through(inference, use.module, use.node)):
            sites.add_call(use, call, inference.infer(use.module, use.node))
        elif use.doubt:
            sites.unseen.append(replace(use, form="warning"))
        elif getattr(use.node and use.module.parent(use.node), "attr", None) not in _ABOUT_THE_FUNCTION:
            sites.add_value(use, "function")
    return sites


def reads_in(findings: Findings) -> Iterator[Use]:
    """The uses, with those of each alias that an import gives it, and without what only names it."""
    for use in (*findings.certain(), *findings.uncertain()):
        only_names = is_in_prose(use) or is_mention(use) or isinstance(use.node, ast.Global | ast.Nonlocal)
        if isinstance(use.node, ast.alias):
            yield from reads_of_alias(use)
        elif not only_names and (use.doubt or role_of(use) != "definition"):
            yield use


def call_through(inference: Inference, module: Module, node: ast.expr) -> ast.Call | None:
    """The call of the expression, or the `partial` that is made of it."""
    parent = None if isinstance(node, ast.Constant) else module.parent(node)
    if not isinstance(parent, ast.Call):
        return None
    is_partial = parent.args[:1] == [node] and not _PARTIAL.isdisjoint(inference.infer(module, parent.func))
    return parent if parent.func is node or is_partial else None
