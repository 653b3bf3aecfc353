"""Same-named attributes of classes that seem unrelated, which may have to follow a rename."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Function, Instance
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.semantics.search.uses import Use, doubted_strings, identifier_use
from g6.code.meta_programming.workspace.files import is_test_file
from g6.code.meta_programming.workspace.modules import last_name

_FAKES = frozenset({"Mock", "MagicMock", "AsyncMock", "NonCallableMock", "SimpleNamespace", "configure_mock"})


def possible_overrides(family: Family) -> Iterator[Use]:
    """Definitions in classes whose base is computed, and in those that a call to `type` makes."""
    for rival in family.definers - family.members:
        if bases := family.ancestry(rival).unresolved:
            doubt = f"The base `{bases[0][:60]}` is not known, so this may be an override."
            yield from (use.doubted(doubt) for use in _definitions(family, rival))
        elif family.is_only_declared(rival):
            doubt = f"Only a stub has `{rival.name}`, so it may describe this class."
            yield from (use.doubted(doubt) for use in _definitions(family, rival))
    for module in family.modules:
        for string, value in module.strings_spelling(family.name):
            body = module.parent(string)
            if (
                value == family.name
                and isinstance(body, ast.Dict)
                and last_name(module.parent(body)) == "type"
            ):
                yield from doubted_strings(module, string, family.name, "This class may override it.")


def _definitions(family: Family, rival: Class) -> Iterator[Use]:
    binding = rival.scope.bindings.get(family.key)
    nodes: list[ast.AST] = [found.node for found in binding.occurrences] if binding else []
    nodes += family.inference.classes.stores(rival, family.key)
    return (identifier_use(rival.module, node, "definition") for node in nodes)


def stand_ins(family: Family, uses: list[Use]) -> Iterator[Use]:
    """Fakes in tests, which copy the name so that they can be passed where the real class is expected."""
    inference, name = family.inference, family.name
    if not any(_may_be_given_a_fake(inference, use) for use in uses):
        return
    doubt = "This may stand in for the real class, and then needs the same name."
    for rival in family.definers - family.members:
        if inference.classes.binds(rival, "__getattr__"):
            # Under the old name it is silently bypassed, which a test of another class can't show.
            reason = (
                f"`{rival.name}` passes on what it lacks, so it may wrap the class and need the same name."
            )
            yield from (use.doubted(reason, cause="contract") for use in _definitions(family, rival))
        elif (
            is_test_file(rival.module.path)
            and not family.ancestry(rival).outside
            and not _is_used(family, rival)
        ):
            yield from (use.doubted(doubt) for use in _definitions(family, rival))
    for module in family.modules:
        for keyword in module.find(ast.keyword, name):
            if keyword.arg == name and last_name(module.parent(keyword)) in _FAKES:
                yield identifier_use(module, keyword, "keyword").doubted(doubt)
        for node in module.find(ast.Attribute, name):
            is_set = node.attr == name and isinstance(node.ctx, ast.Store) and is_test_file(module.path)
            if is_set and any(isinstance(owner, Function) for owner in inference.infer(module, node.value)):
                yield identifier_use(module, node, "attribute").doubted(doubt)


def _may_be_given_a_fake(inference: Inference, use: Use) -> bool:
    if use.kind == "string":
        return True
    if not isinstance(use.node, ast.Attribute) or last_name(use.node.value) in ("self", "cls", "super"):
        return False
    owners = inference.infer(use.module, use.node.value)
    return not all(isinstance(owner, Instance | ClassObject) and owner.exact for owner in owners)


def _is_used(family: Family, rival: Class) -> bool:
    """Whether some code reads the rival's own attribute from outside the rival."""
    return any(
        isinstance(owner, Instance | ClassObject) and rival in family.reached(owner.cls, exact=owner.exact)
        for module in family.modules
        for node in module.find(ast.Attribute, family.name)
        if node.attr == family.name
        and isinstance(node.ctx, ast.Load)
        and module.class_around(node) is not rival.node
        for owner in family.inference.infer(module, node.value)
    )
