"""Turns the analysis into a plan, or refuses with the reason."""

import ast
from itertools import takewhile
from typing import Literal

from g6.code.meta_programming.refactor.extract.analysis import DataFlow
from g6.code.meta_programming.refactor.extract.class_context import (
    private_names,
    receiver_for,
    require_unlabelled,
    spelled_out_supers,
    uses_class_cell,
)
from g6.code.meta_programming.refactor.extract.conventions import Conventions, spelled_name
from g6.code.meta_programming.refactor.extract.frames import FrameUses, own_nodes
from g6.code.meta_programming.refactor.extract.jumps import jumps_out, plan_jumps
from g6.code.meta_programming.refactor.extract.naming import require_free_name
from g6.code.meta_programming.refactor.extract.plan import Plan, Request
from g6.code.meta_programming.refactor.extract.refusals import refuse
from g6.code.meta_programming.refactor.extract.selection import Selection, last_line
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scope, Scopes
from g6.code.meta_programming.syntax.statements import Definition

_OTHER_LINES = "Choose lines without it."


def validate(
    request: Request,
    selection: Selection,
    scopes: Scopes,
    frame: FrameUses,
    conventions: Conventions,
    flow: DataFlow,
) -> Plan:
    host = scopes.scope_of(selection.host)
    receiver = receiver_for(selection, scopes, flow.first_parameter) if request.as_method else None
    require_free_name(request.name, selection, scopes, as_method=request.as_method)
    nodes = list(own_nodes(selection.statements))
    _require_movable_statements(selection, nodes, scopes)
    _require_no_group_reraise(selection, nodes)
    is_async = _awaits(request, selection, nodes)
    reports_jumps = _reports_jumps(request, selection, flow)
    ending = "goes_on" if reports_jumps else _ending(request, selection, nodes, flow)
    carried = [each for each in flow.seen_after_jump if reports_jumps and each in flow.carriable]
    _require_no_frame_use(selection, nodes, host, frame, conventions)

    # A method still sees the variables of the functions around its class.
    visible = {scope for scope in host.outward() if receiver and scope.node is not selection.host}
    inputs = [binding for binding in dict.fromkeys([*flow.inputs, *carried]) if binding.scope not in visible]
    _require_no_outside_closure(selection, host)
    _require_safe_flow(flow, visible, carried)
    if ending == "goes_on":
        returns, deletes = list(dict.fromkeys([*carried, *flow.outputs])), flow.deleted
    else:
        returns, deletes = [], []
    _require_locals_to_stay_local(selection, host, {*returns, *deletes})

    params = [binding.name for binding in inputs if not receiver or binding.name != receiver.name]
    supers = {} if receiver else spelled_out_supers(selection, host, frame, flow.first_parameter)
    if not receiver and (supers or uses_class_cell(selection, scopes)):
        params.append("__class__")
    private = {} if receiver else private_names(selection, scopes)
    require_unlabelled([*private, *supers], scopes.source)
    return Plan(
        selection=selection,
        name=request.name,
        params=params,
        returns=[binding.name for binding in returns],
        deletes=[binding.name for binding in deletes],
        receiver=receiver,
        is_async=is_async,
        ending=ending,
        private_names=private,
        supers=supers,
        jumps=plan_jumps(selection, [binding.name for binding in carried]) if reports_jumps else None,
        can_finish=flow.can_finish,
    )


def _require_movable_statements(selection: Selection, nodes: list[ast.AST], scopes: Scopes) -> None:
    host = scopes.scope_of(selection.host)
    if selection.statements[0] is selection.host.body[0] and ast.get_docstring(selection.host) is not None:
        message = f"The lines hold the docstring of `{host.name}`, which would lose its `__doc__`."
        refuse("docstring", message, "Start after the docstring.")
    uses_qualified_names = "__qualname__" in scopes.source.segment(selection.host)
    for node in nodes:
        if isinstance(node, ast.Yield | ast.YieldFrom):
            message = f"The `yield` on line {node.lineno} would suspend the new function, not `{host.name}`."
            refuse("yield", message, _OTHER_LINES)
        if isinstance(node, ast.Global | ast.Nonlocal):
            word = type(node).__name__.lower()
            message = (
                f"The `{word}` on line {node.lineno} applies to all of `{host.name}`, so it cannot move."
            )
            refuse("global_or_nonlocal", message, _OTHER_LINES)
        if isinstance(node, Definition | ast.Lambda) and uses_qualified_names:
            message = f"`{host.name}` uses `__qualname__`, and that of line {node.lineno} would change."
            refuse("qualified_name", message, _OTHER_LINES)
    for found in scopes.occurrences:
        if found.binding and selection.holds(_line(found)):
            _require_no_declaration(found, found.binding, host)


def _require_no_declaration(found: Occurrence, binding: Binding, host: Scope) -> None:
    if found.scope is host and found.binds and binding.scope is not host:
        word = "global" if found.name in host.globals else "nonlocal"
        message = (
            f"Line {_line(found)} writes `{found.spelled}`, which needs the `{word}` declaration"
            f" of `{host.name}`, outside the lines."
        )
        refuse("global_or_nonlocal", message, "Leave that assignment out of the lines.")
    if found.role == "nonlocal" and binding.scope in host.outward():
        message = f"The `nonlocal` on line {_line(found)} would reach a copy of `{found.spelled}`."
        refuse("global_or_nonlocal", message, _OTHER_LINES)


def _line(found: Occurrence) -> int:
    """The line of an identifier's statement or expression, which is cheaper to find than its own."""
    return found.line if found.quote else int(vars(found.node)["lineno"])


def _require_no_group_reraise(selection: Selection, nodes: list[ast.AST]) -> None:
    """`except*` tells a re-raise from a new error by the traceback, to which a new frame would add."""
    in_handler = any(
        handler.lineno < selection.start_line <= last_line(handler.body[-1])
        for statement in selection.ancestors
        if isinstance(statement, ast.TryStar)
        for handler in statement.handlers
    )
    for node in nodes:
        if in_handler and isinstance(node, ast.Raise) and node.exc is None:
            message = f"Moved, the `raise` on line {node.lineno} would regroup the errors of its `except*`."
            refuse("reads_frame", message, _OTHER_LINES)


def _awaits(request: Request, selection: Selection, nodes: list[ast.AST]) -> bool:
    waits = [node for node in nodes if isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith)]
    lines = [node.lineno for node in waits]
    lines += [node.iter.lineno for node in nodes if isinstance(node, ast.comprehension) and node.is_async]
    if not lines:
        return False
    if not request.allow_await:
        message = f"The lines hold an `await` or `async` construct, on line {min(lines)}."
        refuse("await", message, "Pass `allow_await` to extract an `async def` that is awaited.")
    for statement in selection.ancestors[selection.ancestors.index(selection.host) :]:
        headers = [handler.type for handler in getattr(statement, "handlers", []) if handler.type]
        for part in own_nodes([*headers, *getattr(statement, "items", [])]):
            if isinstance(part, ast.Name) and part.id == "StopIteration":
                message = f"Line {part.lineno} catches `StopIteration`, which cannot leave a new coroutine."
                refuse("await", message, "Choose the whole statement that catches it.")
    return True


def _reports_jumps(request: Request, selection: Selection, flow: DataFlow) -> bool:
    """Whether the lines may jump out, other than by the `return` that ends every path."""
    jumps = list(jumps_out(selection.statements))
    to_loop = next((jump for jump in jumps if not isinstance(jump, ast.Return)), None)
    if to_loop and not request.allow_jumps:
        message = (
            f"The `{type(to_loop).__name__.lower()}` on line {to_loop.lineno} belongs to a loop outside "
            "the lines."
        )
        refuse("outer_loop", message, "Choose the whole loop or lines without it, or pass `allow_jumps`.")
    return request.allow_jumps and bool(to_loop or (jumps and flow.can_finish and not selection.ends_host))


def _ending(
    request: Request, selection: Selection, nodes: list[ast.AST], flow: DataFlow
) -> Literal["goes_on", "returns_value", "returns_nothing"]:
    returns = [node for node in nodes if isinstance(node, ast.Return)]
    if not returns:
        return "goes_on"
    if flow.can_finish and not selection.ends_host:
        message = f"The lines hold a `return`, on line {returns[0].lineno}, that only some paths take."
        refuse("return", message, "Choose lines without it, or pass `allow_jumps`.")
    if not (request.allow_return or request.allow_jumps):
        message = f"The lines hold a `return`, on line {returns[0].lineno}."
        refuse("return", message, "Pass `allow_return` to return the new function's result.")
    return "returns_value" if any(node.value for node in returns) else "returns_nothing"


def _require_no_frame_use(
    selection: Selection, nodes: list[ast.AST], host: Scope, frame: FrameUses, conventions: Conventions
) -> None:
    uses = list(frame.unknown)
    for call, names in frame.evaluated.items():
        # `exec` can add names to the frame, and `eval` sees an outer variable only if the host spells it.
        found = [binding for name in names if (binding := host.lookup(name))]
        if frame.unknown or any(binding.scope is not host and binding.scope.parent for binding in found):
            uses.append(call)
    uses += [node for node in nodes if isinstance(node, ast.Call) and conventions.reads_stack(node)]
    for use in uses:
        if selection.holds(use.lineno):
            message = (
                f"`{spelled_name(use)}` on line {use.lineno} depends on the frame or the call stack of"
                f" `{host.name}`, and a new function has its own."
            )
            refuse("reads_frame", message, _OTHER_LINES)


def _require_no_outside_closure(selection: Selection, host: Scope) -> None:
    for binding in host.bindings.values():
        if not any(selection.holds(_line(found)) for found in binding.definitions):
            continue
        for found in binding.occurrences:
            between = takewhile(lambda scope: scope is not host, found.scope.outward())
            nested = next((scope for scope in between if scope.kind in ("function", "lambda")), None)
            if nested and not found.quote and not selection.holds(_line(found)):
                message = (
                    f"The lines bind `{found.spelled}`, which the nested function `{nested.name}` outside"
                    f" them reads or writes on line {_line(found)}."
                )
                refuse(
                    "closure_outside", message, "Leave that assignment out, or take the nested function too."
                )


def _require_safe_flow(flow: DataFlow, visible: set[Scope], carried: list[Binding]) -> None:
    if not flow.can_run:
        refuse(
            "unreachable", "No path reaches these lines, so their inputs are unknown.", "Delete them instead."
        )
    hazards = [
        (
            "closure_outside",
            flow.captured_outside,
            "The lines bind {}, which a generator, class or type alias made before them reads.",
            "Leave that assignment out of the lines.",
        ),
        (
            "shared_variable",
            flow.shared,
            "The lines use {}, which another function or a generator may rebind while they run or later.",
            "Choose lines that don't use it.",
        ),
        (
            "late_binding",
            flow.captured_then_changed,
            "A closure made in the lines reads {}, which is rebound afterwards; it would miss the new value.",
            "Leave the closure out, or take every later assignment too.",
        ),
        (
            "some_paths_only",
            flow.unbound_outputs,
            "The lines leave {} set on some paths only, and it is needed after them.",
            "Give it a value before the lines, or take its later uses too.",
        ),
        (
            "unbound_input",
            flow.unbound_inputs,
            "The lines need {}, which is set on some paths only before them, so it cannot be passed.",
            "Give it a value on every path, or take the lines that set it too.",
        ),
        (
            "seen_by_handler",
            [*flow.seen_on_escape, *(each for each in flow.seen_after_jump if each not in carried)],
            "The lines change {} and may then raise or return; a handler, `finally` or code after a `with`"
            " outside them would miss the change.",
            "Choose the whole `try` or `with` statement, or end the lines at that assignment.",
        ),
        (
            "object_lifetime",
            flow.released_late,
            "The lines drop the value of {}, which a finaliser or weak reference may wait on;"
            " the caller would keep it alive.",
            "End the lines at the statement that drops it.",
        ),
    ]
    for reason, bindings, message, advice in hazards:
        for binding in bindings:
            if binding.scope not in visible:
                refuse(reason, message.format(f"`{binding.occurrences[0].spelled}`"), advice)


def _require_locals_to_stay_local(selection: Selection, host: Scope, bound_by_call: set[Binding]) -> None:
    for binding in host.bindings.values():
        outside = [found for found in binding.occurrences if not selection.holds(_line(found))]
        uses = [found for found in outside if not found.deferred]
        if uses and binding not in bound_by_call and not any(found.binds for found in outside):
            message = (
                f"Only these lines make `{uses[0].spelled}` a local of `{host.name}`; without them,"
                f" line {_line(uses[0])} would read a global."
            )
            refuse("some_paths_only", message, "Give it a value before that line.")
