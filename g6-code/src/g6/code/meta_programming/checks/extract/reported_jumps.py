"""Turns a function that reports its jumps back into one that makes them, so that it can be inlined."""

import ast
import copy

from g6.code.meta_programming.checks.extract.inlining import Claim, Function, Mismatch, first_line_of


def with_jumps_made(after: ast.Module, claim: Claim) -> ast.Module:
    """A copy of the tree. Raises `Mismatch` unless the call makes each jump that the function reports."""
    tree = copy.deepcopy(after)
    functions = (node for node in ast.walk(tree) if isinstance(node, Function) and node.name == claim.name)
    function = next(node for node in functions if first_line_of(node) == claim.function_line)
    block, index, (kind, value, *carried) = _call_in(tree, claim.name)
    reports = _Reports(carried)
    reports.generic_visit(function)
    made, rest = set(), block[index + 1 :]
    while (
        rest and isinstance(branch := rest[0], ast.If) and ast.unparse(branch.test).startswith(f"{kind} == ")
    ):
        word = ast.unparse(branch.test).removeprefix(f"{kind} == ").strip("'")
        wanted = f"return {value}" if word == "return" and reports.gives_value else word
        if [ast.unparse(each) for each in branch.body] != [wanted] or branch.orelse:
            raise Mismatch(f"the call does not make the `{word}` that is reported")
        made.add(word)
        rest.pop(0)
    if made != reports.words:
        raise Mismatch("the call makes other jumps than the function reports")
    others = []
    if reports.others:
        if (
            not rest
            or ast.unparse(rest.pop(0)).replace("(", "").replace(")", "")
            != f"{', '.join(reports.others)} = {value}"
        ):
            raise Mismatch("the call does not assign the names that the function returns")
        others = reports.others
    call = block[index].value  # type: ignore[attr-defined]
    names = ast.Tuple([ast.Name(name) for name in (*carried, *others)])
    function.body += [ast.Return(names)] if names.elts else []
    block[index:] = [ast.Assign([names], call) if names.elts else ast.Expr(call), *rest]
    return tree


def _call_in(tree: ast.Module, name: str) -> tuple[list[ast.stmt], int, list[str]]:
    for node in ast.walk(tree):
        for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody")):
            for index, statement in enumerate(block) if isinstance(block, list) else ():
                match statement:
                    case (
                        ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Call() as call)
                        | ast.Assign(
                            targets=[ast.Tuple(elts=targets)], value=ast.Await(value=ast.Call() as call)
                        )
                    ) if ast.unparse(call.func).rpartition(".")[2] == name:
                        assert isinstance(block, list)
                        return block, index, [ast.unparse(each) for each in targets]
    raise Mismatch("the lines did not become a call")


class _Reports(ast.NodeTransformer):
    def __init__(self, carried: list[str]) -> None:
        self.carried = carried
        self.words: set[str] = set()
        self.others: list[str] = []
        self.gives_value = False

    def visit(self, node: ast.AST) -> ast.AST | None:
        if isinstance(node, Function | ast.ClassDef | ast.expr):
            return node
        return self._made(node) if isinstance(node, ast.Return) else self.generic_visit(node)

    def _made(self, report: ast.Return) -> ast.stmt | None:
        match report.value:
            case ast.Tuple(elts=[ast.Constant(value=word), value, *rest]) if (
                list(map(ast.unparse, rest)) == self.carried
            ):
                if word is None:
                    self.others = [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]
                    return None
                self.words.add(str(word))
                if word == "return":
                    self.gives_value |= ast.unparse(value) != "None"
                    return ast.Return(None if ast.unparse(value) == "None" else value)
                return ast.Break() if word == "break" else ast.Continue()
        raise Mismatch(f"the `return` on line {report.lineno} reports no jump")
