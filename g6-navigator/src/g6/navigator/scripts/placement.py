"""Op calls in places where a script would not do what its writer expects."""

import ast
from collections.abc import Iterator, Mapping

from g6.navigator.catalog import Target
from g6.navigator.codes import SCRIPT_INVALID, UNPROVED
from g6.navigator.report import Issue
from g6.navigator.scripts.calls import CATCH_REFUSALS, Survey, exceptions_caught

_TAKE_A_KEY = frozenset({"sorted", "sort", "min", "max", "groupby"})
_TAKE_A_FUNCTION_FIRST = frozenset({"map", "filter", "filterfalse", "takewhile", "dropwhile", "defaultdict"})
_MAY_STOP_EARLY = frozenset({"any", "all", "next", "iter", "islice", "takewhile", "zip", "enumerate"})
_FILE_ERRORS = frozenset({"OSError", "IOError", "FileNotFoundError", "FileExistsError", "PermissionError"})


def misplaced_calls(nodes: list[ast.AST], found: Survey, calls: Mapping[ast.AST, Target]) -> Iterator[Issue]:
    """`calls` has the op of each op call."""
    reach = _Reach(nodes, found, calls)
    used_up = {
        argument
        for node in nodes
        if isinstance(node, ast.Call) and _name_of(node.func) not in _MAY_STOP_EARLY
        for argument in (*node.args, *(keyword.value for keyword in node.keywords))
    }
    # `map` does take such a function when a loop draws on it directly.
    looped = {node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)}
    for node in nodes:
        match node:
            case ast.Call(ast.Name("map")) if node in looped:
                pass
            case ast.Call() if node not in calls and (ops := reach.from_(*_callbacks_of(node))):
                message = (
                    f"In Monty the function given to `{_name_of(node.func)}` can't call an op "
                    f"(`{ops[0].name}`). Make the calls first, in a loop or a list comprehension."
                )
                yield Issue(None, SCRIPT_INVALID, message, line=node.lineno)
            case ast.GeneratorExp(item, [first, *later]) if node not in used_up:
                if acting := [op for op in reach.from_(item, *first.ifs, *later) if op.acts]:
                    message = (
                        f"Monty runs a generator expression to its end at once, so `{acting[0].name}` "
                        "would be called for every item. Use a `for` loop."
                    )
                    yield Issue(None, SCRIPT_INVALID, message, line=node.lineno)
            case ast.Try(body, handlers):
                caught = {name for handler in handlers for name in exceptions_caught(handler)}
                if caught & _FILE_ERRORS and not caught & CATCH_REFUSALS and reach.from_(*body):
                    message = "An op's refusal is a `RuntimeError`, which this does not catch."
                    yield Issue(None, UNPROVED, message, line=handlers[0].lineno)


class _Reach:
    """The ops that a piece of code calls, itself or through the script's own functions."""

    def __init__(self, nodes: list[ast.AST], found: Survey, calls: Mapping[ast.AST, Target]) -> None:
        self._calls = calls
        defined: dict[str, ast.AST] = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        defined |= {name: of[0] for name, of in found.assigned.items() if of and type(of[0]) is ast.Lambda}
        self._functions = {name: node for name, node in defined.items() if found.bound[name] == 1}

    def from_(self, *starts: ast.AST) -> list[Target]:
        waiting, unseen, ops = list(starts), dict(self._functions) if starts else {}, []
        while waiting:
            for node in ast.walk(waiting.pop()):
                if node in self._calls:
                    ops.append(self._calls[node])
                elif isinstance(node, ast.Name) and node.id in unseen:
                    waiting.append(unseen.pop(node.id))
        return ops


def _callbacks_of(call: ast.Call) -> list[ast.expr]:
    name = _name_of(call.func)
    given = call.args[:1] if name in _TAKE_A_FUNCTION_FIRST else []
    given += [keyword.value for keyword in call.keywords if keyword.arg == "key" and name in _TAKE_A_KEY]
    # In `key=ranking(paths)` the call is made before the function is given.
    return [function for function in given if isinstance(function, ast.Lambda | ast.Name)]


def _name_of(callee: ast.expr) -> str:
    return getattr(callee, "id", None) or getattr(callee, "attr", "")
