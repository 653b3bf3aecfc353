"""The uses of a method or attribute, through every class of its family."""

import ast
import re
from collections.abc import Iterator
from functools import cache, partial

from g6.code.meta_programming.semantics.exposure.members import add_member_exposures
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Function,
    Instance,
    Super,
    Unknown,
    Value,
)
from g6.code.meta_programming.semantics.search import expectations, strings
from g6.code.meta_programming.semantics.search.bindings import add_binding
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.descriptors import descriptor_warnings
from g6.code.meta_programming.semantics.search.dispatch import computed_name_warnings
from g6.code.meta_programming.semantics.search.family import Family, definers_in, listed_names
from g6.code.meta_programming.semantics.search.grouping import with_suggestion
from g6.code.meta_programming.semantics.search.outside_callers import (
    add_outside_callers,
    may_be_a_library_attribute,
)
from g6.code.meta_programming.semantics.search.receivers import attribute_uses, computed_lookups
from g6.code.meta_programming.semantics.search.rivals import possible_overrides, stand_ins
from g6.code.meta_programming.semantics.search.subclasses import Subclasses
from g6.code.meta_programming.semantics.search.uses import (
    Findings,
    Use,
    Whose,
    doubted_strings,
    identifier_use,
    place,
    string_uses,
)
from g6.code.meta_programming.semantics.symbols.fields import add_field_keywords
from g6.code.meta_programming.semantics.symbols.variables import add_fixed_names
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name

_ACCESS_HOOKS = ("__getattribute__", "__setattr__", "__getstate__", "__setstate__")
_DUMPS = ("__dict__", "asdict", "_asdict", "vars")


def find_member(inference: Inference, cls: Class, name: str, key: str) -> Findings:
    modules = inference.project.code_spelling(name)
    family = Family(inference, cls, name, key, modules, Subclasses(inference))
    findings = Findings(_describe(cls, name, key))
    for member in family.sorted_members():
        _add_definitions(inference, findings, member, family)
    ours, rivals = (
        {cls.name for cls in classes} for classes in (family.members, family.definers - family.members)
    )
    for module in modules:
        uses = list(attribute_uses(inference, module, name, key, family.judge))
        is_doubted = any(use.doubt for use in uses)
        is_only_owner = is_doubted and not rivals and not may_be_a_library_attribute(inference, module, name)
        findings.uses += (with_suggestion(use, ours, rivals, is_only_owner) for use in uses)
    findings.uses += strings.dotted_string_uses(inference, name, family.judge)
    unpacked = add_field_keywords(inference, findings, family)
    add_outside_callers(inference, findings, family)
    findings.uses += stand_ins(family, findings.uses)
    findings.uses += possible_overrides(family)
    _add_reflection(inference, findings, family)
    add_member_exposures(findings, family, unpacked)
    findings.clash_finders.append(partial(_clash, family, findings))
    return findings


def _describe(cls: Class, name: str, key: str) -> str:
    binding = cls.scope.bindings.get(key)
    node = binding.definitions[0].node if binding else cls.node
    what = "method" if isinstance(node, FunctionNode) else "attribute"
    return f"{what} `{cls.scope.qualified_name}.{name}` ({place(cls.module, node)})"


def _add_definitions(inference: Inference, findings: Findings, cls: Class, family: Family) -> None:
    if binding := cls.scope.bindings.get(family.key):
        add_binding(findings, cls.module, binding)
        findings.uses += descriptor_warnings(family, cls, binding)
        for found in binding.definitions:
            if isinstance(found.node, FunctionNode | ast.ClassDef):
                add_fixed_names(inference, findings, cls.module, found.node)
    for module in family.modules:
        for node in module.find(ast.ClassDef, family.name):
            heir = Class(module, node)
            if cls in family.ancestry(heir).order:
                for entry in listed_names(heir, family.name, family.key):
                    findings.uses += string_uses(module, entry, family.name, "slot")


def _add_reflection(inference: Inference, findings: Findings, family: Family) -> None:
    name = family.name
    may_hold = partial(_may_hold, family)
    certain = [use for use in findings.uses if not use.doubt]
    homes = {owner.module for heir in family.heirs() for owner in family.ancestry(heir).lineage}
    has_repr = family.is_data() and any(
        inference.classes.has_fields(cls) or inference.classes.is_enum(cls) or family.ancestry(cls).libraries
        for cls in family.members
    )
    is_looked_into = cache(partial(_is_looked_into, family))
    for module in family.modules:
        loose = list(strings.loose_strings(module, name, keys=_is_dumped(family, module)))
        if loose and (any(_reflects(family, reader) for reader in {module, *homes}) or is_looked_into()):
            doubt = "Its attributes are looked up by name, and this may be such a name."
            findings.uses += [use for string in loose for use in doubted_strings(module, string, name, doubt)]
        for string, value in module.strings_spelling(name):
            if re.search(rf"\{{{re.escape(name)}[}}:!.\[]", value) and _is_dumped(family, module):
                findings.uses += doubted_strings(
                    module, string, name, "An object's attributes may fill this in."
                )
        findings.uses += _keywords_set_as_attributes(family, module)
        findings.uses += expectations.expectation_uses(inference.project, module, name, certain)
        if has_repr:
            findings.uses += _shown_fields(inference, module, name)
    findings.uses += strings.embedded_attribute_uses(inference, name)
    findings.uses += computed_name_warnings(inference, name, may_hold, lambda _: False)
    for module in sorted(homes, key=lambda module: module.path):
        for lookup, owner in computed_lookups(module):
            if any(
                may_hold(value) and not isinstance(value, Unknown) for value in inference.infer(module, owner)
            ):
                findings.remarks.append(
                    Use(module, module.extent(lookup), "dynamic_lookup", lookup, "warning")
                )


def _keywords_set_as_attributes(family: Family, module: Module) -> Iterator[Use]:
    """As in `make(size=2)`, where `make` does `setattr(thing, key, value)` with each of its `**kwargs`."""
    name = family.name
    callees = Callees(family.inference, name, lambda _: False)
    for keyword in module.find(ast.keyword, name):
        call = module.parent(keyword)
        if keyword.arg != name or not isinstance(call, ast.Call):
            continue
        for taker in callees.takers(module, call):
            if isinstance(taker, Function) and _may_use_as_attribute(family, taker):
                doubt = f"`{ast.unparse(call.func)[:60]}` may use its keywords as attributes' names."
                yield identifier_use(module, keyword, "keyword").doubted(doubt)


def _may_use_as_attribute(family: Family, taker: Function) -> bool:
    """Whether it has no parameter of that name, and looks up a computed name on what may be ours."""
    return not keyword_parameter(taker.node, family.name) and any(
        _may_hold(family, value)
        for lookup, owner in computed_lookups(taker.module)
        if taker.module.function_around(lookup) is taker.node
        for value in family.inference.infer(taker.module, owner) or [Unknown()]
    )


def _is_looked_into(family: Family) -> bool:
    """Whether some code asks an object that has the attribute for a name that it does not spell."""
    inference, project = family.inference, family.inference.project
    naming = {path for cls in family.members for path in project.paths_spelling(cls.name)}
    paths = project.paths_containing(["getattr"], sorted(filter(project.is_python, naming)))
    return any(
        family.judge(value) == "ours"
        for module in project.modules(paths)
        for lookup, owner in computed_lookups(module)
        if last_name(lookup) == "getattr"
        for value in inference.infer(module, owner)
    )


def _shown_fields(inference: Inference, module: Module, name: str) -> Iterator[Use]:
    """A generated `repr` prints the field's name, and so tests and doctests may expect it."""
    text = module.host.source.text
    for use in [
        *expectations.expectation_uses(inference.project, module, name),
        *expectations.doctest_output_uses(module, name),
    ]:
        if text[use.span.end : use.span.end + 1] in "=:'\"" or text[use.span.start - 1] == ".":
            yield use


def _is_dumped(family: Family, module: Module) -> bool:
    """Whether the module, or the class itself, may turn an object into a dict of its attributes."""
    homes = (member.module for member in family.members)
    own = {member.node for member in family.members}
    return any(
        last_name(node) == word and (holder is module or holder.class_around(node) in own)
        for holder in {module, *homes}
        for word in _DUMPS
        for node in holder.nodes_spelling(word)
    )


def _may_hold(family: Family, owner: Value) -> bool:
    if isinstance(owner, Instance | ClassObject | Super):
        return family.is_related(owner.cls)
    return isinstance(owner, Unknown) and not owner.is_module


def _reflects(family: Family, module: Module) -> bool:
    if any(node.name == hook for hook in _ACCESS_HOOKS for node in module.find(ast.FunctionDef, hook)):
        return True
    owners = (family.inference.infer(module, owner) or [Unknown()] for _, owner in computed_lookups(module))
    return any(_may_hold(family, owner) for values in owners for owner in values)


def _clash(family: Family, findings: Findings, new: str) -> str | None:
    inference = family.inference
    if new.startswith("__") and new.endswith("__"):
        return f"Python gives names like `{new}` a meaning of its own."
    writers = {
        mangle(new, owner.name if (owner := use.module.class_around(use.node)) else None)
        for use in findings.uses
        if use.node and use.form not in ("mangled", "warning") and not use.doubt
    }
    is_private = new.startswith("__")
    if len(writers) > 1 or (is_private and any(use.kind in ("string", "keyword") for use in findings.uses)):
        return f"Inside a class Python mangles `{new}`, so its uses would no longer be one name."
    key = writers.pop() if writers else new
    heirs = family.heirs()
    above = {owner for heir in heirs for owner in family.ancestry(heir).lineage}
    modules = inference.project.code_spelling(new)
    for other in definers_in(inference, modules, new, key):
        if other in above or not family.members.isdisjoint(family.ancestry(other).lineage):
            return (
                f"Class `{other.name}` ({place(other.module, other.node)}) already has an attribute `{new}`."
            )
    for base in sorted({base for heir in heirs for base in family.ancestry(heir).outside}):
        if family.libraries.claim(base, key) in ("defines", "may_call"):
            return f"`{base}`, a base class, already uses the name `{new}`."
    for module in modules:
        for use in attribute_uses(inference, module, new, key, partial(_is_member, family)):
            if not use.doubt and use.node:
                return f"`{new}` is already read from this class at {place(module, use.node)}."
    return None


def _is_member(family: Family, owner: Value) -> Whose:
    ancestors = family.ancestry(owner.cls).order if isinstance(owner, Instance | ClassObject) else ()
    return "other" if family.members.isdisjoint(ancestors) else "ours"
