"""Two chains over one period, of which the main one takes a figure for each group from the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Self, cast

from synth.blueprint import Discard
from synth.composing.catalogue import Catalogue
from synth.composing.chain import Chain, Link, Outline, draw_chain, draw_outline
from synth.composing.checking import columns
from synth.composing.levels import Level
from synth.composing.parts.base import AddColumn, Delivery, Outcome, Step, mistake
from synth.composing.picking import Picker, Unfit, require
from synth.composing.tables import Registers, Rows, Table
from synth.composing.worlds.world import Facts

_PAIR_TRIES = 40
_SOURCE_STEPS = (3, 4)


@dataclass(frozen=True)
class HandOver(Delivery):
    """Ends the source chain, which writes nothing."""

    verifier: ClassVar[ModuleType] = columns
    on: str
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        require(pick.table.ungrouped and pick.table.key in pick.facts.table.columns)
        return cls(pick.table.key, pick.column("number"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"The `{self.column}` of each group that is left is this procedure's figure for that "
            f"`{self.on}`. Nothing is written.",
        )

    def figures(self, rows: Rows) -> dict[str, int]:
        return {row[self.on]: row[self.column] for row in rows}

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome(writes={name: str(figure) for name, figure in self.figures(rows).items()})


@dataclass(frozen=True)
class FromProcedure(AddColumn):
    stage = "join"
    verifier: ClassVar[ModuleType] = columns
    on: str
    code: str
    figures: Mapping[str, int] | None = mistake(None)
    """The oracle's. The verifier works them out from the handbook."""
    some_lack_one: bool = mistake(False)
    drops_those: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        """Only `draw_consultation` knows the source chain, so no notice rewords this step."""
        raise Unfit

    @classmethod
    def consulting(cls, source: Chain, code: str, pick: Picker) -> Self:
        on, figures = pick.named(source.result.key), _figures(source, source.result.rows)
        return cls(f"{on}_figure", on, code, figures, any(row[on] not in figures for row in pick.table.rows))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the figure that {self.code} gives for its `{self.on}`"
            f"{', or 0 if it gives none' * self.some_lack_one}. Work {self.code} out as it stands today, "
            f"starting afresh from all the {table.nouns} of the same period.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        figures = self.figures or {}
        kept = [row for row in rows if row[self.on] in figures or not self.drops_those]
        return [{**row, self.name: figures.get(row[self.on], 0)} for row in kept]

    def misreadings(self) -> Mapping[str, Step | None]:
        lacking = {"those without one dropped": replace(self, drops_those=True)} if self.some_lack_one else {}
        return {"no figures": replace(self, figures=None), **lacking}


def _figures(source: Chain, groups: Rows) -> dict[str, int]:
    return cast(HandOver, source.delivery).figures(groups)


class Consultation(NamedTuple):
    main: Chain
    source: Chain
    place: int
    """Of the step in `main` that takes the figures."""

    def taking(self, groups: Rows) -> FromProcedure:
        """That step, if the source chain ended with these groups."""
        step = cast(FromProcedure, self.main.links[self.place].step)
        return replace(step, figures=_figures(self.source, groups))

    def outcome_from(self, records: Rows) -> Outcome:
        """The answer if both chains got these records."""
        links = list(self.main.links)
        links[self.place] = links[self.place]._replace(step=self.taking(self.source.rows_from(records)))
        return replace(self.main, links=links).outcome_from(records)

    def feeding(self) -> Chain:
        """The source chain, with the main chain's answer as its own, so that its mistakes are followed up."""
        return replace(self.source, delivery=_Feeding(**vars(self.source.delivery), consultation=self))


@dataclass(frozen=True)
class _Feeding(HandOver):
    consultation: Consultation

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        raise Unfit

    def call(self) -> tuple[str, dict[str, Any]]:
        return self.consultation.source.delivery.call()

    def outcome(self, rows: Rows) -> Outcome:
        return self.consultation.main.outcome_with(self.consultation.place, self.consultation.taking(rows))


def draw_consultation(
    facts: Facts, period: Link, code: str, level: Level, parts: Catalogue, rng: Random
) -> Consultation:
    """Chains in which every rule of either matters to the answer. `code` names the source's procedure."""
    outline, source_parts = draw_outline(level, rng), parts._replace(deliveries=[HandOver])
    for _ in range(_PAIR_TRIES):
        source_outline = Outline(rng.choice(_SOURCE_STEPS), touches_records=False)
        source = draw_chain(facts, source_outline, level, source_parts, rng, [period])
        place = rng.randint(1, outline.length // 2)
        given = {place: partial(FromProcedure.consulting, source, code)}
        main = draw_chain(facts, outline._replace(given=given), level, parts, rng, [period])
        consultation = Consultation(main, source, place)
        if all(outcome != main.answer for _, outcome in consultation.feeding().misreadings()):
            return consultation
    raise Discard("no two chains were found in which every rule matters")
