"""The strings and keywords that the table of libraries shows to name a field, and whose field each is."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.inference.expected import expected_values
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    Class,
    Container,
    Instance,
    Values,
    instances_of,
    is_known,
    just,
    union,
)
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.semantics.search.uses import Use, judged
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.workspace.modules import Module, last_name

_KEY_METHODS = ("get", "pop", "setdefault")
_LOOKUP = re.compile(r"-?(\w+)")


class FieldStrings:
    """`ours` are uses of the family's field, and `others` those of another class's field of that name."""

    def __init__(self, family: Family) -> None:
        self.family, self.inference = family, family.inference
        self.ours: list[Use] = []
        self.others: list[Use] = []
        if not any(self._is_named_by_strings(cls) for cls in family.members):
            return
        project, name = family.inference.project, family.name
        for module in project.modules(project.paths_containing([name], project.python)):
            for keyword in module.find(ast.keyword, name):
                if keyword.arg and name in keyword.arg.split("__"):
                    start = module.identifier(keyword).start
                    self._add(
                        module, keyword, keyword.arg, start, self._queried(module, module.parent(keyword))
                    )
            for string, value in module.strings_spelling(name):
                path = _LOOKUP.fullmatch(value)
                for span in module.words_in(string, path[1]) if path and name in path[1].split("__") else ():
                    self._add(module, string, value.lstrip("-"), span.start, self._owners(module, string))

    def _is_named_by_strings(self, cls: Class) -> bool:
        classes = self.inference.classes
        return classes.is_typed_dict(cls) or any(
            fact.field_lists or fact.queries for fact in classes.facts(cls)
        )

    def _add(self, module: Module, node: ast.AST, path: str, start: int, owners: Values) -> None:
        """Follows `author__name` from class to class."""
        for part in path.split("__"):
            if not is_known(owners):
                return
            if part == self.family.name and (verdict := judged(self.family.judge, owners)) != "unknown":
                kind = "keyword" if isinstance(node, ast.keyword) else "string"
                use = Use(module, Span(start, start + len(part)), kind, node, respell=str)
                (self.ours if verdict == "ours" else self.others).append(use)
            owners = _rows(self.inference.attribute(owners, part), or_itself=True)
            start += len(part) + len("__")

    def _queried(self, module: Module, call: ast.AST | None) -> Values:
        """The class that a call's arguments are fields of: `Book`, for `Book.objects.filter(...)`."""
        if not isinstance(call, ast.Call):
            return NOTHING
        if isinstance(call.func, ast.Attribute) and (
            rows := _rows(self.inference.infer(module, call.func.value))
        ):
            return rows
        facts = map(self.inference.facts.of_call, self.inference.origins.of(module, call.func))
        if call.args and any(fact and fact.passes_keywords and fact.result for fact in facts):
            return instances_of(self.inference.infer(module, call.args[0]))
        return NOTHING

    def _owners(self, module: Module, string: ast.Constant) -> Values:
        classes, parent = self.inference.classes, module.parent(string)
        keyed = self._keyed(module, string)
        if keyed and all(isinstance(value, Instance) and classes.is_typed_dict(value.cls) for value in keyed):
            return keyed
        if rows := self._queried(module, parent):
            return rows
        for cls in self._classes_around(module, string):
            lists = {name for fact in classes.facts(cls) for name in fact.field_lists}
            if not lists.isdisjoint(_holders(module, string)):
                return just(Instance(cls))
        return NOTHING

    def _keyed(self, module: Module, string: ast.Constant) -> Values:
        """The mapping that the string is a key of."""
        match parent := module.parent(string):
            case (
                ast.Subscript(value=mapping)
                | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[mapping])
            ):
                return self.inference.infer(module, mapping)
            case ast.Call(func=ast.Attribute(value=mapping, attr=method), args=[first, *_]) if (
                first is string
            ):
                return self.inference.infer(module, mapping) if method in _KEY_METHODS else NOTHING
            case ast.Dict(keys=keys) if string in keys:
                return expected_values(self.inference, module, parent)
        return NOTHING

    def _classes_around(self, module: Module, string: ast.Constant) -> Iterator[Class]:
        """The class that the string is in or is the `Meta` of; in a form or view, its `model`."""
        node = None if module.function_around(string) else module.class_around(string)
        if node is None:
            return
        for statement in node.body:
            if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == "model":
                models = instances_of(self.inference.infer(module, statement.value))
                yield from (value.cls for value in models if isinstance(value, Instance))
                return
        yield Class(module, (node.name == "Meta" and module.class_around(node)) or node)


def _rows(values: Values, or_itself: bool = False) -> Values:
    queries = [value for value in values if isinstance(value, Container) and value.kind == "query"]
    if len(queries) == len(values):
        return union(query.parts[0] for query in queries)
    return values if or_itself else NOTHING


def _holders(module: Module, string: ast.Constant) -> Iterator[str]:
    """The name of the call or the attribute that has the string among its values."""
    for _, parent in module.ancestry(string):
        match parent:
            case ast.keyword(arg=name) if name != "fields":
                return
            case ast.Call():
                yield last_name(parent)
                return
            case ast.Assign(targets=[target]):
                yield last_name(target)
                return
            case ast.Dict() | ast.stmt():
                return
