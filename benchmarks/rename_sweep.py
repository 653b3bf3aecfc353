"""Renames a seeded sample of the standard library's bindings, and judges each edit apart from G6.

Four in five get a fresh name; the rest get a nearby or builtin name, to provoke clashes.
"""

import argparse
import ast
import builtins
import functools
import random
import re
import symtable
import sys
import sysconfig
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.syntax.scopes import Binding, analyze_scopes
from g6.code.meta_programming.syntax.source import compile_tree, parse_source
from g6.code.meta_programming.syntax.source_file import read_source_file
from g6.core import Refusal

FRESH = "renamed_by_sweep"
FAULTS = ("wrong edit", "G6_E_SYNTAX_EDIT_UNCHECKED", "G6_E_OP_CRASHED")


def sampled_renames(path: Path, lines_per_module: int) -> Iterator[dict[str, Any]]:
    """Fewer from long modules, since each rename checks the whole module."""
    try:
        source = parse_source(read_source_file(path).text)
        compile_tree(source.tree)
    except Refusal:
        return  # The library's tests include files that are invalid on purpose.
    chance = random.Random(path.name)
    bindings = [binding for scope in analyze_scopes(source).scopes for binding in scope.bindings.values()]
    count = min(len(bindings), max(2, lines_per_module // len(source.line_starts)))
    for binding in chance.sample(bindings, count):
        first = binding.definitions[0]
        line, column = source.position(first.span.start)
        new = FRESH if chance.random() < 0.8 else provoking_name(binding, chance)
        yield {"source": source.text, "old": first.spelled, "new": new, "line": line, "column": column}


def provoking_name(binding: Binding, chance: random.Random) -> str:
    scopes = [binding.scope, *binding.scope.children, binding.scope.parent or binding.scope]
    names = {found.spelled for scope in scopes for found in scope.occurrences} | {"len", "id"}
    return chance.choice(sorted(names - {binding.definitions[0].spelled}))


def is_right(args: dict[str, Any], reply: dict[str, Any]) -> bool:
    before, after = args["source"], reply["edited"]
    same_symbols = symbols(before, args) == symbols(after, args)
    if not same_symbols and sys.version_info >= (3, 12):
        same_symbols = symbols(with_generators(before), args) == symbols(with_generators(after), args)
    return same_symbols and only_reported_spans_changed(args["source"], reply)


def with_generators(text: str) -> str:
    """From Python 3.12 a comprehension's symbols join its function's; a generator keeps its own."""

    class ToGenerators(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            if isinstance(node, ast.DictComp):
                return ast.GeneratorExp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
            if isinstance(node, ast.ListComp | ast.SetComp):
                return ast.GeneratorExp(node.elt, node.generators)
            return node

    return ast.unparse(ToGenerators().visit(ast.parse(text)))


def only_reported_spans_changed(text: str, reply: dict[str, Any]) -> bool:
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    for change in reversed(reply["changes"]):
        start = starts[change["line"] - 1] + change["column"]
        if not text.startswith(change["before"], start):
            return False
        text = text[:start] + change["after"] + text[start + len(change["before"]) :]
    return bool(text == reply["edited"])


@functools.lru_cache(maxsize=2)
def symbol_table(text: str) -> symtable.SymbolTable:
    return symtable.symtable(text, "swept", "exec")


def symbols(text: str, args: dict[str, Any]) -> list[set[tuple[bool, ...]]]:
    """How Python's own symbol table classes the two names in each scope, whichever is which."""
    names = (args["old"], args["new"])
    found = []
    pending = [symbol_table(text)]
    while pending:
        table = pending.pop()
        pending += table.get_children()
        named = [table.lookup(name) for name in table.get_identifiers() if is_one_of(name, names)]
        kinds = {(s.is_parameter(), s.is_local(), s.is_free(), s.is_global()) for s in named}
        # `x = x` reads a global in a class, and a builtin in a module, so one symbol rightly becomes two.
        reads_outward = table.get_type() == "class" or (
            table.get_type() == "module" and hasattr(builtins, args["old"])
        )
        if reads_outward and any(symbol.is_local() for symbol in named):
            kinds = set()
        found.append(kinds)
    return found


def is_one_of(name: str, names: tuple[str, ...]) -> bool:
    return any(name == other or (other.startswith("__") and name.endswith(other)) for other in names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=4000, help="renames times lines, for each module")
    parser.add_argument("--every", type=int, default=1, help="take every Nth module")
    parser.add_argument("--verbose", action="store_true", help="print each refusal of a fresh name")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    library = Path(sysconfig.get_path("stdlib"))
    paths = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
    block = MetaProgrammingBlock()
    outcomes: Counter[str] = Counter()
    for path in paths[:: options.every]:
        for args in sampled_renames(path, options.lines):
            result = block.invoke("rename", args)
            if result.ok:
                outcome = "edited" if is_right(args, result.to_dict()) else "wrong edit"
            else:
                outcome = f"refused: {result.fields['reason']}" if "reason" in result.fields else result.code
            outcomes[outcome] += 1
            if outcome in FAULTS or (options.verbose and not result.ok and args["new"] == FRESH):
                place = f"{path.relative_to(library)}:{args['line']}"
                print(outcome, place, args["old"], args["new"], result.card.message, flush=True)
        if options.verbose:
            print(dict(outcomes), file=sys.stderr)
    print(f"Python {sys.version.split()[0]}: {outcomes.total()} bindings")
    for outcome in dict.fromkeys([*sorted(outcomes, key=outcomes.__getitem__, reverse=True), *FAULTS]):
        print(f"{outcomes[outcome]:7}  {outcome}")
    return any(outcomes[fault] for fault in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
