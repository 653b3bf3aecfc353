"""Code that depends on a function's or class's own `__name__`, which a rename changes."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.fixtures import is_fixture
from g6.code.meta_programming.semantics.inference.calls import TRANSPARENT_DECORATORS
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    Instance,
    Outside,
    Value,
)
from g6.code.meta_programming.semantics.search.strings import loose_strings
from g6.code.meta_programming.semantics.search.uses import Use, doubted_strings, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.doctests import Doctest
from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    last_name,
    string_value,
    whole_word,
)
from g6.code.meta_programming.workspace.snapshot import Snapshot

_REGISTERING = frozenset({"command", "group", "task", "shared_task", "hookimpl", "hookspec", "tool"})
# These take a path or a sender, and name the function by `__name__` only for lookups by string.
_ROUTING = frozenset({"route", "get", "post", "put", "patch", "delete", "websocket"})
_CALL_DEPTH = 3
_CONTEXT = 8
_NEARBY = 200


def collected_by_name(module: Module, node: FunctionNode | ast.ClassDef) -> str | None:
    """The start of the name, if a test runner finds this definition by it."""
    if not is_test_file(module.path) or is_fixture(node) or module.function_around(node):
        return None
    prefix = "Test" if isinstance(node, ast.ClassDef) and not node.bases else "test"
    return prefix if node.name.startswith(prefix) else None


def is_pytest_hook(module: Module, node: FunctionNode) -> bool:
    set_up = re.fullmatch(
        r"(setup|teardown)_(module|function|class|method)|(setUp|tearDown)Module", node.name
    )
    return node.name.startswith("pytest_") or (set_up is not None and is_test_file(module.path))


def registration_warnings(
    inference: Inference, module: Module, node: FunctionNode | ast.ClassDef
) -> Iterator[Use]:
    for decorator in node.decorator_list:
        if last_name(decorator) in TRANSPARENT_DECORATORS or is_fixture(node) or _is_given_a_name(decorator):
            continue
        callee = decorator.func if isinstance(decorator, ast.Call) else decorator
        if any(_registers(inference, value, callee) for value in inference.infer(module, callee)):
            doubt = f"This decorator may register `{node.name}` under its own name, which would change too."
            yield warning(module, decorator, doubt, "registration")


def passing_warnings(inference: Inference, uses: list[Use]) -> Iterator[Use]:
    """Calls such as `register(function)` that keep their argument under its `__name__`."""
    for use in uses:
        if use.doubt or not isinstance(use.node, ast.Name | ast.Attribute):
            continue
        match use.module.parent(use.node):
            case ast.Call(func=callee, args=[only], keywords=[]) as call if only is use.node:
                callees = inference.infer(use.module, callee)
                if any(isinstance(value, Function) and _keys_by_name(inference, value) for value in callees):
                    doubt = "This call may register its argument under its own name, which would change too."
                    yield warning(use.module, call, doubt, "registration")


def _is_given_a_name(decorator: ast.expr) -> bool:
    if not isinstance(decorator, ast.Call):
        return False
    if any(keyword.arg in ("name", "endpoint", "specname") for keyword in decorator.keywords):
        return True
    return bool(decorator.args) and string_value(decorator.args[0]) is not None


def _registers(inference: Inference, value: Value, callee: ast.expr) -> bool:
    match value:
        case Function():
            return _keys_by_name(inference, value)
        case ClassObject() | Instance():
            methods = inference.classes.attribute(value, "__call__") | inference.classes.attribute(
                value, "__init__"
            )
            return any(
                isinstance(method, Function) and _keys_by_name(inference, method) for method in methods
            )
        case Outside(dotted):
            return not is_standard(dotted) and last_name(callee) in _REGISTERING
    is_harmless = last_name(callee) in {"register", "connect", "errorhandler"} | _ROUTING
    return isinstance(callee, ast.Attribute) and not is_harmless


def _keys_by_name(inference: Inference, function: Function, depth: int = _CALL_DEPTH) -> bool:
    """Whether a function reads some `__name__` for more than a message, itself or through its calls."""
    module = function.module
    for node in ast.walk(function.node):
        if isinstance(node, ast.Attribute) and node.attr == "__name__" and isinstance(node.ctx, ast.Load):
            if isinstance(node.value, ast.Name) and not _is_only_shown(module, node):
                return True
        elif depth and isinstance(node, ast.Call) and (node.args or node.keywords):
            callees = [value for value in inference.infer(module, node.func) if isinstance(value, Function)]
            is_near = (
                callee for callee in callees if callee.module is module and callee.node is not function.node
            )
            if any(_keys_by_name(inference, callee, depth - 1) for callee in is_near):
                return True
    return False


def _is_only_shown(module: Module, name: ast.Attribute) -> bool:
    for _, parent in module.ancestry(name):
        match parent:
            case ast.JoinedStr() | ast.BinOp(op=ast.Mod()) | ast.Raise():
                return True
            case ast.Call() if last_name(parent) in ("format", "print", "warn", "debug", "info", "warning"):
                return True
            case ast.Assign(targets=[ast.Attribute(attr="__name__" | "__qualname__")]):
                return True
    return False


def is_named_at_run_time(inference: Inference, cls: Class) -> bool:
    """Whether the class's ancestors are likely to show its name or look it up."""
    ancestry = inference.classes.ancestry(cls)
    if inference.classes.has_fields(cls) or ancestry.unresolved:
        return True
    if any(not dotted.startswith(("builtins.object", "abc.", "typing.")) for dotted in ancestry.outside):
        return True
    return any("__name__" in owner.module.source.segment(owner.node) for owner in ancestry.lineage)


def class_name_uses(inference: Inference, cls: Class) -> Iterator[Use]:
    """Strings that may look the class up by name, and visitor methods that are named after it."""
    project, name = inference.project, cls.name
    is_named = is_named_at_run_time(inference, cls)
    for module in project.code_spelling(name):
        if is_named or re.search(r"\.__(qual)?name__", module.source.text):
            for string in loose_strings(module, name, keys=True):
                yield from doubted_strings(module, string, name, "This may be the class's `__name__`.")
    forms = {name, name.lower(), re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()}
    method = re.compile(rf"def (_?[a-z]+_?)(?:{'|'.join(map(re.escape, forms))})\(".encode())
    for module in project.modules(project.paths_where(method.search)):
        for match in method.finditer(module.source.text.encode()):
            if _dispatches_on_class_name(inference, match[1]):
                written = match[0].decode()[len("def ") : -1]
                doubt = f"`{written}` may be found by the name of the class."
                nodes = [
                    node for node in module.nodes_spelling(written) if getattr(node, "name", "") == written
                ]
                yield from (warning(module, node, doubt) for node in nodes)
                break


def _dispatches_on_class_name(inference: Inference, prefix: bytes) -> bool:
    built = re.compile(rb"""["']%s(?:["']|%%s["']|\{[^}]*\}["'])""" % prefix)

    def is_near_a_class_name(data: bytes) -> bool:
        starts = (match.start() for match in built.finditer(data))
        return any(b"__name__" in data[max(start - _NEARBY, 0) : start + _NEARBY] for start in starts)

    return bool(inference.project.paths_where(is_near_a_class_name))


def expectation_uses(
    project: Snapshot, module: Module, name: str, near: list[Use] | None = None
) -> Iterator[Use]:
    """Strings in tests that may expect the name in a `repr` or a message.

    With `near`, only those in a test that also uses the symbol count.
    """
    if not is_test_file(module.path):
        return
    tests = {module.function_around(use.node) for use in near or () if use.module is module and use.node}
    word = whole_word(name)
    for string, value in module.strings_spelling(name):
        is_near = near is None or module.function_around(string) in tests
        if (
            is_near
            and word.search(value)
            and _is_expected(module, string)
            and not _is_written_out(project, value, name)
        ):
            doubt = "A test may expect this text from the symbol's own name, as in a `repr` or a message."
            yield from doubted_strings(module, string, name, doubt)


def _is_written_out(project: Snapshot, expected: str, name: str) -> bool:
    """Whether the program has this text as a literal, so that it does not come from the name."""
    before, _, after = expected.partition(name)
    pieces = {name + after[:_CONTEXT], before[-_CONTEXT:] + name}
    pieces = {piece for piece in pieces if len(piece) > len(name) + 1}
    is_repr = not before and after.startswith("(")
    sources = (module for module in project.code_spelling(name) if not is_test_file(module.path))
    return expected.count(name) == 1 and any(
        any(piece in literal for piece in pieces) or (is_repr and literal.startswith(f"{name}("))
        for module in sources
        for _, literal in module.strings_spelling(name)
    )


def _is_expected(module: Module, text: ast.AST) -> bool:
    for child, parent in module.ancestry(text):
        match parent:
            case ast.Assert(test=test):
                return child is test
            case ast.keyword(arg="match"):
                return True
            case ast.Call() if re.match(r"assert|raises|warns|match$|parametrize|fnmatch", last_name(parent)):
                return True
            case ast.Assign(targets=[target]) if "expect" in last_name(target).lower():
                return True
            case ast.Assign(targets=[ast.Name() as target]) if isinstance(text, ast.Constant):
                found = module.scopes.occurrence_of(target)
                uses = found.binding.occurrences if found and found.binding else []
                return any(_is_expected(module, use.node) for use in uses if use.role == "load")
            case ast.Call() if last_name(parent) not in ("format", "escape", "compile", "dedent", "param"):
                return False
    return False


def doctest_output_uses(module: Module, name: str) -> Iterator[Use]:
    """The name in what a doctest expects to be printed."""
    text = module.host.source.text
    for start, end in module.expected_output if isinstance(module, Doctest) else ():
        for match in whole_word(name).finditer(text, start, end):
            doubt = "A doctest expects this output, which may come from the symbol's own name."
            yield Use(module, Span(*match.span()), "string").doubted(doubt)
