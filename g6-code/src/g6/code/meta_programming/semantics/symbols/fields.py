"""Attributes that are also keywords of their class's constructor."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from g6.code.meta_programming.semantics.exposure.exposures import Exposure
from g6.code.meta_programming.semantics.forms import CASES
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    FieldsConstructor,
    Function,
    Instance,
    Value,
)
from g6.code.meta_programming.semantics.search.callees import Callees, keyword_parameter
from g6.code.meta_programming.semantics.search.family import Family, listed_names
from g6.code.meta_programming.semantics.search.uses import Findings, Use, identifier_use
from g6.code.meta_programming.semantics.symbols.keywords import KeywordSearch


def add_field_keywords(inference: Inference, findings: Findings, family: Family) -> list[Exposure]:
    """A field is also a keyword of its class's constructor. Returns the `**data` that this gets."""
    findings.uses += _set_by_keyword(family)
    declaring = [cls for cls in family.members if _declares_field(family, cls)]
    if not declaring:
        return []

    def is_ours(taker: Value) -> bool:
        if isinstance(taker, FieldsConstructor):
            return any(cls in declaring for cls in family.ancestry(taker.cls).order)
        return False

    names = {name for cls in declaring for name in family.subclasses.names_below(cls.name)}
    facts = [fact for cls in declaring for fact in inference.classes.facts(cls)]
    keyword_of = CASES[next((fact.keyword_case for fact in facts if fact.keyword_case != "same"), "same")]
    made = (getattr(family.declaration(cls), "value", None) for cls in declaring)
    given = {keyword.arg for value in made for keyword in getattr(value, "keywords", ())}
    if any(fact.keyword_case != "same" and not given.isdisjoint(fact.named_by) for fact in facts):
        return []  # The keyword is the field's alias.
    callees = Callees(inference, keyword_of(family.name), is_ours)
    search = KeywordSearch(callees, names | {"replace", "_replace", "evolve"}, family.subclasses, False)
    keywords = Findings("")
    search.add_to(keywords)
    findings.uses += [replace(use, respell=keyword_of) for use in keywords.uses]
    findings.remarks += keywords.remarks
    findings.clash_finders.append(
        lambda new: None if keyword_of(new) == callees.name else search.clash(keyword_of(new))
    )
    return search.exposures()


def _declares_field(family: Family, cls: Class) -> bool:
    binding = cls.scope.bindings.get(family.key)
    if binding is None:
        return (
            any(listed_names(cls, family.name, family.key))
            and "builtins.tuple" in family.ancestry(cls).outside
        )
    if any(found.role not in ("store", "declare") for found in binding.definitions):
        return False
    ancestry = family.ancestry(cls)
    is_modelled = bool(ancestry.unresolved or ancestry.libraries or cls.node.decorator_list)
    return is_modelled or family.inference.classes.has_fields(cls)


def _set_by_keyword(family: Family) -> Iterator[Use]:
    """Keywords to a constructor that takes `**kwargs` and may make attributes of them."""
    callees = Callees(family.inference, family.name, lambda _: False)
    for module in family.modules:
        for keyword in module.find(ast.keyword, family.name):
            call = module.parent(keyword)
            if keyword.arg != family.name or not isinstance(call, ast.Call):
                continue
            subject = call.func.value if isinstance(call.func, ast.Attribute) else call.func
            values = family.inference.infer(module, call.func) | family.inference.infer(module, subject)
            if any(
                isinstance(value, ClassObject | Instance) and family.judge(value) == "ours"
                for value in values
            ):
                takers = [taker for taker in callees.takers(module, call) if isinstance(taker, Function)]
                if any(
                    taker.node.args.kwarg and not keyword_parameter(taker.node, family.name)
                    for taker in takers
                ):
                    yield identifier_use(module, keyword, "keyword").doubted(
                        "This keyword may set the attribute."
                    )
