"""Settles doubted places by what the tests did at them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from g6.code.meta_programming.evidence.observer.instrumenting import LOOKUPS
from g6.code.meta_programming.evidence.observer.places import function_place, name_at, node_place
from g6.code.meta_programming.evidence.recording import SHARED, Recording, Sighting
from g6.code.meta_programming.evidence.subject import Finding, Subject, home_of, place_of
from g6.code.meta_programming.evidence.variables import Variables
from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name
from g6.code.meta_programming.workspace.snapshot import Snapshot

Grounds = Literal["observed", "same_variable", "own_test", "mixed", "no_evidence"]
_CHOICES: dict[Finding, Choice] = {"subject": "rename", "other": "skip"}
_SHOWN_LABELS = 4


@dataclass(frozen=True)
class Testimony:
    """What the tests say of one place. With no `choice`, it stays uncertain."""

    choice: Choice | None
    grounds: Grounds
    seen: list[str] = field(default_factory=list)
    own_tests: Sequence[str] = ()
    """For `own_test`: the choice stands only if these pass after the edit."""


def may_be_settled(use: Use) -> bool:
    """A contract with the outside is beyond any test, and so is a file that was not read."""
    return use.doubt is not None and use.doubt.cause in ("unknown_object", "by_name")


class Witness:
    """Answers for the doubts of one proposal, from a recording of the same snapshot."""

    def __init__(self, project: Snapshot, proposal: Proposal, recording: Recording) -> None:
        self.project, self.proposal, self.recording = project, proposal, recording
        self.subject = Subject.of(proposal)
        self.variables = Variables(project, recording.loaded)

    def testify(self, use: Use) -> Testimony:
        assert use.doubt is not None
        if use.node is None or use.module.host is not use.module:
            return Testimony(None, "no_evidence")
        testimony = Testimony(None, "no_evidence")
        if use.is_editable and use.respell is None:
            testimony = self._of_definition(use) if use.kind == "definition" else self._of_spelling(use)
        elif not use.is_editable and name_at(place_of(use) or "") in self.subject.names:
            testimony = self._of_spelling(use)
            if testimony.choice == "rename":  # It is a use, and one that the refactoring can't change.
                return replace(testimony, choice=None)
        is_open = testimony.grounds == "no_evidence" and use.doubt.cause == "by_name"
        if is_open and (tests := self._own_tests(use.module, use.node)):
            return Testimony("skip", "own_test", testimony.seen, tests)
        return testimony

    def computed_reads(self) -> list[str]:
        """`path:line` of each lookup that reached the subject by a name which is written nowhere."""
        seen = self.recording.sightings.get(f":{self.proposal.word}", ())
        return sorted({_line_of(one.through) for one in seen if self.subject.holds(one)})

    def _of_spelling(self, use: Use) -> Testimony:
        assert use.doubt is not None
        node = use.node
        # Here the doubt is what made the attribute, or which code a patch is meant for, and not whose it is.
        if use.doubt.cause == "by_name" and (isinstance(node, ast.Attribute) or use.kind == "lookup"):
            return Testimony(None, "no_evidence")
        seen = self._seen_at([place_of(use)])
        is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
        finding = self.subject.finding(seen, is_assigned=is_assigned)
        if finding == "subject" and not all(self._is_only_looked_up(one.through) for one in seen):
            finding = "mixed"
        if seen or not isinstance(node, ast.Attribute):
            return _testimony(finding, "observed", seen)
        places = self.variables.places_like(use.module, node.value)
        seen = self._seen_at(places)
        finding = self.subject.finding(seen)
        if finding == "other":  # That it has other attributes does not show that it has this one.
            finding = self.subject.finding(self._seen_at(p for p in places if name_at(p) == node.attr))
        return _testimony(finding, "same_variable", seen)

    def _of_definition(self, use: Use) -> Testimony:
        """Another class's attribute must follow if the class inherits the subject, or stands in for it."""
        home = home_of(use)
        met = self._sightings_by_home.get(home or "", [])
        certain = set(map(place_of, self.proposal.certain))
        if following := [one for place, one in met if place in certain or self.subject.holds(one)]:
            return _testimony("subject", "observed", following)
        doubted = set(map(place_of, self.proposal.doubted))
        places = {place for place, _ in met if place != home}
        findings = {self.subject.finding(self._seen_at([place])) for place in places & doubted}
        finding: Finding = "mixed" if "mixed" in findings else "other" if places else "nothing"
        return _testimony(finding, "observed", [one for place, one in met if place != home])

    @cached_property
    def _sightings_by_home(self) -> Mapping[str, list[tuple[str, Sighting]]]:
        """For each class: where the name was applied to it, and the making of it and its subclasses."""
        by_home = defaultdict(list)
        for place, seen in self.recording.sightings.items():
            for one in seen:
                is_making = one.homes[:1] == (place,)
                if name_at(place) == self.proposal.word or (is_making and self.subject.holds(one)):
                    for home in one.homes:
                        by_home[home].append((place, one))
        return by_home

    def _seen_at(self, places: Iterable[str | None]) -> list[Sighting]:
        return [one for place in places for one in self.recording.sightings.get(place or "", ())]

    def _is_only_looked_up(self, site: str) -> bool:
        """In `{key: getattr(self, key) for key in FIELDS}` the name is data too, which must not change."""
        if not site:
            return True
        module = self.project.module(site.rsplit(":", 4)[0])
        calls = module.source.nodes_on([int(site.rsplit(":", 4)[1])]) if module else ()
        for call in calls:
            if module and isinstance(call, ast.Call) and node_place(module.path, call) == site:
                found = module.scopes.occurrence_of(call.args[1])
                reads = found.binding.occurrences if found and found.binding else None
                return reads is not None and all(one.binds or _is_lookup(module, one.node) for one in reads)
        return False

    def _own_tests(self, module: Module, node: ast.AST) -> list[str]:
        """The tests in whose own function the place lies and ran. No other code depends on such a place."""
        around = list(module.ancestry(node))
        functions = [parent for _, parent in around if isinstance(parent, FunctionNode)]
        if not functions:
            return []
        test = functions[-1]
        classes = [parent.name for _, parent in module.ancestry(test) if isinstance(parent, ast.ClassDef)]
        entered = self.recording.ran.get(function_place(module.path, [*reversed(classes), test.name]), [])
        if SHARED in entered:
            return []
        tests = [self.recording.tests[number] for number in entered]
        if any(one.name.partition("[")[0].rpartition("::")[2] != test.name for one in tests):
            return []
        block = next(_blocks_around(around[: [parent for _, parent in around].index(test) + 1]), None)
        ran = self.recording.ran.get(node_place(module.path, block[0]), []) if block else entered
        passed = (self.recording.tests[number] for number in ran if number in entered)
        return [one.name for one in passed if one.outcome == "passed"]


def _blocks_around(ancestry: Iterable[tuple[ast.AST, ast.AST]]) -> Iterator[list[ast.stmt]]:
    for child, parent in ancestry:
        if isinstance(child, ast.stmt):
            yield next(
                part for _, part in ast.iter_fields(parent) if isinstance(part, list) and child in part
            )


def _is_lookup(module: Module, name: ast.AST) -> bool:
    parent = module.parent(name)
    is_argument = isinstance(parent, ast.Call) and last_name(parent) in LOOKUPS and name in parent.args[1:2]
    return is_argument or isinstance(module.statement_of(name), ast.Raise)


def _line_of(site: str) -> str:
    return ":".join(site.rsplit(":", 4)[:2])


def _testimony(finding: Finding, grounds: Grounds, seen: Iterable[Sighting]) -> Testimony:
    labels = sorted({one.label for one in seen})[:_SHOWN_LABELS]
    if finding in _CHOICES:
        return Testimony(_CHOICES[finding], grounds, labels)
    return Testimony(None, "mixed" if finding == "mixed" else "no_evidence", labels)
