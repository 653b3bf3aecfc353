"""What can be learnt from a module's source without running it."""

import ast
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.file_maps import MAX_FILES
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.core import Refusal

SOURCE_FILE = "implementation.py"
# A package keeps its checks, and so their answers, under these names.
_NEVER_HELPERS = {"g6_checks", "package", "reference", "test_examples"}
_LONGEST_QUOTE = 120


class _Import(NamedTuple):
    line: int
    written: str
    candidates: list[str]
    """The files that it would run, if they are the module's own."""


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


def gather(read: Callable[[str], str | None], declared: Sequence[str]) -> dict[str, str]:
    """The main file, and the files beside it that its imports reach."""
    files: dict[str, str] = {}
    pending, tried = [SOURCE_FILE], set()
    while pending and len(files) <= MAX_FILES:
        name = pending.pop()
        text = None if name in tried else read(name)
        tried.add(name)
        if text is not None:
            files[name] = text
        if text is not None and not syntax_problem(text.encode(errors="replace")):
            pending += [each for found in _imports(name, text, declared) for each in found.candidates]
    return files


def check_syntax(files: Mapping[str, str]) -> CheckResult:
    for name, source in files.items():
        if problem := syntax_problem(source.encode()):
            version = f"{sys.version_info.major}.{sys.version_info.minor}"
            message = f"{name} is not valid in Python {version}, which G6 runs on: {problem}."
            return CheckResult("syntax", False, message, codes.INVALID_CODE)
    return CheckResult("syntax", True, "It compiles.")


def check_imports(files: Mapping[str, str], declared: Sequence[str]) -> CheckResult:
    """Guarded imports count too: with the package installed, the user would run code that wasn't checked."""
    for name, source in files.items():
        for found in _imports(name, source, declared):
            if files.keys().isdisjoint(found.candidates):
                place = f"Line {found.line}" + ("" if name == SOURCE_FILE else f" of {name}")
                if found.written in _NEVER_HELPERS:
                    cause = "a name that a package keeps for its checks, so the code can't use it"
                else:
                    cause = "which is not in the standard library, declared, or among the module's own files"
                message = f"{place} imports `{found.written}`, {cause}."
                return CheckResult("imports", False, message, codes.UNDECLARED_IMPORT)
    return CheckResult("imports", True, "Its imports are allowed.")


def _imports(name: str, source: str, declared: Sequence[str]) -> Iterator[_Import]:
    """Those that are neither of the standard library nor declared."""
    for node in ast.walk(parse(source.encode(errors="replace").decode())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        for alias in node.names:
            path = [*(module.split(".") if module else []), *alias.name.split(".")]
            if not level and (path[0] in sys.stdlib_module_names or path[0] in declared):
                continue
            written = "." * level + path[0]
            path = (name.split("/")[:-level] if level else []) + [part for part in path if part != "*"]
            stems = ["/".join(path[:end]) for end in range(1, len(path) + 1) if path[0] not in _NEVER_HELPERS]
            yield _Import(
                node.lineno, written, [stem + end for stem in stems for end in (".py", "/__init__.py")]
            )


def libraries_in(files: Mapping[str, str], declared: Sequence[str]) -> list[str]:
    """The declared packages, and those of their submodules that `files` import by name."""
    named = [
        getattr(node, "module", None) or alias.name
        for source in files.values()
        for node in ast.walk(parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for alias in node.names
    ]
    return [name for name in dict.fromkeys([*declared, *named]) if name.partition(".")[0] in declared]


def require_compilable(oracle: Oracle) -> None:
    runs = [example.run for example in oracle.examples]
    for run in dict.fromkeys(runs):
        if run is not None and (problem := syntax_problem(run)):
            index = runs.index(run)
            raise Refusal(codes.BAD_EXAMPLE, f"In example {index}, `run` is not valid: {problem}.")
    if oracle.growth and (problem := syntax_problem(oracle.growth.run)):
        raise Refusal(codes.BAD_EXAMPLE, f"In `growth`, `run` is not valid: {problem}.")
    for rule in oracle.properties:
        expressions = {"holds": "True" if rule.holds is None else rule.holds, "assume": rule.assume}
        expressions |= {f"given.{name}": strategy for name, strategy in rule.given.items()}
        problems = {field: syntax_problem(text.strip(), "eval") for field, text in expressions.items()}
        for field, problem in (
            problems | {"setup": syntax_problem(rule.setup), "run": syntax_problem(rule.run)}
        ).items():
            if problem:
                raise Refusal(
                    codes.BAD_PROPERTY, f"In property `{rule.name}`, `{field}` is not valid: {problem}."
                )
    if not (compiles := check_syntax(oracle.reference)).passed:
        raise Refusal(codes.BAD_REFERENCE, f"The reference's {compiles.message}")


def signatures(source: str) -> str:
    """The public functions and classes, with `...` for their bodies."""

    def stubs(body: list[ast.stmt]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and (
                node.name[0] != "_" or node.name[-2:] == "__"
            ):
                members = stubs(node.body) if isinstance(node, ast.ClassDef) else []
                node.body = members or [ast.Expr(ast.Constant(...))]
                kept.append(node)
        return kept

    return ast.unparse(ast.Module(stubs(parse(source).body), []))
