"""What may depend on the name of a method, an attribute or a field."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from g6.code.meta_programming.semantics.exposure.crossings import crossings, holders_of
from g6.code.meta_programming.semantics.exposure.definitions import (
    Definition,
    definition_exposures,
    is_unused,
)
from g6.code.meta_programming.semantics.exposure.exposures import Exposure, add_exposures, add_spellings
from g6.code.meta_programming.semantics.exposure.mentions import instances_of_class, mentions_of
from g6.code.meta_programming.semantics.exposure.parameters import outside_source
from g6.code.meta_programming.semantics.exposure.readers import Readers
from g6.code.meta_programming.semantics.exposure.settings import setting_exposures
from g6.code.meta_programming.semantics.exposure.spellings import Spellings
from g6.code.meta_programming.semantics.forms import ANY_CASE, ANY_FORM, EXACT
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.semantics.search.field_strings import FieldStrings
from g6.code.meta_programming.semantics.search.receivers import computed_lookups
from g6.code.meta_programming.semantics.search.uses import Findings, Use, identifier_use
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES, is_test_file
from g6.code.meta_programming.workspace.index import imports_in
from g6.code.meta_programming.workspace.modules import last_name, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot

_STANDARD_READERS = ("json", "pickle", "argparse")


def add_member_exposures(findings: Findings, family: Family, unpacked: list[Exposure]) -> None:
    """`unpacked` are the `**data` that reach a constructor."""
    inference, name = family.inference, family.name
    strings = FieldStrings(family)
    cleared = {(use.module.path, use.span) for use in strings.others}
    findings.uses = [
        use for use in findings.uses if not use.doubt or (use.module.path, use.span) not in cleared
    ]
    findings.uses += strings.ours
    exposures, certain = list(unpacked), findings.certain()
    for heir in family.heirs():
        exposures += _of_class(family, heir)
    for cls in family.sorted_members():
        binding = cls.scope.bindings.get(family.key)
        for node in (found.node for found in binding.definitions) if binding else ():
            if isinstance(node, Definition):
                exposures += definition_exposures(inference, cls.module, node, certain)
        if (statement := family.declaration(cls)) is not None:
            exposures += _of_field(family, cls, statement)
            exposures += setting_exposures(inference, cls.module, name, cls.name)
            findings.clash_finders.append(partial(_changes_meaning, family, cls, statement))
    if family.is_data():
        findings.uses += _mirrors(family)
        exposures += _set_from_data(family)
        add_spellings(
            findings, _lookup_keywords(inference, name), "It has the form of a lookup", strings.others
        )
    is_unread = is_unused(findings)
    exposures += _of_handovers(family, is_unread)
    count = len(findings.uncertain())
    add_exposures(inference, findings, name, exposures, strings.others)
    if is_unread and count == len(findings.uncertain()):
        add_exposures(inference, findings, name, _only_a_library_may_use(family), strings.others)


def _of_class(family: Family, cls: Class) -> Iterator[Exposure]:
    """What the bases and decorators of a class do with the attribute."""
    inference = family.inference
    statement = next(filter(None, map(family.declaration, family.ancestry(cls).order)), None)
    readers = Readers(inference, "fields", _naming(statement))
    for exposure in (*readers.bases(cls), *readers.decorators(cls.module, cls.node)) if statement else ():
        if exposure.fact is None or not exposure.contract or _is_field(statement):
            own = family.declaration(cls)
            yield replace(exposure, node=own) if own and exposure.contract else exposure
    if statement is None or not _is_field(statement):
        readers = Readers(inference, "attributes")
        yield from readers.bases(cls)
        yield from (found for found in readers.decorators(cls.module, cls.node) if not found.holds)


def _naming(statement: ast.stmt | None) -> list[ast.AST]:
    return [part for field in ("value", "annotation") if (part := getattr(statement, field, None))]


def _is_field(statement: ast.stmt | None) -> bool:
    """Annotated, or made by a call as `IntegerField()` is; a constant of the class is neither."""
    if isinstance(statement, ast.AnnAssign):
        return last_name(statement.annotation) != "ClassVar"
    return isinstance(getattr(statement, "value", None), ast.Call)


def _of_field(family: Family, cls: Class, statement: ast.stmt) -> Iterator[Exposure]:
    inference = family.inference
    value = getattr(statement, "value", None)
    for origin in inference.origins.of(cls.module, value.func) if isinstance(value, ast.Call) else ():
        if value and inference.facts.of_call(origin) is None and family.libraries.may_be_descriptor(origin):
            how = f"`{origin}` may make a descriptor, which is told its name"
            yield Exposure(
                cls.module, value, how, ANY_FORM, "an environment variable, a key in data or a column"
            )
    facts = inference.classes.facts(cls)
    if not any(fact.crossings or fact.crossings_if_known for fact in facts):
        return
    readers = Readers(inference, "fields", _naming(statement))
    classes = holders_of(family, cls)
    yield from crossings(inference, classes, cls, value)
    for holder in classes:
        mentions = list(mentions_of(inference, holder.node))
        yield from readers.handovers(
            [*mentions, *instances_of_class(inference, holder, mentions)], is_registered=True
        )
        if holder != cls:
            own = (*readers.bases(holder), *readers.decorators(holder.module, holder.node))
            yield from (exposure for exposure in own if exposure.contract)


def _changes_meaning(family: Family, cls: Class, statement: ast.stmt, new: str) -> str | None:
    for fact in family.inference.classes.facts(cls):
        for pattern, reason in fact.reserved.items():
            is_field = _is_field(statement) or "fields" not in fact.contracts
            if is_field and bool(re.fullmatch(pattern, new)) != bool(re.fullmatch(pattern, family.name)):
                return f"`{cls.name}` is {fact.name}, where {reason}."
    return None


def _of_handovers(family: Family, is_unread: bool) -> Iterator[Exposure]:
    """Any class's attribute can be read by a library that is given the class or an instance."""
    inference = family.inference
    readers = Readers(inference, "fields" if family.is_data() else "attributes", attribute=family.name)
    members = family.sorted_members()
    # A subclass that is handed over shows the data that it inherits.
    heirs = [heir for cls in members if family.declaration(cls) for heir in family.subclasses.below(cls)]
    for cls in dict.fromkeys([*members, *heirs]):
        paths = _may_reach_a_library(inference.project, cls)
        mentions = list(mentions_of(inference, cls.node, paths))
        is_offered = (cls in heirs or family.key in cls.scope.bindings) and not family.name.startswith("_")
        found = list(readers.handovers(mentions, is_registered=is_offered))
        found += readers.handovers(instances_of_class(inference, cls, mentions) if paths else ())
        yield from found
        is_outside = any(not is_test_file(exposure.module.path) for exposure in found)
        is_outside = is_outside or (is_unread and is_offered and _is_returned_to_a_library(inference, cls))
        if is_unread and (is_outside or _is_named_by_a_string(inference, cls)):
            yield Exposure(
                cls.module, cls.node, f"No code uses it, but other code is given `{cls.name}`", holds=True
            )


def _is_returned_to_a_library(inference: Inference, cls: Class) -> bool:
    """By a method of a class that extends one of a library's, which may be what calls that method."""
    return any(
        isinstance(module.parent(instance), ast.Return)
        and (holder := module.class_around(instance))
        and inference.classes.ancestry(Class(module, holder)).libraries
        for module, instance in instances_of_class(inference, cls, mentions_of(inference, cls.node))
    )


def _may_reach_a_library(project: Snapshot, cls: Class) -> list[str]:
    """The files that name the class and import a library that reads names, or give it to some method."""
    given = re.compile(rb"\.\w+\((?:\s|#.*)*+(?:\w+\.)*%s\b" % re.escape(cls.name.encode()))
    paths = [path for path in project.paths_spelling(cls.name) if project.is_python(path)]
    return [
        path
        for path in paths
        if project.blobs[path].may_pass(given.search)
        or any(
            top in _STANDARD_READERS
            or not (is_standard(top) or project.layout.resolve(path, top) is not None)
            for top in {
                found.names[0]
                for found in project.blobs[path].fact(imports_in)
                if found.names and not found.level
            }
        )
    ]


def _set_from_data(family: Family) -> Iterator[Exposure]:
    """As in `for key, value in json.load(file).items(): setattr(self, key, value)`."""
    inference = family.inference
    for module in dict.fromkeys([*(cls.module for cls in family.sorted_members()), *family.modules]):
        for lookup, owner in computed_lookups(module):
            holder = module.parent(module.parent(lookup)) if isinstance(lookup, ast.Attribute) else lookup
            given = (
                holder.args[-1 if holder is not lookup else 1 :][:1] if isinstance(holder, ast.Call) else []
            )
            source = next(filter(None, (outside_source(inference, module, key) for key in given)), None)
            if source and "ours" in map(family.judge, inference.infer(module, owner)):
                how = f"Attributes are looked up by names that `{source}` gives"
                yield Exposure(module, lookup, how, ANY_CASE, "a key in data")


def _is_named_by_a_string(inference: Inference, cls: Class) -> bool:
    """As middleware is in a list of settings."""
    project = inference.project
    dotted = re.compile(rf"\w[.:]{re.escape(cls.name)}(?![\w.(])")
    for module in project.modules(project.paths_spelling(cls.name)):
        if is_test_file(module.path) or module.path.endswith(PROSE_SUFFIXES):
            continue
        texts = [value for _, value in module.strings_spelling(cls.name) if " " not in value]
        if any(map(dotted.search, texts if project.is_python(module.path) else [module.source.text])):
            return True
    return False


def _only_a_library_may_use(family: Family) -> Iterator[Exposure]:
    for heir in family.heirs():
        for base in family.ancestry(heir).libraries if not is_test_file(heir.module.path) else ():
            fact = family.inference.facts.of_base(base)
            if not family.name.startswith("_") and (fact is None or fact.uses is None):
                yield Exposure(heir.module, heir.node, f"No code uses it, but `{base}` is a base", holds=True)
                return


def _lookup_keywords(inference: Inference, name: str) -> Iterator[Use]:
    """`age__gt=5` names the attribute `age` for whichever code takes it apart."""
    project, word = inference.project, re.escape(name.encode())
    lookup = re.compile(rb"%s(?:__[a-zA-Z]\w*|(?<=[^\W_]__%s))\s*=" % (word, word))
    among = project.paths_containing([f"{name}__", f"__{name}"], project.python)
    for module in project.modules(project.paths_where(lookup.search, among)):
        for use in Spellings(inference, name, EXACT).in_code(module):
            if isinstance(use.node, ast.keyword) and use.node.arg != name:
                yield use


def _mirrors(family: Family) -> Iterator[Use]:
    """A serializer's or form's field reads the attribute of its own name from other objects."""
    inference = family.inference
    for rival in sorted(family.definers - family.members, key=lambda cls: (cls.module.path, cls.node.lineno)):
        statement, ancestry = family.declaration(rival), family.ancestry(rival)
        if not _is_field(statement) or not ancestry.libraries:
            continue
        facts = [inference.facts.of_base(base) for base in ancestry.outside if not is_standard(base)]
        nodes = [node for cls in ancestry.order for node in ast.walk(cls.node)]
        words = {
            getattr(node, "id", None) or getattr(node, "arg", None) or string_value(node) for node in nodes
        }
        if any(fact is None or not words.isdisjoint(fact.mirrors) for fact in facts):
            for found in rival.scope.bindings[family.key].occurrences:
                reason = f"This field of `{rival.name}` may read the attribute of its own name."
                yield identifier_use(rival.module, found.node, "definition").doubted(reason)
