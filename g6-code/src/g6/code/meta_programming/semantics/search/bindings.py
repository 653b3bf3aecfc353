"""The uses of one binding within its own file."""

import ast
import builtins
from collections.abc import Collection

from g6.code.meta_programming.semantics.clashes import find_clash
from g6.code.meta_programming.semantics.search.strings import embedded_name_uses
from g6.code.meta_programming.semantics.search.uses import Findings, Use, occurrence_use, place, warning
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.syntax.scopes.spans import words
from g6.code.meta_programming.workspace.modules import Module, last_name


def add_binding(
    findings: Findings, module: Module, binding: Binding, linked: Collection[Occurrence] = ()
) -> None:
    """`linked` are the imports whose source is renamed too. Any other import gains an alias."""
    for found in binding.occurrences:
        if found in linked and isinstance(found.node, ast.alias):
            findings.uses.append(imported_name_use(module, found.node))
            if found.node.asname:
                findings.uses.append(occurrence_use(module, found))
        elif found.quote and not found.quote.exact:
            findings.obstacles.append(
                f"The quoted annotation at {place(module, found.node)} is escaped or in pieces; "
                "write it as one plain string first."
            )
        else:
            findings.uses.append(occurrence_use(module, found))
    if binding.scope.kind in ("function", "lambda"):
        findings.uses += _frame_readers(module, binding)
    findings.remarks += _labelled_fields(module, binding)

    def clash(new: str) -> str | None:
        first = binding.definitions[0]
        # Whether a builtin's name is read before it is rebound depends on all of the module's calls.
        scopes = module.scopes if hasattr(builtins, first.name) else module.scopes_for(first.spelled, new)
        same = scopes.occurrence_of(first.node)
        reason = find_clash(scopes, same.binding, new) if same and same.binding else None
        where = module.path if module.host is module else f"a doctest of {module.path}"
        return reason and f"In {where}: {reason}"

    findings.clash_finders.append(clash)


def imported_name_use(module: Module, alias: ast.alias) -> Use:
    """The name before any `as`."""
    span = next(words(module.source, *module.source.span(alias)))
    return Use(module, module.locate(span), "import", alias)


def _frame_readers(module: Module, binding: Binding) -> list[Use]:
    name, function = binding.definitions[0].spelled, binding.scope.node
    calls = [call for word in ("locals", "vars") for call in module.find(ast.Call, f"{word}()")]
    uses = [
        warning(module, call, f"This reads the function's variables by name, `{name}` among them.")
        for call in calls
        if last_name(call) in ("locals", "vars")
        and not call.args
        and module.function_around(call) is function
    ]
    evaluated = embedded_name_uses(module, name, is_in_scope=True)
    return uses + [use for use in evaluated if use.node and module.function_around(use.node) is function]


def _labelled_fields(module: Module, binding: Binding) -> list[Use]:
    labelled = [field.expression for field in module.source.lexemes.fields if field.labelled]
    return [
        Use(module, module.locate(found.span), "fstring_label", found.node, "warning")
        for found in binding.occurrences
        if any(start <= found.span.start < end for start, end in labelled)
    ]
