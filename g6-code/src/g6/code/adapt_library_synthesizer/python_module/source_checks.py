"""What can be checked without running the module."""

import ast
import sys
import warnings
from collections.abc import Iterator, Sequence

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.backend import CheckResult
from g6.code.adapt_library_synthesizer.python_module.running import SOURCE_FILE

_LONGEST_QUOTE = 120


def parse(source: str) -> ast.Module:
    """From bytes, as an import would, so that a BOM or a coding line means the same."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source.encode(), SOURCE_FILE)


def syntax_problem(source: str | bytes, mode: str = "exec") -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            # Given a real file's name, Python would quote the line from whatever file has that name here.
            compile(source, "<source>", mode, dont_inherit=True)
    except SyntaxError as error:
        quoted = f": `{error.text.strip()[:_LONGEST_QUOTE]}`" if error.text and error.text.strip() else ""
        return f"{error.msg} (line {error.lineno}{quoted})" if error.lineno else error.msg
    except ValueError as error:
        return str(error)
    except (RecursionError, MemoryError):
        return "it is nested too deeply"
    return None


def check_syntax(source: str) -> CheckResult:
    if problem := syntax_problem(source.encode()):
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        message = f"{SOURCE_FILE} is not valid in Python {version}, which G6 runs on: {problem}."
        return CheckResult("syntax", False, message, codes.INVALID_CODE)
    return CheckResult("syntax", True, "It compiles.")


def check_imports(source: str, declared: Sequence[str]) -> CheckResult:
    """Guarded imports count too: with the package installed, the user would run code that wasn't checked."""
    for line, module in _imports(parse(source)):
        if module not in sys.stdlib_module_names and module not in declared:
            message = (
                f"Line {line} imports `{module}`, which is neither in the standard library nor declared."
            )
            return CheckResult("imports", False, message, codes.UNDECLARED_IMPORT)
    return CheckResult("imports", True, "Its imports are allowed.")


def _imports(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.partition(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.lineno, "." * node.level + (node.module or "").partition(".")[0]
