"""What well-known names, and the module's own definitions, do that their callers' syntax doesn't show."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from g6.code.meta_programming.refactor.extract.selection import Function
from g6.code.meta_programming.syntax.control_flow.graph import Edge
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import Definition

_SWALLOWING = re.compile(r"suppress|raises|ignor|subtest|catch(?!_warnings)", re.IGNORECASE)
_NEVER_RETURN = frozenset({"exit", "_exit", "fail", "skipTest"})
_CLEAN_UP_WHEN_DROPPED = frozenset(
    {"NamedTemporaryFile", "TemporaryDirectory", "TemporaryFile", "fdopen", "open", "socket"}
)
_READ_THE_STACK = frozenset(
    {"_getframe", "breakpoint", "currentframe", "extract_stack", "format_stack", "print_stack", "set_trace"}
)
_STACK_WORDS = re.compile("|".join(["stack", *_READ_THE_STACK]))


@dataclass(frozen=True)
class Conventions:
    """Functions and classes are known by their last name alone."""

    uses_weak_references: bool
    classes: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    swallowers: set[str] = field(default_factory=set)
    finalisers: set[str] = field(default_factory=lambda: set(_CLEAN_UP_WHEN_DROPPED))
    stack_readers: set[str] = field(default_factory=set)
    locals_readers: set[str] = field(default_factory=lambda: {"breakpoint", "set_trace"})

    def swallowing(self, manager: ast.expr) -> Edge | None:
        """How control goes on after an error in `with manager:`; None if it never does."""
        name = spelled_name(manager)
        if name in self.swallowers or _SWALLOWING.search(name):
            return Edge.NORMAL
        return None if name == "open" and isinstance(manager, ast.Call) else Edge.DOUBTFUL

    def never_returns(self, value: ast.expr) -> bool:
        name = spelled_name(value)
        return isinstance(value, ast.Call) and name in _NEVER_RETURN and name not in self.functions

    def has_finaliser(self, value: ast.expr) -> bool:
        """Whether `value` makes an object whose end, when its last reference goes, can be noticed."""
        if not isinstance(value, ast.Call):
            return False
        name = spelled_name(value)
        return name in self.finalisers or (self.uses_weak_references and name in self.classes)

    def reads_stack(self, call: ast.Call) -> bool:
        return _frames_seen(call) > 1 or spelled_name(call) in self.stack_readers


def conventions_of(source: Source) -> Conventions:
    known = Conventions(uses_weak_references="weakref" in source.text)
    for owner, definition in _definitions(source.tree):
        if isinstance(definition, Function):
            _learn_function(known, definition, owner, source.segment(definition))
            continue
        known.classes.add(definition.name)
        for kind in (known.finalisers, known.swallowers):
            if any(spelled_name(base) in kind for base in definition.bases):
                kind.add(definition.name)
    return known


def _learn_function(known: Conventions, function: Function, owner: str, text: str) -> None:
    is_special = function.name.startswith("__") and function.name.endswith("__")
    called_as = owner if is_special else function.name
    known.functions.add(function.name)
    if function.name == "__del__":
        known.finalisers.add(owner)
    if "yield" in text and _cleans_up_when_closed(function):
        known.finalisers.add(called_as)
    if _swallows(function):
        known.swallowers.add(called_as)
    if "f_locals" in text:
        known.locals_readers.add(called_as)
    if _STACK_WORDS.search(text) and any(_frames_seen(node) > 2 for node in ast.walk(function)):
        known.stack_readers.add(called_as)


def spelled_name(node: ast.expr) -> str:
    """`open` for `io.open(path)`, `io.open` and `open`."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _definitions(tree: ast.Module) -> Iterator[tuple[str, Definition]]:
    """Each definition in source order, with the name of the one around it."""
    waiting: list[tuple[str, ast.AST]] = [("", tree)]
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, Definition):
            yield owner, node
            owner = node.name
        for block in ("finalbody", "orelse", "handlers", "cases", "body"):
            waiting += [(owner, child) for child in reversed(getattr(node, block, []))]


def _cleans_up_when_closed(function: Function) -> bool:
    """Dropping a generator that waits in a `try` or `with` runs that statement's clean-up."""
    guarded = (node for node in ast.walk(function) if isinstance(node, ast.Try | ast.With))
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for node in guarded for part in ast.walk(node))


def _swallows(function: Function) -> bool:
    if function.name in ("__exit__", "__aexit__"):
        values = (node.value for node in ast.walk(function) if isinstance(node, ast.Return) and node.value)
        return any(not isinstance(value, ast.Constant) or value.value for value in values)
    if any(spelled_name(decorator).endswith("contextmanager") for decorator in function.decorator_list):
        handlers = (node for node in ast.walk(function) if isinstance(node, ast.ExceptHandler))
        return any(not isinstance(handler.body[-1], ast.Raise) for handler in handlers)
    return False


def _frames_seen(node: ast.AST) -> float:
    """How many frames of the stack a call depends on, as `stacklevel` counts them."""
    if not isinstance(node, ast.Call):
        return 0
    name = spelled_name(node)
    if name in _READ_THE_STACK or (name == "stack" and not node.args):
        return math.inf
    levels = [keyword.value for keyword in node.keywords if keyword.arg == "stacklevel"]
    match levels + (node.args[2:3] if name == "warn" else []):
        case [ast.Constant(value=int(level))]:
            return level
        case []:
            return 0
    return math.inf
