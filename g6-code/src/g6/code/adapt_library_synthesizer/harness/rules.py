"""What G6 and a package's tests both work out before any code runs."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

Rule = Mapping[str, Any]

_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def settings_for(
    files: Collection[str], imports: Sequence[str], aliases: Sequence[str], seed: int
) -> dict[str, Any]:
    """A driver's settings, for a module made of `files`."""
    return {"own": top_level_modules(files), "imports": list(imports), "aliases": list(aliases), "seed": seed}


def top_level_modules(files: Collection[str]) -> list[str]:
    return sorted({name.partition("/")[0].removesuffix(".py") for name in files})


def stated_properties(properties: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in properties if rule["holds"] is not None]


def comparisons_in(properties: Sequence[Rule], reference: Mapping[str, str]) -> list[Rule]:
    """The rules whose `run` is compared with the reference.

    Besides those written so, each call of a reference's function in a `holds` is one: the person has said
    that its inputs are valid. For `is_sorted(sort(xs))`, `sort(xs)` is compared.
    """
    if not reference:
        return []
    tree = ast.parse(reference["implementation.py"].encode())
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    found: dict[str, Rule] = {}
    for rule in properties:
        runs = [rule["run"]] if rule["holds"] is None else []
        if rule["holds"] is not None and not rule["run"]:
            runs = list(_calls(ast.parse(rule["holds"].strip(), mode="eval"), functions))[:1]
        for run in runs:
            found.setdefault(repr((run, rule["given"], rule["assume"], rule["setup"])), {**rule, "run": run})
    return list(found.values())


def _calls(node: ast.AST, functions: Collection[str]) -> Iterator[str]:
    """Outermost first, and only those that are made for every input."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in functions:
        yield ast.unparse(node)
    elif isinstance(node, ast.BoolOp | ast.IfExp):
        yield from _calls(node.values[0] if isinstance(node, ast.BoolOp) else node.test, functions)
    elif not isinstance(node, _OWN_SCOPE):
        for child in ast.iter_child_nodes(node):
            yield from _calls(child, functions)
