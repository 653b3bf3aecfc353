"""What the selected lines owe to the class around them: `self`, `super()` and private names."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract.conventions import spelled_name
from g6.code.meta_programming.refactor.extract.frames import FrameUses
from g6.code.meta_programming.refactor.extract.plan import Receiver
from g6.code.meta_programming.refactor.extract.refusals import refuse
from g6.code.meta_programming.refactor.extract.selection import Selection
from g6.code.meta_programming.syntax.control_flow.evaluation import builtin_name, evaluated_at_once
from g6.code.meta_programming.syntax.scopes import Binding, Scope, Scopes, mangle
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import Definition, identifiers_in

_AS_FUNCTION = "Leave out `as_method` to extract a module-level function."
_AS_METHOD = "Pass `as_method` to keep the lines in their class."
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


def receiver_for(selection: Selection, scopes: Scopes, first: Binding | None) -> Receiver:
    """The parameter on which a new method can be called."""
    host = selection.host
    *_, owner, _ = [None, *(node for node in selection.ancestors if isinstance(node, Definition))]
    decorators = {spelled_name(decorator) for decorator in host.decorator_list}
    if not isinstance(owner, ast.ClassDef):
        refuse("not_a_method", f"`{host.name}` is not a method of a class.", _AS_FUNCTION)
    members = scopes.scope_of(owner).bindings
    is_class = "classmethod" in decorators or host.name in _IMPLICIT_CLASS_METHODS
    # A decorator, or other code in the class body, may pass anything as the first argument.
    member = members.get(mangle(host.name, owner.name))
    is_handled = decorators or (member and any(found.role == "load" for found in member.occurrences))
    if (
        first is None
        or "staticmethod" in decorators
        or (is_handled and not is_class and first.name != "self")
    ):
        refuse("not_a_method", f"`{host.name}` has no `self` or `cls` to call a method on.", _AS_FUNCTION)
    if len(first.definitions) > 1:
        message = f"`{host.name}` rebinds `{first.name}`, on line {first.definitions[1].line}."
        refuse("not_a_method", message, _AS_FUNCTION)
    bases = {spelled_name(base.value if isinstance(base, ast.Subscript) else base) for base in owner.bases}
    if "Protocol" in bases or "__getattribute__" in members:
        cause = "is a protocol" if "Protocol" in bases else "defines `__getattribute__`"
        refuse("not_a_method", f"`{owner.name}` {cause}, so a new method would be noticed.", _AS_FUNCTION)
    for name in scopes.scope_of(host).globals:
        if any(
            name in scope.bindings for scope in scopes.scope_of(owner).outward() if scope.kind == "function"
        ):
            message = f"In a new method, `{name}` would not be the global that `{host.name}` declares."
            refuse("global_or_nonlocal", message, _AS_FUNCTION)
    return Receiver(first.name, is_class)


def spelled_out_supers(
    selection: Selection, host: Scope, frame: FrameUses, first: Binding | None
) -> dict[ast.Call, str]:
    calls = [call for call in frame.supers if selection.holds(call.lineno)]
    if not calls:
        return {}
    if first is None or host.class_name is None:
        message = f"`super()` on line {calls[0].lineno} has no class or no first parameter to work from."
        refuse("reads_frame", message, "Give it its two arguments.")
    return dict.fromkeys(calls, f"__class__, {first.name}")


def uses_class_cell(selection: Selection, scopes: Scopes) -> bool:
    """Whether the lines, or a function that they define, read the implicit `__class__`."""
    if scopes.scope_of(selection.host).class_name is None:
        return False
    if any(found.binding is None and selection.holds(found.line) for found in scopes.named("__class__")):
        return True
    calls = (node for node in _in_host_class(selection) if isinstance(node, ast.Call))
    return any(builtin_name(call.func, scopes) == "super" and not call.args for call in calls)


def private_names(selection: Selection, scopes: Scopes) -> dict[ast.Name | ast.Attribute, str]:
    """The names and attributes that the class mangles, with what they become."""
    class_name = scopes.scope_of(selection.host).class_name
    mangled: dict[ast.Name | ast.Attribute, str] = {}
    for node in _in_host_class(selection):
        if isinstance(node, ast.Name | ast.Attribute):
            name = spelled_name(node)
            if mangle(name, class_name) != name:
                mangled[node] = mangle(name, class_name)
        # Python leaves the keywords of calls and class patterns as they are.
        elif not isinstance(node, ast.Constant | ast.keyword | ast.MatchClass):
            for name in identifiers_in(node):
                if mangle(name, class_name) != name:
                    message = f"Line {vars(node)['lineno']} defines or imports the private name `{name}`."
                    refuse("private_name", message, _AS_METHOD)
    return mangled


def require_unlabelled(respelled: list[ast.expr], source: Source) -> None:
    """`f"{self.__x=}"` prints its own text, so that text may not change."""
    labelled = [field.expression for field in source.lexemes.fields if field.labelled]
    for node in respelled:
        if any(start <= source.span(node).start < end for start, end in labelled):
            message = f"The `{{...=}}` on line {node.lineno} prints text that must change outside the class."
            refuse("private_name", message, _AS_METHOD)


def _in_host_class(selection: Selection) -> Iterator[ast.AST]:
    """The selected nodes, without the bodies of classes that they define."""
    waiting: list[ast.AST] = list(selection.statements)
    while waiting:
        node = waiting.pop()
        yield node
        waiting += evaluated_at_once(node) if isinstance(node, ast.ClassDef) else ast.iter_child_nodes(node)
