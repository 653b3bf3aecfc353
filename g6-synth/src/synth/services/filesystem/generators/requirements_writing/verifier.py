"""A script's imports are followed through a project, to find the packages that it needs."""

import ast
import csv
from collections.abc import Iterator
from importlib.util import resolve_name

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def imported_by(node: ast.AST, package: str, rules: Rules) -> Iterator[str]:
    """The dotted names that are imported under `node`. One may end in a function's name."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield module
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif rules["optional_counts"] or not isinstance(node, ast.Try):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child, package, rules)


def expect(inputs: Inputs, rules: Rules) -> Expected:
    sources = inputs.texts(suffix=".py")
    reached, outside = [rules["script"]], set()
    for path in reached:
        package = path.rpartition("/")[0].replace("/", ".")
        for module in imported_by(ast.parse(sources[path]), package, rules):
            local = f"{module.replace('.', '/')}.py"
            if local in sources and local not in reached:
                reached.append(local)
            top = module.partition(".")[0]
            if f"{top}.py" not in sources:
                outside.add(top)
    table = csv.DictReader(inputs.files[rules["table"]].decode().splitlines())
    needed = sorted(
        (row for row in table if row["module"] in outside), key=lambda row: row["package"].lower()
    )
    lines = [f"{row['package']}{rules['pin']}{row['version']}" for row in needed]
    return Expected(outputs={rules["answer"]: lines_are(lines, slice(0) if rules["sorted"] else slice(None))})
