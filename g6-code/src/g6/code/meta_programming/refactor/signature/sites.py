"""The definitions that share a signature, and the calls that reach them."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from g6.code.meta_programming.refactor.editing.removing import is_mention
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    Instance,
    Outside,
    Value,
    is_known,
)
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Findings, Use, place, warning
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

_PARTIAL = frozenset({Outside("functools.partial"), Outside("functools.partialmethod")})
_PASSED = "The function is used as a value here, so it may be called in ways that G6 can't see."
# These take a class without calling it.
_INSPECTORS = frozenset(
    {
        "isinstance",
        "issubclass",
        "super",
        "cast",
        "raises",
        "warns",
        "assertRaises",
        "assertIsInstance",
        "TypeVar",
    }
)


@dataclass(frozen=True)
class Definition:
    module: Module
    node: FunctionNode

    @property
    def has_receiver(self) -> bool:
        return isinstance(
            self.module.parent(self.node), ast.ClassDef
        ) and "staticmethod" not in decorator_names(self.node)


@dataclass(frozen=True)
class Site:
    """One call. Its first `skipped` arguments are not the function's own, as in `partial(f, ...)`."""

    use: Use
    call: ast.Call
    definition: Definition
    skipped: int = 0
    is_partial: bool = False


@dataclass
class Sites:
    symbol: str
    definitions: list[Definition] = field(default_factory=list)
    calls: list[Site] = field(default_factory=list)
    unseen: list[Use] = field(default_factory=list)
    """Places from which the function may be called without a call to rewrite."""
    obstacles: list[str] = field(default_factory=list)


def find_sites(inference: Inference, target: Target) -> Sites:
    """A class stands for its `__init__`."""
    name = target.name.removesuffix(".__init__")
    findings = find_references(
        inference, replace(target, name=name) if name == target.name else Target(target.path, name)
    )
    defined = [use for use in findings.certain() if role_of(use) == "definition"]
    defined.sort(
        key=lambda use: use.module.path != inference.project.relative(target.path) or not _is_named(use, name)
    )
    if classes := [Class(use.module, use.node) for use in defined if isinstance(use.node, ast.ClassDef)]:
        return _ConstructorSearch(inference, classes[0]).sites
    sites = Sites(findings.symbol, obstacles=findings.obstacles)
    for use in defined:
        if not isinstance(use.node, FunctionNode) or any(
            "property" in each for each in decorator_names(use.node)
        ):
            raise refusal("not_a_function", f"`{name}` at {use.id} is not a function that is called by name.")
        sites.definitions.append(Definition(use.module, use.node))
    if not sites.definitions:
        raise refusal("not_a_function", f"{findings.symbol} is not a function.")
    for use in _reads(findings):
        _add_use(inference, sites, use)
    return sites


def _is_named(use: Use, name: str) -> bool:
    holder = use.module.parent(use.node)
    return "." not in name or getattr(holder, "name", None) == name.split(".")[-2]


def _reads(findings: Findings) -> Iterator[Use]:
    """The uses, with those of each alias that an import gives it, and without what only names it."""
    for use in (*findings.certain(), *findings.uncertain()):
        if isinstance(use.node, ast.alias):
            found = use.module.scopes.occurrence_of(use.node)
            if found and found.binding and use.node.asname not in (None, use.node.name):
                reads = (each for each in found.binding.occurrences if not each.binds)
                yield from (
                    Use(use.module, use.module.locate(each.span), "use", each.node, doubt=use.doubt)
                    for each in reads
                )
        elif use.module.host is use.module and use.module.path.endswith(PROSE_SUFFIXES):
            continue
        elif (role_of(use) != "definition" or use.doubt) and not _only_declares(use):
            yield use


def _only_declares(use: Use) -> bool:
    return isinstance(use.node, ast.Global | ast.Nonlocal) or is_mention(use)


def _add_use(inference: Inference, sites: Sites, use: Use) -> None:
    module, node = use.module, use.node
    parent = module.parent(node) if isinstance(node, ast.Name | ast.Attribute) else None
    is_partial = (
        isinstance(parent, ast.Call)
        and parent.args[:1] == [node]
        and not _PARTIAL.isdisjoint(inference.infer(module, parent.func))
    )
    if isinstance(parent, ast.Call) and isinstance(node, ast.expr) and (parent.func is node or is_partial):
        reached = [value for value in inference.infer(module, node) if isinstance(value, Function)]
        definition = next(
            (each for each in sites.definitions if any(each.node is value.node for value in reached)),
            sites.definitions[0],
        )
        is_unbound = (
            any(_is_unbound(definition, value) for value in reached) and last_name(parent) != "partialmethod"
        )
        sites.calls.append(Site(use, parent, definition, is_partial + is_unbound, is_partial))
        if is_partial:
            sites.unseen.append(
                replace(
                    warning(
                        module, parent, "What this `partial` is later called with is not seen.", "partial"
                    )
                )
            )
    elif use.doubt:
        sites.unseen.append(replace(use, form="warning"))
    elif not (
        isinstance(parent, ast.Attribute)
        and parent.attr in ("__name__", "__doc__", "__qualname__", "cache_clear", "cache_info")
    ):
        reason = (
            _PASSED if role_of(use) == "read" else "This may replace the function, or call it by its name."
        )
        sites.unseen.append(replace(use, form="warning").doubted(reason, "skip", group="uses as a value"))


def _is_unbound(definition: Definition, value: Function) -> bool:
    """As in `Base.method(self, ...)`."""
    if not definition.has_receiver or value.node is not definition.node:
        return False
    is_on_class = value.receiver is None or isinstance(value.receiver, ClassObject)
    return is_on_class and "classmethod" not in decorator_names(definition.node)


class _ConstructorSearch:
    """Calls of the class, of the subclasses that inherit its `__init__`, and of that `__init__` itself."""

    def __init__(self, inference: Inference, cls: Class) -> None:
        self.inference, self.cls = inference, cls
        own = [each for each in cls.node.body if isinstance(each, FunctionNode) and each.name == "__init__"]
        if not own or inference.classes.binds(cls, "__new__"):
            message = (
                f"`{cls.name}` at {place(cls.module, cls.node)} has no `__init__` of its own, or has a "
                "`__new__` too."
            )
            raise refusal("not_a_function", message, "Name the class that defines the constructor.")
        self.sites = Sites(
            f"constructor of `{cls.name}` ({place(cls.module, own[-1])})",
            [Definition(cls.module, each) for each in reversed(own)],
        )
        self._forwarders: set[ast.AST] = set()
        names = inference.project.classes.names_below(cls.name)
        for module in dict.fromkeys(
            module for name in sorted(names) for module in inference.project.code_spelling(name)
        ):
            aliases = {
                alias.asname
                for name in names
                for alias in module.find(ast.alias, name)
                if alias.name == name and alias.asname
            }
            spelled = sorted({*names, *aliases, "__init__", "cls", "__class__", "type"})
            for node in dict.fromkeys(node for word in spelled for node in module.nodes_spelling(word)):
                if isinstance(node, ast.Name | ast.Attribute | ast.Call) and last_name(node) in spelled:
                    self._add(module, node)

    def _add(self, module: Module, node: ast.Name | ast.Attribute | ast.Call) -> None:
        if isinstance(node, ast.Call) and last_name(node) != "type":
            return
        values = self.inference.infer(module, node)
        ours = [value for value in values if self._reaches(value)]
        if not ours or module.is_quoted(node):
            return
        use, parent = Use(module, module.extent(node), "use", node), module.parent(node)
        if len(ours) < len(values) or not is_known(values):
            use = use.doubted("This may be another class.", cause="unknown_object")
        is_partial = (
            isinstance(parent, ast.Call)
            and parent.args[:1] == [node]
            and not _PARTIAL.isdisjoint(self.inference.infer(module, parent.func))
        )
        if isinstance(parent, ast.Call) and (parent.func is node or is_partial):
            definition = self.sites.definitions[0]
            is_unbound = any(isinstance(value, Function) and _is_unbound(definition, value) for value in ours)
            if (
                any(isinstance(value, ClassObject) and not value.exact for value in ours)
                and self._is_overridden()
            ):
                use = use.doubted(
                    "This may also call a subclass's own `__init__`, which is not changed.", "rename"
                )
            self.sites.calls.append(Site(use, parent, definition, is_partial + is_unbound, is_partial))
        elif last_name(node) not in ("cls", "__class__", "type") and _may_be_called(module, node):
            self.sites.unseen.append(
                replace(use, form="warning").doubted(
                    _PASSED.replace("function", "class"), "skip", group="uses as a value"
                )
            )

    def _reaches(self, value: Value) -> bool:
        found = (
            self.inference.classes.attribute(Instance(value.cls), "__init__")
            if isinstance(value, ClassObject)
            else [value]
        )
        return any(
            isinstance(each, Function) and each.node is own.node
            for each in found
            for own in self.sites.definitions
        )

    def _is_overridden(self) -> bool:
        project = self.inference.project
        below = (
            node
            for name in project.classes.names_below(self.cls.name) - {self.cls.name}
            for module in project.code_spelling(name)
            for node in module.find(ast.ClassDef, name)
            if node.name == name
        )
        return any(getattr(member, "name", "") == "__init__" for node in below for member in node.body)


def _may_be_called(module: Module, node: ast.AST) -> bool:
    """Not as a base, in an annotation or a handler, nor when only an attribute of it is read."""
    for child, parent in module.ancestry(node):
        if isinstance(
            parent, ast.Attribute | ast.Compare | ast.ClassDef | ast.ExceptHandler | ast.MatchClass
        ):
            return False
        if child in (
            getattr(parent, "annotation", None),
            getattr(parent, "returns", None),
            getattr(parent, "slice", None),
        ):
            return False
        if not isinstance(parent, ast.Tuple | ast.BinOp | ast.List):
            return not (isinstance(parent, ast.Call) and last_name(parent) in _INSPECTORS)
    return True
