"""What an annotation says an expression is, from the place where it stands."""

import ast

from g6.code.meta_programming.semantics.inference import containers
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.signatures import arguments_by_parameter
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    Container,
    Function,
    Instance,
    Values,
    union,
)
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value


def expected_values(inference: Inference, module: Module, node: ast.AST) -> Values:
    """As for the right side of `options: Options = {...}`, a returned value, or an argument."""
    match parent := module.parent(node):
        case ast.AnnAssign(annotation=annotation, value=value) if value is node:
            return inference.annotated(module, annotation)
        case ast.Return() if (function := module.function_around(parent)) and function.returns:
            return inference.annotated(module, function.returns)
        case ast.Call(args=[promised, value]) if last_name(parent) == "cast" and value is node:
            return inference.annotated(module, promised)
        case ast.List() | ast.ListComp():
            around = expected_values(inference, module, parent)
            return union(containers.items_of(value) for value in around if isinstance(value, Container))
        case ast.Dict(keys=keys, values=values) if node in values:
            key = string_value(keys[[id(value) for value in values].index(id(node))])
            return union(
                containers.item_at(value, None)
                if isinstance(value, Container)
                else inference.classes.attribute(value, key or "")
                for value in expected_values(inference, module, parent)
                if isinstance(value, Container | Instance)
            )
    call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if not isinstance(call, ast.Call) or call.func is node:
        return NOTHING
    return union(
        inference.annotated(function.module, parameter.annotation)
        for function in inference.infer(module, call.func)
        if isinstance(function, Function)
        for parameter, argument in arguments_by_parameter(function, call).items()
        if argument is node and parameter.annotation
    )
