"""Objects that are passed where an annotation asks for an unrelated class, as test doubles are."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.signatures import arguments_by_parameter, functions_called
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Function, Instance, Values
from g6.code.meta_programming.workspace.modules import Module, last_name


def substitutions(
    inference: Inference, modules: list[Module], classes: set[Class]
) -> set[tuple[Class, Class]]:
    """Each declared class with the class that is given for it, where one of `classes` is constructed."""
    found = set()
    for module in modules:
        for call in _calls_near_constructions(module, {cls.name for cls in classes}):
            for function in _functions_called(inference, module, call):
                for parameter, argument in arguments_by_parameter(function, call).items():
                    if parameter.annotation is None:
                        continue
                    declared = inference.annotated(function.module, parameter.annotation)
                    found |= _mismatches(inference, declared, inference.infer(module, argument))
    return found


def lenders(inference: Inference, cls: Class) -> Iterator[Class]:
    """The classes whose methods this one takes, as in `get = Other.get`, and so stands in for as `self`."""
    for statement in cls.node.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Attribute):
            for value in inference.infer(cls.module, statement.value):
                if isinstance(value, Function) and isinstance(value.receiver, ClassObject):
                    yield value.receiver.cls


def _calls_near_constructions(module: Module, names: set[str]) -> set[ast.Call]:
    written = [name for name in names if f"{name}(" in module.source.text]
    constructions = (
        call for name in written for call in module.find(ast.Call, name) if last_name(call) == name
    )
    bodies = {module.function_around(call) or module.source.tree for call in constructions}
    return {node for body in bodies for node in ast.walk(body) if isinstance(node, ast.Call)}


def _functions_called(inference: Inference, module: Module, call: ast.Call) -> Iterator[Function]:
    arguments = (*call.args, *(keyword.value for keyword in call.keywords))
    if not any(isinstance(argument, ast.Call | ast.Name | ast.Attribute) for argument in arguments):
        return
    yield from functions_called(inference, inference.infer(module, call.func))


def _mismatches(inference: Inference, declared: Values, given: Values) -> set[tuple[Class, Class]]:
    # Any other kind of value in the annotation, such as `object`, may be what admits the argument.
    wanted = {value.cls for value in declared if isinstance(value, Instance)}
    return {
        (cls, value.cls)
        for value in (given if len(wanted) == len(declared) else ())
        if isinstance(value, Instance)
        and value.exact
        and wanted.isdisjoint(inference.classes.ancestry(value.cls).order)
        for cls in wanted
    }
