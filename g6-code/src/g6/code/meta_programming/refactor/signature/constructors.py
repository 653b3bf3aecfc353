"""The calls that reach a class's `__init__`: of the class, of subclasses that inherit it, and by `super`."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.sites import Definition, Sites, call_through, reads_in
from g6.code.meta_programming.semantics.effects import Effects
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    Instance,
    Super,
    Value,
    is_known,
)
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use, place, warning
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name, string_value

# These take a class without calling it.
_INSPECTORS = (
    "isinstance",
    "issubclass",
    "super",
    "cast",
    "raises",
    "warns",
    "assertRaises",
    "assertIsInstance",
)
_OWN_CLASS = ("cls", "__class__", "type")
# Standard bases that never make an object of their subclass.
_PASSIVE_BASES = ("builtins.", "abc.", "typing.", "typing_extensions.", "threading.", "logging.", "ast.")
_REMAKERS = {"pickle", "copy", "multiprocessing", "ProcessPoolExecutor"}


def constructor_sites(inference: Inference, cls: Class) -> Sites:
    own = [each for each in cls.node.body if isinstance(each, FunctionNode) and each.name == "__init__"]
    if not own or inference.classes.binds(cls, "__new__"):
        problem = "has a `__new__` too" if own else "has no `__init__` of its own"
        message = f"`{cls.name}` at {place(cls.module, cls.node)} {problem}."
        raise refusal("not_a_function", message, "Name the class that defines the constructor.")
    definitions = [Definition(cls.module, each) for each in reversed(own)]
    search = _Search(
        inference, cls, Sites(f"constructor of `{cls.name}` ({place(cls.module, own[-1])})", definitions)
    )
    search.add_spelled()
    search.sites.unseen += search.hidden_callers()
    return search.sites


class _Search:
    def __init__(self, inference: Inference, cls: Class, sites: Sites) -> None:
        self.inference, self.cls, self.sites = inference, cls, sites
        self.project, self.classes = inference.project, inference.classes
        self.names = sorted(self.project.classes.names_below(cls.name))

    @cached_property
    def below(self) -> list[Class]:
        """The class and its descendants."""
        found = (
            Class(module, node)
            for name in self.names
            for module in self.project.code_spelling(name)
            for node in module.find(ast.ClassDef, name)
            if node.name == name
        )
        return [each for each in dict.fromkeys(found) if self.cls in self.classes.ancestry(each).order]

    @cached_property
    def heirs(self) -> list[Class]:
        """Those that are made by this `__init__`."""
        return [each for each in self.below if self._reaches(ClassObject(each))]

    def add_spelled(self) -> None:
        relatives = (each.module for cls in self.below for each in self.classes.ancestry(cls).order)
        spelling = (module for name in self.names for module in self.project.code_spelling(name))
        for module in dict.fromkeys([*spelling, *relatives]):
            imported = (alias for name in self.names for alias in module.find(ast.alias, name))
            aliases = (alias.asname for alias in imported if alias.name in self.names and alias.asname)
            words = sorted({*self.names, *aliases, "__init__", *_OWN_CLASS})
            for node in dict.fromkeys(node for word in words for node in module.nodes_spelling(word)):
                is_type = isinstance(node, ast.Call) and last_name(node) == "type"
                is_named = isinstance(node, ast.Name | ast.Attribute) and last_name(node) in words
                if isinstance(node, ast.expr) and (is_type or is_named) and not module.is_quoted(node):
                    self._add(module, node)

    def hidden_callers(self) -> Iterator[Use]:
        """Strings that name a class, and code that makes objects of classes that it was never told of."""
        for cls in self.heirs:
            findings = find_references(self.inference, Target(cls.module.path, cls.name, cls.node.lineno))
            for use in reads_in(findings):
                if role_of(use) == "text" and _may_be_looked_up(use):
                    reason = f"This names `{cls.name}`, which may then be called in ways that G6 can't see."
                    yield replace(use, form="warning").doubted(reason, group="strings that name the class")
            for module, node in Effects(self.inference).listings_of(cls):
                yield warning(
                    module, node, f"This may give `{cls.name}`, to be called in ways that G6 can't see."
                )
            if maker := self._unread_maker(cls):
                yield warning(
                    cls.module, cls.node, f"{maker} may make `{cls.name}` objects, by the old signature."
                )

    def _unread_maker(self, cls: Class) -> str | None:
        ancestry = self.classes.ancestry(cls)
        unread = (base for base in ancestry.outside if not base.startswith(_PASSIVE_BASES))
        if base := next(unread, None) or next(iter(ancestry.unresolved), None):
            return f"The base class `{base}`"
        if any(
            last_name(each) not in ("final", "total_ordering", "dataclass")
            for each in cls.node.decorator_list
        ):
            return "Its decorator"
        is_error = any(base.endswith(("Error", "Exception", "Warning")) for base in ancestry.outside)
        if is_error and not self.classes.binds(cls, "__reduce__"):
            users = self.project.modules_naming(_REMAKERS, cls.name.encode())
            if any(module.find(ast.alias, word) for module in users for word in _REMAKERS):
                return "Copying or pickling an exception"
        return None

    def _add(self, module: Module, node: ast.expr) -> None:
        values, use = self.inference.infer(module, node), Use(module, module.extent(node), "use", node)
        ours = [value for value in values if self._reaches(value)]
        parent = module.parent(node)
        callee = (
            parent if isinstance(parent, ast.Subscript) and parent.value is node else node
        )  # Box[int](...)
        call = call_through(self.inference, module, callee)
        if not ours:
            if call and self._may_reach(module, node):
                reason = f"For a subclass's objects, this may call the `__init__` of `{self.cls.name}`."
                self.sites.unseen.append(warning(module, node, reason, cause="unknown_object"))
        elif call:
            if len(ours) < len(values) or not is_known(values):
                use = use.doubted("This may be another class.", cause="unknown_object")
            elif (
                any(isinstance(each, ClassObject) and not each.exact for each in ours)
                and self.heirs != self.below
            ):
                use = use.doubted(
                    "This may also call a subclass's own `__init__`, which is not changed.", "rename"
                )
            self.sites.add_call(replace(use, node=callee), call, ours)
        elif _may_be_called(module, callee):
            self.sites.add_value(use, "class")

    def _reaches(self, value: Value) -> bool:
        found: Iterable[Value] = [value]
        if isinstance(value, ClassObject):
            found = self.classes.attribute(Instance(value.cls), "__init__")
        own = {each.node for each in self.sites.definitions}
        return any(isinstance(each, Function) and each.node in own for each in found)

    def _may_reach(self, module: Module, node: ast.expr) -> bool:
        """A base's `cls(...)`, or the `super().__init__(...)` of a class that a subclass mixes in."""
        orders = [self.classes.ancestry(each).order for each in self.below]
        if isinstance(node, ast.Attribute) and node.attr == "__init__":
            mixins = {
                each.cls for each in self.inference.infer(module, node.value) if isinstance(each, Super)
            }
            earlier = (
                [each for each in order[: order.index(self.cls)] if each not in self.below]
                for order in orders
            )
            return any(not mixins.isdisjoint(each) for each in earlier)
        bases = {each for heir in self.heirs for each in self.classes.ancestry(heir).order}
        values = self.inference.infer(module, node)
        return any(isinstance(each, ClassObject) and not each.exact and each.cls in bases for each in values)


def _may_be_looked_up(text: Use) -> bool:
    """Not a quoted annotation, nor a word in a sentence or a `repr`."""
    if text.node is None:
        return True
    return not text.module.is_quoted(text.node) and not re.search(r"[\s<(\[]", string_value(text.node) or "")


def _may_be_called(module: Module, node: ast.AST) -> bool:
    """Not as a base, in an annotation or a handler, nor when only an attribute of it is read."""
    for child, parent in module.ancestry(node):
        if isinstance(parent, ast.ClassDef):
            return child not in parent.bases
        if isinstance(
            parent, ast.Attribute | ast.Compare | ast.ExceptHandler | ast.MatchClass | ast.FormattedValue
        ):
            return False
        if any(child is getattr(parent, field, None) for field in ("annotation", "returns", "slice")):
            return False
        if not isinstance(parent, ast.Tuple | ast.BinOp | ast.List):
            return not (isinstance(parent, ast.Call) and last_name(parent) in _INSPECTORS)
    return True
