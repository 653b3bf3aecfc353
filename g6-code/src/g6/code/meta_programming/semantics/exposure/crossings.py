"""Where the fields of a dataclass, a model or their like leave or enter the program as data."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase

from g6.code.meta_programming.semantics.exposure.exposures import Exposure
from g6.code.meta_programming.semantics.exposure.mentions import mentions_of
from g6.code.meta_programming.semantics.forms import ANY_CASE
from g6.code.meta_programming.semantics.inference.expected import expected_values
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    Class,
    ClassObject,
    Container,
    Instance,
    Super,
    Values,
    is_known,
)
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.workspace.modules import Module, last_name


def holders_of(family: Family, cls: Class) -> list[Class]:
    """The class, its subclasses, and the classes that have any of these in a field, however deeply."""
    inference, found = family.inference, [cls]
    if inference.classes.is_enum(cls):
        return found  # A field of an enum's type stores a member's value, and not its name.
    for known in found:
        for module, mention in mentions_of(inference, known.node):
            match module.statement_of(mention):
                case ast.ClassDef() as node:
                    holder = node
                case ast.AnnAssign() as field if isinstance(body := module.parent(field), ast.ClassDef):
                    holder = body
                case _:
                    continue
            if Class(module, holder) not in found:
                found.append(Class(module, holder))
    return found


def crossings(
    inference: Inference, classes: list[Class], declaring: Class, value: ast.expr | None
) -> Iterator[Exposure]:
    """`value` is what the field is set to in the `declaring` class."""
    project, search = inference.project, _Crossings(inference, classes, value)
    facts = [fact for cls in classes for fact in inference.classes.facts(cls)]
    if_known = {name for fact in facts for name in fact.crossings_if_known}
    naming = project.paths_containing({cls.name for cls in classes}, project.python)
    for crossing in sorted({*if_known, *(name for fact in facts for name in fact.crossings)}):
        word = declaring.name if crossing == "__getitem__" else crossing.rpartition(".")[2]
        paths = project.paths_containing([word], naming if crossing in if_known else project.python)
        for module in project.modules(paths):
            for node in module.nodes_spelling(word):
                if search.is_crossing(module, node, crossing, crossing not in if_known):
                    written = ast.unparse(node).splitlines()[0][:60]
                    how = f"`{written}` turns the names in `{declaring.name}` into data, or back"
                    yield Exposure(module, node, how, ANY_CASE, "a key or value that the outside knows")


class _Crossings:
    def __init__(self, inference: Inference, classes: list[Class], value: ast.expr | None) -> None:
        self.inference, self.classes, self.value = inference, set(classes), value
        self.above = {above for cls in classes for above in inference.classes.ancestry(cls).order}

    def is_crossing(self, module: Module, node: ast.AST, crossing: str, if_unknown: bool) -> bool:
        infer = self.inference.infer
        match node:
            case ast.Call(args=arguments) if (
                "." in crossing and last_name(node) == crossing.rpartition(".")[2]
            ):
                if not any(
                    fnmatchcase(origin, crossing) for origin in self.inference.origins.of(module, node.func)
                ):
                    return False
                given = any(self._may_hold(infer(module, argument), if_unknown) for argument in arguments[:1])
                return (
                    given or node is self.value or self._holds(expected_values(self.inference, module, node))
                )
            case ast.keyword(arg=None, value=mapping) if crossing == "**":
                return self._holds(infer(module, mapping))
            case ast.FunctionDef(name=name) | ast.keyword(arg=name) | ast.Name(id=name, ctx=ast.Store()) if (
                name == crossing
            ):
                # The class overrides it or sets it, as with `alias_generator=`.
                return if_unknown and any(
                    Class(module, p) in self.above
                    for _, p in module.ancestry(node)
                    if isinstance(p, ast.ClassDef)
                )
            case ast.Subscript(value=owner, slice=index) if crossing == "__getitem__":
                is_class = any(isinstance(value, ClassObject) for value in infer(module, owner))
                return is_class and self._holds(infer(module, owner)) and not isinstance(index, ast.Constant)
            case ast.Attribute(value=owner, attr=attribute) if attribute == crossing:
                call = module.parent(node)
                expected = (
                    expected_values(self.inference, module, call) if isinstance(call, ast.Call) else NOTHING
                )
                if self._holds(expected) and not is_known(infer(module, owner)):
                    return True  # As in `place: Place = response.json()`.
                # An instance, or a dict that is written out, brings no key from outside.
                for data in call.args[:1] if isinstance(call, ast.Call) and call.func is node else ():
                    if isinstance(data, ast.Dict) or self._holds(infer(module, data)):
                        return False
                return self._may_hold(infer(module, owner), if_unknown)
        return False

    def _may_hold(self, values: Values, if_unknown: bool) -> bool:
        return self._holds(values) or (if_unknown and not is_known(values))

    def _holds(self, values: Values) -> bool:
        for value in values:
            if isinstance(value, Container) and any(map(self._holds, value.parts)):
                return True
            if isinstance(value, Instance | ClassObject | Super):
                is_exact = not isinstance(value, Super) and value.exact
                if value.cls in (self.classes if is_exact else self.above):
                    return True
        return False
