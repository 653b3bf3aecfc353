"""The code that stands in for one call of a function."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from g6.code.meta_programming.refactor.inline.placing import disturbs, fitted, is_free, scope_at
from g6.code.meta_programming.refactor.inline.variables import free_names
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import parameters_of
from g6.code.meta_programming.semantics.effects import Effect, Effects, conflict, is_immutable_literal
from g6.code.meta_programming.semantics.inference.values import ClassObject
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.evaluation import in_evaluation_order
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Occurrence, mangle
from g6.code.meta_programming.syntax.statements import (
    Definition,
    indentation,
    is_text,
    own_lines,
    reindented,
    stands_alone,
    with_newlines,
)
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.modules import Module, decorator_names

_UNMOVABLE = ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom | Definition
_KNOW_THEIR_FRAME = frozenset({"locals", "vars", "super", "eval", "exec", "globals", "__class__", "dir"})


@dataclass(frozen=True)
class Expansion:
    """How one call was replaced, as far as its check must be told."""

    call: ast.Call
    statement: ast.stmt | None = None
    """Set where statements replace the whole of it; otherwise an expression replaces the call."""
    assigned: tuple[str, ...] = ()
    """The parameters that get a variable, in order."""
    renamed: Mapping[str, str] = field(default_factory=dict)


class Inlinable:
    """Refuses a function whose body needs a frame of its own."""

    def __init__(self, effects: Effects, home: Module, node: ast.FunctionDef) -> None:
        self.effects, self.home, self.node = effects, home, node
        self.scope = home.scopes.scope_of(node)
        self.parameters = parameters_of(node)
        body = [each for each in node.body[is_text(node.body[0]) :] if not isinstance(each, ast.Pass)]
        last = body[-1] if body else None
        self.result = last.value if isinstance(last, ast.Return) else None
        self.statements = body[:-1] if isinstance(last, ast.Return) else body
        self.reads = [
            found
            for found in free_names(home, node)
            if found.node is not node and any(found.node in set(ast.walk(each)) for each in body)
        ]
        self._taken: set[tuple[object, str]] = set()
        parts = [part for each in body for part in ast.walk(each)]
        if decorator_names(node) - {"staticmethod"} or any(
            each.kind in ("*", "**") for each in self.parameters
        ):
            self._refuse("is decorated, or takes `*` or `**`")
        if any(
            isinstance(part, _UNMOVABLE) or (isinstance(part, ast.Return) and part is not last)
            for part in parts
        ):
            self._refuse("returns early, yields, imports, or defines or declares names")
        if any(found.name in _KNOW_THEIR_FRAME for found in self.reads) or any(
            getattr(part, "attr", "") in ("_getframe", "currentframe", "warn") for part in parts
        ):
            self._refuse("depends on having a frame of its own")
        if any(
            getattr(part, "id", None) == node.name or getattr(part, "attr", None) == node.name
            for part in parts
        ):
            self._refuse("may call itself")

    def expand(self, module: Module, call: ast.Call, splicer: Splicer) -> Expansion:
        """Adds the call's replacement to `splicer`."""
        arguments = self._arguments(module, call)
        class_name = scope_at(module, call).class_name
        for attribute in (part.attr for part in ast.walk(self.node) if isinstance(part, ast.Attribute)):
            if mangle(attribute, class_name) != mangle(attribute, self.scope.class_name):
                raise refusal(
                    "class_context", f"`{attribute}` would mean something else at {place(module, call)}."
                )
        texts = {
            name: splicer.text(module.source.span(node)) if owner is module else owner.source.segment(node)
            for name, (owner, node) in arguments.items()
        }
        if self.result and not self.statements and self._keeps_order(arguments):
            text = self._text(self.home.source.span(self.result), arguments, texts, {})
            splicer.add(
                TextEdit(
                    *module.source.span(call),
                    with_newlines(fitted(text, module, call), module.source.newline),
                )
            )
            return Expansion(call)
        return self._expand_to_statements(module, call, arguments, texts, splicer)

    def _arguments(self, module: Module, call: ast.Call) -> dict[str, tuple[Module, ast.expr]]:
        """By parameter, in the order of evaluation, each with the module that it is written in."""
        placed = list(call.args)
        if isinstance(call.func, ast.Attribute) and isinstance(self.home.parent(self.node), ast.ClassDef):
            owners = self.effects.inference.infer(module, call.func.value)
            if not self.node.decorator_list and not any(isinstance(each, ClassObject) for each in owners):
                placed.insert(0, call.func.value)
            elif self.effects.of(module, call.func.value) >= Effect.MAY_ACT:
                raise refusal(
                    "evaluations", f"The object at {place(module, call)} would no longer be evaluated."
                )
        places = [each.name for each in self.parameters if each.takes_position]
        given = [
            *zip(places, placed, strict=False),
            *((each.arg or "", each.value) for each in call.keywords),
        ]
        arguments = {name: (module, node) for name, node in given}
        defaults = {
            each.name: (self.home, each.default)
            for each in self.parameters
            if each.default and each.name not in arguments
        }
        is_whole = len(arguments) == len(placed) + len(call.keywords) and {*arguments, *defaults} == {
            each.name for each in self.parameters
        }
        if not is_whole or any(isinstance(each, ast.Starred) for each in placed):
            raise refusal(
                "unpacked", f"The call at {place(module, call)} unpacks its arguments, or does not fit."
            )
        for name, (_, default) in defaults.items():
            if not is_immutable_literal(default):
                raise refusal(
                    "evaluations",
                    f"The default of `{name}` is evaluated once, and is not a literal.",
                    "Pass it in each call first.",
                )
        return arguments | defaults

    def _can_stand_in(self, name: str, owner: Module, node: ast.expr) -> bool:
        """Whether the argument's text can replace every use of the parameter."""
        uses = self.scope.bindings[name].occurrences
        inner = [
            scope
            for scope in self.home.scopes.scopes
            if self.scope in scope.outward() and scope is not self.scope
        ]
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        is_captured = any(name in scope.bindings for name in names for scope in inner)
        around = {scope for each in uses for scope in each.scope.outward() if scope in inner}
        is_put_off = any(isinstance(scope.node, ast.Lambda | ast.GeneratorExp) for scope in around)
        # A comprehension does not see the names of a class around it.
        is_out_of_reach = bool(around and names) and scope_at(owner, node).kind == "class"
        is_only_read = all(each.role in ("load", "parameter") for each in uses)
        return (
            is_only_read
            and not (is_captured or is_out_of_reach)
            and (not is_put_off or is_immutable_literal(node))
        )

    def _keeps_order(self, arguments: Mapping[str, tuple[Module, ast.expr]]) -> bool:
        """Whether each argument that counts is evaluated once, and passes nothing that it may affect."""
        assert self.result is not None
        if self.scope.bindings.keys() != arguments.keys() or not all(
            self._can_stand_in(name, *given) for name, given in arguments.items()
        ):
            return False
        if any(isinstance(part, ast.NamedExpr) for _, node in arguments.values() for part in ast.walk(node)):
            return False
        pending = {
            name: self.effects.of(*given)
            for name, given in arguments.items()
            if not is_free(self.effects, *given)
        }
        counted = set(pending)
        for step, is_once in in_evaluation_order(self.result):
            found = self.home.scopes.occurrence_of(step)
            if found and found.binding and found.binding.scope is self.scope and found.name in counted:
                earlier = (
                    list(pending.values())[: list(pending).index(found.name)]
                    if found.name in pending
                    else None
                )
                if (
                    not is_once
                    or earlier is None
                    or any(conflict(pending[found.name], each) for each in earlier)
                ):
                    return False
                del pending[found.name]
            elif any(disturbs(self.effects, effect, self.home, step) for effect in pending.values()):
                return False
        return not pending

    def _expand_to_statements(
        self,
        module: Module,
        call: ast.Call,
        arguments: Mapping[str, tuple[Module, ast.expr]],
        texts: Mapping[str, str],
        splicer: Splicer,
    ) -> Expansion:
        source, statement, scope = module.source, module.parent(call), scope_at(module, call)
        is_whole = (
            isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return)
            and statement.value is call
        )
        if not (
            is_whole
            and isinstance(statement, ast.stmt)
            and stands_alone(source, statement)
            and scope.kind in ("function", "module")
            and module.host is module
        ):
            message = (
                f"The call at {place(module, call)} can't become one expression with the same evaluations "
                "in the same order."
            )
            raise refusal(
                "evaluations",
                message,
                "Make the call a statement or an assignment of its own.",
            )
        if any(
            isinstance(part, ast.Lambda | ast.GeneratorExp) for part in ast.walk(self.node)
        ) and _is_in_loop(module, call):
            raise refusal(
                "evaluations", f"The closures made at {place(module, call)} would share the loop's variables."
            )
        assigned = tuple(
            name
            for name, given in arguments.items()
            if not (is_free(self.effects, *given) and self._can_stand_in(name, *given))
        )
        renamed = {
            name: self._fresh(name, module, call)
            for name in self.scope.bindings
            if name in assigned or name not in arguments
        }
        substituted = {name: given for name, given in arguments.items() if name not in assigned}
        indent = indentation(source, statement)
        lines = [f"{indent}{renamed[name]} = {fitted(texts[name], module, call)}\n" for name in assigned]
        if self.statements:
            home = self.home.source
            if not all(stands_alone(home, each) for each in (self.statements[0], self.statements[-1])):
                self._refuse("has its body on the line of its `def`")
            span = Span(own_lines(home, self.statements[0]).start, own_lines(home, self.statements[-1]).end)
            lines.append(
                reindented(
                    self._text(span, substituted, texts, renamed).rstrip() + "\n",
                    indentation(home, self.statements[0]),
                    indent,
                )
            )
        start, end = source.span(call)
        result = (
            self._text(self.home.source.span(self.result), substituted, texts, renamed)
            if self.result
            else "None"
        )
        if not (isinstance(statement, ast.Expr) and isinstance(self.result, ast.Name | ast.Constant | None)):
            result = fitted(result, module, call)
            lines.append(splicer.text(Span(source.offset(statement.lineno, 0), start)) + result)
        text = "".join(lines).rstrip("\r\n") or f"{indent}pass"
        splicer.add(TextEdit(source.offset(statement.lineno, 0), end, with_newlines(text, source.newline)))
        return Expansion(call, statement, assigned, renamed)

    def _text(
        self,
        span: Span,
        arguments: Mapping[str, tuple[Module, ast.expr]],
        texts: Mapping[str, str],
        renamed: Mapping[str, str],
    ) -> str:
        body = Splicer(self.home.source.text)
        for found in self._locals_in(span):
            if found.name in arguments and isinstance(found.node, ast.expr):
                body.add(TextEdit(*found.span, fitted(texts[found.name], self.home, found.node)))
            else:
                body.add(TextEdit(*found.span, renamed[found.name]))
        return body.text(span)

    def _locals_in(self, span: Span) -> Iterator[Occurrence]:
        return (
            found
            for binding in self.scope.bindings.values()
            for found in binding.occurrences
            if found.span.start in range(*span)
        )

    def _fresh(self, name: str, module: Module, call: ast.Call) -> str:
        function = module.function_around(call) or module.source.tree
        others = set(ast.walk(function)) - set(ast.walk(self.node))
        spelled = {
            *(getattr(part, field, None) for part in others for field in ("id", "arg", "name", "asname")),
            *(found.name for found in self.reads),
        }
        # A new global must not reach the modules that import `*` from this one.
        stem = f"_{name.lstrip('_')}" if function is module.source.tree else name
        options = (stem, *(f"{stem}_{number}" for number in range(2, 1000)))
        fresh = next(
            each
            for each in options
            if each not in spelled
            and (function, each) not in self._taken
            and (each == name or each not in self.home.source.segment(self.node))
        )
        self._taken.add((function, fresh))
        return fresh

    def _refuse(self, problem: str) -> None:
        raise refusal("not_inlinable", f"`{self.node.name}` ({place(self.home, self.node)}) {problem}.")


def _is_in_loop(module: Module, node: ast.AST) -> bool:
    return any(isinstance(above, ast.For | ast.AsyncFor | ast.While) for _, above in module.ancestry(node))
