"""A call is followed through a project's syntax trees. None of its code is run."""

import ast
import json
import operator
from collections.abc import Iterator
from importlib.util import resolve_name

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are

OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


class Project:
    def __init__(self, inputs: Inputs) -> None:
        self.sources = inputs.texts(suffix=".py")

    def statements(self, path: str) -> list[ast.stmt]:
        return ast.parse(self.sources[path]).body

    def path_of(self, module: str) -> str:
        stem = module.replace(".", "/")
        return f"{stem}.py" if f"{stem}.py" in self.sources else f"{stem}/__init__.py"

    def find(self, path: str, dotted: str) -> tuple[str, ast.stmt]:
        """The file and the statement that define what the file at `path` calls `dotted`."""
        name, _, attribute = dotted.partition(".")
        for node in reversed(self.statements(path)):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return path, node
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
                return path, node
            if isinstance(node, ast.ImportFrom) and (node.names[0].asname or node.names[0].name) == name:
                package = path.rpartition("/")[0].replace("/", ".")
                module = resolve_name("." * node.level + (node.module or ""), package)
                if attribute:
                    return self.find(self.path_of(f"{module}.{node.names[0].name}"), attribute)
                return self.find(self.path_of(module), node.names[0].name)
        raise LookupError(f"{path} does not define {name}")

    def registered(self, system: str) -> Iterator[tuple[str, ast.stmt]]:
        decorator = f'@register("{system}")'
        for path, source in self.sources.items():
            if decorator in (lines := source.splitlines()):
                line = lines.index(decorator) + 2
                yield from ((path, node) for node in self.statements(path) if node.lineno == line)

    def evaluate(self, path: str, node: ast.expr | None, value: int) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.BinOp(left, sign, right):
                operands = self.evaluate(path, left, value), self.evaluate(path, right, value)
                return int(OPERATORS[type(sign)](*operands))
            case ast.Attribute():
                home, setting = self.find(path, ast.unparse(node))
                return self.evaluate(home, setting.value if isinstance(setting, ast.Assign) else None, value)
            case ast.Name("value"):
                return value
        raise LookupError(f"{path} has an expression that can't be followed")

    def trace(self, path: str, function: ast.stmt, value: int, rules: Rules) -> Iterator[str]:
        """The answer's lines, from this call on."""
        if not isinstance(function, ast.FunctionDef):
            raise LookupError(f"line {function.lineno} of {path} is not a function")
        yield rules["line"].format(path=path, function=function.name, line=function.lineno, argument=value)
        for statement in function.body:
            if isinstance(statement, ast.If) and self.evaluate(path, statement.test, value):
                statement = statement.body[0]
            match statement:
                case ast.Assign(value=update):
                    value = self.evaluate(path, update, value)
                case ast.Return(ast.Call(callee)):
                    yield from self.trace(*self.find(path, ast.unparse(callee)), value, rules)
                    return
        yield rules["result"].format(value=value)


def read_config(inputs: Inputs, name: str) -> dict[str, str]:
    config = json.loads(inputs.files[f"configs/{name}"])
    inherited = read_config(inputs, config["extends"]) if "extends" in config else {}
    return {**inherited, **config}


def expect(inputs: Inputs, rules: Rules) -> Expected:
    config, project = read_config(inputs, rules["config"]), Project(inputs)
    [(path, function)] = project.registered(config["system"])
    lines = list(project.trace(path, function, int(config["input"]), rules))
    return Expected(outputs={rules["answer"]: lines_are(lines)})
