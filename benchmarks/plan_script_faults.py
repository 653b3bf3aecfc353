"""Plants one fault at a time in scripts that work, and counts those that the check refuses at the right line.

The faults are drawn in turn from each kind, so that no easy kind outweighs the rest.
"""

import argparse
import ast
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from plan_scripts import JOBS
from plan_world import SERVERS, World

from g6.core import Call, Policy, get_registry
from g6.navigator import check_script, contract_for

MODULES = {{"time": "time_"}.get(server, server): server for server in SERVERS}
METHODS = {name for kind in (str, list, dict, set) for name in dir(kind)}


@dataclass(frozen=True)
class Fault:
    kind: str
    script: str
    lines: range
    """Where an issue must be to count."""
    max_effect: Any = None


class Planter:
    def __init__(self, script: str, chance: random.Random) -> None:
        self.script, self.chance = script, chance
        self.nodes = list(ast.walk(ast.parse(script)))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.whole = range(1, script.count("\n") + 2)
        self.reply_names: set[str] = set()
        for node in sorted(self.nodes, key=lambda node: getattr(node, "lineno", 0)):
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.For(ast.Name(name), value):
                    if self.is_from_reply(value):
                        self.reply_names.add(name)

    def faults(self) -> Iterator[Fault]:
        variables = {
            node.id for node in self.nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store
        }
        for node in self.nodes:
            match node:
                case ast.Call() if is_op_call(node):
                    yield from self.in_call(node)
                case ast.Subscript(value, ast.Constant(str(key)), ast.Load()) if self.is_from_reply(value):
                    holder = self.text(value)
                    yield self.swap("misspelt key of a reply", node, f"{holder}[{self.typo(key)!r}]")
                    yield self.swap("key of a reply as an attribute", node, f"{holder}.{key}")
                    if is_op_call(value) and self.is_used_as_text(node):
                        yield self.swap("whole reply in place of its text", node, holder)
                case ast.Name(name, ast.Load()) if name in variables and self.is_placed(node):
                    yield self.swap("misspelt variable", node, self.typo(name))
                case ast.Call(ast.Attribute(value, name) as callee) if name in METHODS and self.is_placed(
                    node
                ):
                    yield self.swap("misspelt method", callee, f"({self.text(value)}).{self.typo(name)}")
                case ast.Import([ast.alias(name, None)]):
                    yield self.swap("missing import", node, "", lines=self.whole)
                    if name in MODULES:
                        yield self.swap("unknown component", node, f"import {self.typo(name)} as {name}")
                case ast.For(target, source):
                    yield self.swap(
                        "syntax error", target, f"{self.text(target)} of", lines=self.lines(source)
                    )

    def in_call(self, call: ast.Call) -> Iterator[Fault]:
        module, op = ast.unparse(call.func).split(".")
        contract = contract_for(MODULES[module], op)
        assert contract is not None
        given = [self.text(keyword) for keyword in call.keywords]

        def with_arguments(kind: str, arguments: list[str]) -> Fault:
            return self.swap(kind, call, f"{module}.{op}({', '.join(arguments)})")

        yield self.swap("unknown op", call.func, f"{module}.{self.typo(op)}")
        yield self.swap("op reached through getattr", call.func, f"getattr({module}, {op!r})")
        yield self.swap("op awaited", call, f"(await {self.text(call)})")
        if contract.effect != "read":
            yield Fault("effect over budget", self.script, self.lines(call), "read")
        if not all(keyword.arg for keyword in call.keywords):
            return  # With `**`, a change to one argument need not be a fault.
        if call.keywords:
            yield with_arguments("argument by position", [self.text(call.keywords[0].value), *given[1:]])
        for index, keyword in enumerate(call.keywords):
            name, value, others = str(keyword.arg), keyword.value, given[:index] + given[index + 1 :]
            schema = contract.schema["properties"].get(name, {})
            yield with_arguments("misspelt keyword", [*others, f"{self.typo(name)}={self.text(value)}"])
            if name in contract.schema.get("required", ()):
                yield with_arguments("missing argument", others)
            takes_text = schema.get("type") == "string" or "anyOf" in schema
            yield self.swap("literal of the wrong type", value, "7" if takes_text else "'7'")
            computed = f"len({self.text(value)})" if takes_text else f"str({self.text(value)})"
            yield self.swap("computed value of the wrong type", value, computed)
            if "enum" in schema:
                yield self.swap("value that is not allowed", value, repr(self.typo(schema["enum"][0])))
        for node in chain.from_iterable(ast.walk(keyword.value) for keyword in call.keywords):
            for key in node.keys if isinstance(node, ast.Dict) else ():
                if isinstance(key, ast.Constant):
                    yield self.swap("misspelt key in an argument", key, repr(self.typo(str(key.value))))

    def is_from_reply(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Subscript):
            node = node.value
        return is_op_call(node) or (isinstance(node, ast.Name) and node.id in self.reply_names)

    def is_used_as_text(self, node: ast.expr) -> bool:
        """Whether dropping the key is sure to break the script; printing a whole reply would not."""
        match self.parents[node]:
            case ast.Attribute() | ast.Call(ast.Attribute(ast.Name("json" | "re"))):
                return True
        return False

    def is_placed(self, node: ast.AST) -> bool:
        """Python 3.11 can give a node inside an f-string the wrong position, and forbids its quotes there."""
        return node not in self.parents or (
            not isinstance(node, ast.JoinedStr) and self.is_placed(self.parents[node])
        )

    def typo(self, word: str) -> str:
        """One slip of the keys, or the wrong convention, that gives no name in use."""
        while True:
            at = self.chance.randrange(1, max(len(word), 2))
            slips = [
                word[:at] + word[at + 1 :],
                word[:at] + word[at - 1 :],
                word[: at - 1] + word[at : at + 1] + word[at - 1] + word[at + 1 :],
                word + "s",
                word.title().replace("_", "") if "_" in word else word.capitalize(),
            ]
            slip = self.chance.choice(slips)
            words = {getattr(node, "id", None) for node in self.nodes} | METHODS | set(MODULES)
            ops = chain.from_iterable(get_registry().component(server).known_ops for server in SERVERS)
            if slip != word and slip.isidentifier() and slip not in words and slip not in ops:
                return slip

    def text(self, node: Any) -> str:
        return ast.get_source_segment(self.script, node) or ""

    def lines(self, node: Any) -> range:
        """Those of the statement around the node, without a compound statement's body."""
        statement = node
        while not isinstance(statement, ast.stmt):
            statement = self.parents[statement]
        body = getattr(statement, "body", None)
        return range(
            statement.lineno, max(body[0].lineno, statement.lineno + 1) if body else node.end_lineno + 1
        )

    def swap(self, kind: str, node: Any, text: str, lines: range | None = None) -> Fault:
        if not self.is_placed(node):
            return Fault(kind, self.script, range(0))
        source = self.script.encode().splitlines(keepends=True)
        before = b"".join(source[: node.lineno - 1]) + source[node.lineno - 1][: node.col_offset]
        after = source[node.end_lineno - 1][node.end_col_offset :] + b"".join(source[node.end_lineno :])
        return Fault(kind, before.decode() + text + after.decode(), lines or self.lines(node))


def is_op_call(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name(module))):
            return module in MODULES
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the servers and the project go")
    parser.add_argument("--scripts", type=Path, nargs="+", default=JOBS)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    options = parser.parse_args()
    world, chance = World(options.folder), random.Random(options.seed)
    world.enter()
    call = Call(Policy.mcp())

    by_kind: dict[str, list[Fault]] = defaultdict(list)
    passed = 0
    for path in options.scripts:
        report = check_script(script := world.script(path), call=call)
        passed += report.valid
        for issue in report.issues:
            print(f"REFUSED {path.name}:{issue.line}: {issue.message}")
        for fault in Planter(script, chance).faults() if report.valid else ():
            by_kind[fault.kind] += [fault] if fault.lines else []
    for faults in by_kind.values():
        chance.shuffle(faults)

    made, caught = Counter[str](), Counter[str]()
    for fault in islice(filter(None, chain.from_iterable(zip_longest(*by_kind.values()))), options.faults):
        issues = check_script(fault.script, max_effect=fault.max_effect, call=call).issues
        is_caught = any(issue.line in fault.lines for issue in issues)
        made[fault.kind] += 1
        caught[fault.kind] += is_caught
        if options.verbose and not is_caught:
            print(f"MISSED {fault.kind}: {fault.script.splitlines()[fault.lines[0] - 1].strip()} {issues}")
    for kind in sorted(made):
        print(f"{kind:36} {caught[kind]:4} of {made[kind]}")
    print(f"caught {caught.total()} of {made.total()} faults, of {len(made)} kinds")
    print(f"{passed} of {len(options.scripts)} good scripts passed")
    sys.exit(passed < len(options.scripts))


if __name__ == "__main__":
    main()
