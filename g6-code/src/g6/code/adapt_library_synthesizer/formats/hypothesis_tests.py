"""Properties written as Hypothesis tests.

    @given(xs=st.lists(st.integers()))
    def test_order(xs):
        assert total(xs) == total(xs[::-1])

A test may also return whether it holds. What a function named `compare_...` returns is compared with what it
returns on the reference.
"""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.formats.python_source import parsed
from g6.core import Refusal

_COMPARED = "compare"


def properties_in(source: str, path: Path) -> list[dict[str, Any]]:
    tree = parsed(source, path)
    tests = list(filter(_is_test, ast.walk(tree)))
    lines = source.split("\n")
    properties: list[dict[str, Any]] = []
    for test in tests:
        where = f"{path}, line {getattr(test, 'lineno', 0)}"
        if not isinstance(test, ast.FunctionDef) or test not in tree.body:
            raise Refusal(codes.BAD_PROPERTY, f"{where}: a test must be a plain function at the top level.")
        properties += _properties_of(test, where)
        # G6 draws the inputs itself. Blank lines keep the numbers of the rest.
        for number in range(min([test.lineno, *(each.lineno for each in test.decorator_list)]), test.lineno):
            lines[number - 1] = ""
    return [rule | {"setup": "\n".join(lines)} for rule in properties]


def _is_test(node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    return node.name.startswith(("test", f"{_COMPARED}_")) or "given" in map(
        _called_name, node.decorator_list
    )


def _called_name(decorator: ast.expr) -> str:
    return ast.unparse(decorator.func).rpartition(".")[2] if isinstance(decorator, ast.Call) else ""


def _properties_of(test: ast.FunctionDef, where: str) -> Iterator[dict[str, Any]]:
    rule: dict[str, Any] = {"name": test.name, "given": {}}
    pinned = []
    for decorator in test.decorator_list:
        name = _called_name(decorator)
        if not isinstance(decorator, ast.Call) or name not in ("given", "example", "settings"):
            message = (
                f"{where}: a test may have `@given`, `@example` and `@settings`, and no other decorator."
            )
            raise Refusal(codes.BAD_PROPERTY, message)
        if name == "given":
            rule["given"] = _arguments(decorator, test)
        elif name == "example":
            pinned.append({key: f"st.just({value})" for key, value in _arguments(decorator, test).items()})
        for keyword in decorator.keywords:
            if (
                name == "settings"
                and keyword.arg == "max_examples"
                and isinstance(keyword.value, ast.Constant)
            ):
                rule["max_examples"] = keyword.value.value
    required = test.args.args[: len(test.args.args) - len(test.args.defaults)]
    if missing := [parameter.arg for parameter in required if parameter.arg not in rule["given"]]:
        raise Refusal(
            codes.BAD_PROPERTY, f"{where}: `@given` has no strategy for `{missing[0]}` of `{test.name}`."
        )
    call = f"{test.name}({', '.join(f'{name}={name}' for name in rule['given'])})"
    if test.name.startswith(f"{_COMPARED}_"):
        rule["run"] = call
    else:
        rule |= {
            "run": f"outcome = {call}",
            "holds": "outcome" if _returns_a_value(test) else "outcome is None",
        }
    yield from (rule | {"given": given} for given in pinned)
    yield rule


def _arguments(decorator: ast.Call, test: ast.FunctionDef) -> dict[str, str]:
    """As in Hypothesis, positional arguments fill the parameters from the right."""
    names = [parameter.arg for parameter in test.args.args][-len(decorator.args) :]
    positional = dict(zip(names, map(ast.unparse, decorator.args), strict=False))
    return positional | {keyword.arg or "**": ast.unparse(keyword.value) for keyword in decorator.keywords}


def _returns_a_value(node: ast.AST) -> bool:
    children = (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.FunctionDef))
    return any(
        (isinstance(child, ast.Return) and bool(child.value)) or _returns_a_value(child) for child in children
    )
