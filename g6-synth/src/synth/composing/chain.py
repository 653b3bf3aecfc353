"""A chain of parts over a table, and how one is drawn in which every rule matters."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

from synth.blueprint import Discard
from synth.composing.catalogue import Catalogue
from synth.composing.levels import Level
from synth.composing.parts.base import Delivery, Outcome, Stage, Step
from synth.composing.picking import Picker, Unfit, require
from synth.composing.tables import MEMBERS, Rows, Table
from synth.composing.worlds.world import Facts

_CHAIN_TRIES = 300
_PART_TRIES = 25
_FEWEST_ROWS = 3
_SHARE_TOUCHING_RECORDS = 0.3


class Link(NamedTuple):
    step: Step
    before: Table
    after: Table
    used: Sequence[str]


@dataclass(frozen=True)
class Chain:
    facts: Facts
    links: Sequence[Link]
    delivery: Delivery
    delivered_columns: Sequence[str]

    @property
    def result(self) -> Table:
        return self.links[-1].after

    @cached_property
    def answer(self) -> Outcome:
        return self.delivery.outcome(self.result.rows)

    @property
    def used(self) -> list[str]:
        return [*(name for link in self.links for name in link.used), *self.delivered_columns]

    @property
    def counted(self) -> Rows:
        """The records that reach the answer, by themselves or in a group."""
        return [member for row in self.result.rows for member in row.get(MEMBERS, [row])]

    def structure(self, before: Iterable[str] = ()) -> dict[str, object]:
        """`synth.structure` in `meta.json`. `before` names the parts that come before this chain."""
        keys = [*before, *(link.step.key for link in self.links), self.delivery.key]
        return {"world": self.facts.world.name, "chain": keys}

    def rows_from(self, rows: Rows, start: int = 0) -> Rows:
        """What would be delivered if the step at `start` got these rows."""
        for link in self.links[start:]:
            rows = link.step.apply(rows, self.facts.registers)
        return rows

    def outcome_from(self, rows: Rows, start: int = 0) -> Outcome:
        return self.delivery.outcome(self.rows_from(rows, start))

    def outcome_with(self, index: int, step: Step | None) -> Outcome:
        """The answer with another step, or none, in place of the one at `index`."""
        rows = self.links[index].before.rows
        return self.outcome_from(step.apply(rows, self.facts.registers) if step else rows, index + 1)

    def misreadings(self) -> Iterator[tuple[str, Outcome]]:
        """For each rule that is stated, the answer of someone who ignores it."""
        for name, delivery in self.delivery.misreadings().items():
            yield f"{self.delivery.key}: {name}", delivery.outcome(self.result.rows)
        for index, link in enumerate(self.links):
            for name, step in link.step.misreadings().items():
                yield f"{link.step.key}: {name}", self.outcome_with(index, step)

    def mistaken_steps(self) -> Iterator[tuple[str, int, Step | None]]:
        """Each misreading and slip that changes the answer: its name, its step's index, and the step."""
        for index, link in enumerate(self.links):
            for name, step in {**link.step.misreadings(), **link.step.slips()}.items():
                if self.outcome_with(index, step) != self.answer:
                    yield f"{link.step.key}: {name}", index, step

    def slips(self) -> Iterator[tuple[str, Outcome]]:
        """The answers of the slips that change it."""
        for index, link in enumerate(self.links):
            for name, step in link.step.slips().items():
                if (outcome := self.outcome_with(index, step)) != self.answer:
                    yield f"{link.step.key}: {name}", outcome


def linked(step: Step, table: Table, facts: Facts, used: Sequence[str]) -> Link:
    rows = step.apply(table.rows, facts.registers)
    shape = step.shape(replace(table, unused=[name for name in table.unused if name not in used]))
    return Link(step, table, replace(shape, rows=rows), used)


def draw_link(part: type[Step], table: Table, facts: Facts, rng: Random, least_share: float = 0.5) -> Link:
    """Raises `Unfit` unless the part does something here, and leaves enough to go on with."""
    pick = Picker(facts, table, rng)
    link = linked(part.draw(pick), table, facts, pick.used)
    left = len(link.after.rows)
    require(left >= _FEWEST_ROWS)
    require(left != len(table.rows) or link.after.columns.keys() != table.columns.keys())
    require(part.stage != "select" or left >= len(table.rows) * least_share)
    return link


class Outline(NamedTuple):
    """What is settled before any part is drawn, so that chains that are easy to find don't prevail."""

    length: int
    touches_records: bool
    """Whether the delivery moves or edits the records' files."""
    given: Mapping[int, Callable[[Picker], Step]] = {}
    """By place in the chain, how to draw a step that must be there."""


def draw_outline(level: Level, rng: Random) -> Outline:
    return Outline(rng.choice(level.steps), touches_records=rng.random() < _SHARE_TOUCHING_RECORDS)


def draw_chain(
    facts: Facts, outline: Outline, level: Level, parts: Catalogue, rng: Random, opening: Sequence[Link] = ()
) -> Chain:
    """A chain that starts with `opening`, and whose answer changes if any one of its rules is ignored."""
    for _ in range(_CHAIN_TRIES):
        try:
            chain = draw_any_chain(facts, outline, level, parts, rng, opening)
        except Unfit:
            continue
        if all(outcome != chain.answer for _, outcome in chain.misreadings()):
            return chain
    raise Discard("no chain was found in which every rule matters")


def draw_any_chain(
    facts: Facts, outline: Outline, level: Level, parts: Catalogue, rng: Random, opening: Sequence[Link]
) -> Chain:
    """A well-typed chain, in which some rules may not matter. Raises `Unfit` at a dead end."""
    links = list(opening)
    for steps_left in range(outline.length, 0, -1):
        table = links[-1].after if links else facts.table
        if draw := outline.given.get(len(links)):
            pick = Picker(facts, table, rng)
            links.append(linked(draw(pick), table, facts, pick.used))
            continue
        free = [part for part in parts.steps if all(part.key != link.step.key for link in links)]
        weights = _stage_weights(table, steps_left, outline, level)
        links.append(_next_link(free, weights, table, facts, level, rng))
    table = links[-1].after
    require(len(table.rows) <= level.longest_answer)
    deliveries = [part for part in parts.deliveries if part.touches_records == outline.touches_records]
    for part in rng.sample(deliveries, len(deliveries)):
        pick = Picker(facts, table, rng)
        with suppress(Unfit):
            delivery = part.draw(pick)
            require(set(table.unused) <= set(pick.used))
            return Chain(facts, links, delivery, pick.used)
    raise Unfit


def _next_link(
    parts: Sequence[type[Step]],
    weights: Mapping[Stage, float],
    table: Table,
    facts: Facts,
    level: Level,
    rng: Random,
) -> Link:
    for stage in rng.choices(list(weights), list(weights.values()), k=_PART_TRIES):
        if choices := [part for part in parts if part.stage == stage]:
            (part,) = rng.choices(
                choices, [level.compare_weight if each.compares_rows else 1 for each in choices]
            )
            with suppress(Unfit):
                return draw_link(part, table, facts, rng, level.least_share)
    raise Unfit


def _stage_weights(table: Table, steps_left: int, outline: Outline, level: Level) -> dict[Stage, float]:
    """Joins and selections come early, and grouping and ranking late. New columns must find a use."""
    late = steps_left <= max(2, outline.length // 3)
    adding = 0.3 if len(table.unused) >= min(2, steps_left) else 2.5
    if table.ungrouped:
        return {"select": 2, "join": adding / 2, "derive": adding / 3, "group": 6, "rank": 2}
    shrinking = 3 if len(table.rows) > level.longest_answer else 1
    # To touch the records' files, a chain needs two more steps to thin its groups and take them apart.
    grouping = steps_left == 3 if outline.touches_records else late
    return {
        "select": 3,
        "join": adding * 0.7,
        "derive": adding,
        "group": 2 * shrinking * grouping,
        "rank": 1.2 * shrinking * late,
    }
