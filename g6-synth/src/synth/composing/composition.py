"""Draws everything about one composed task: its world, chain, mess, rules and files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from random import Random
from typing import NamedTuple

from synth.composing import describing
from synth.composing.archive import Archive, make_mess, register_path, register_text
from synth.composing.catalogue import Catalogue
from synth.composing.chain import Chain, draw_any_chain, draw_chain, draw_outline, linked
from synth.composing.documents import TITLES, Filed, Papers, write_papers
from synth.composing.handbook import draft_procedure
from synth.composing.levels import Level
from synth.composing.parts.base import Outcome, Step
from synth.composing.parts.mess import Planting
from synth.composing.parts.selecting import DateWindow
from synth.composing.picking import Unfit
from synth.composing.tables import FILED, Register
from synth.composing.worlds.world import Facts, later, populate
from synth.content import Content

_OTHER_PROCEDURES = 3


class Quarter(DateWindow):
    """The period that an `expert` task is about. Some of its records are filed in the month after."""

    key = DateWindow.key

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "taken by folder": replace(self, column=FILED)}


class Assignment(NamedTuple):
    """A procedure to carry out for a quarter, and the documents that hold it."""

    quarter: Quarter
    filed: Filed
    papers: Papers


@dataclass(frozen=True)
class Composition:
    chain: Chain
    plantings: Sequence[Planting]
    archive: Archive
    registers: Mapping[str, Register]
    """Those that the chain or the mess needs."""
    description: str
    files: Mapping[str, str]
    near_misses: Mapping[str, Outcome]
    assignment: Assignment | None = None
    """Where the chain is, if the description doesn't state it."""


def compose(level: Level, parts: Catalogue, llm: Content, rng: Random) -> Composition:
    facts = populate(rng.choice(parts.worlds), level.size, llm, rng)
    quarter = _quarter(facts, rng) if level.handbook else None
    opening = [linked(quarter, facts.table, facts, [quarter.column])] if quarter else []
    chain = draw_chain(facts, draw_outline(level, rng), level, parts, rng, opening)
    scope = opening[0].after.rows if opening else facts.table.rows
    plantings, near_misses = make_mess(chain, scope, level, parts.messes, rng)
    near_misses |= dict([*chain.misreadings(), *chain.slips()])
    record_rules = [rng.choice(planting.mess.wordings(facts.table, facts)) for planting in plantings]

    references = {name: each for name, each in facts.registers.items() if name != facts.world.records}
    needed = {name for link in chain.links for name in link.step.registers()}
    registers = {name: each for name, each in references.items() if name in needed}
    registers |= {name: each for planting in plantings for name, each in planting.registers.items()}
    archive = Archive(facts, plantings)
    files = archive.files() | _clutter(facts, llm, rng) | dict(chain.delivery.files())
    for name, register in (registers | (references if level.handbook else {})).items():
        files[register_path(name)] = register_text(register)

    if not quarter:
        steps = [rng.choice(link.step.wordings(link.before, facts)) for link in chain.links]
        steps.append(rng.choice(chain.delivery.wordings(chain.result, facts)))
        description = describing.recipe(facts, record_rules, steps, rng)
        return Composition(chain, plantings, archive, registers, description, files, near_misses)

    chains = [chain, *_other_chains(chain, level, parts, rng)]
    codes, titles = rng.sample(range(11, 60), len(chains)), rng.sample(TITLES, len(chains))
    procedures = [
        Filed(f"PR{code}", title, draft_procedure(each, len(opening), parts, rng))
        for each, code, title in zip(chains, codes, titles, strict=True)
    ]
    papers = write_papers(facts, procedures, record_rules, llm, rng)
    files |= {path: text for each in chains for path, text in each.delivery.files().items()} | papers.files
    near_misses |= procedures[0].procedure.near_misses
    description = describing.goal(facts, titles[0], quarter, rng)
    assignment = Assignment(quarter, procedures[0], papers)
    return Composition(chain, plantings, archive, registers, description, files, near_misses, assignment)


def _quarter(facts: Facts, rng: Random) -> Quarter:
    """A calendar quarter with records before and after it."""
    rows = facts.table.rows
    day = date.fromisoformat(rows[int(len(rows) * rng.uniform(0.25, 0.7))]["date"])
    first = day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1).isoformat()
    last = later(later(first, 95)[:8] + "01", -1)
    return Quarter("date", first, last)


def _other_chains(chain: Chain, level: Level, parts: Catalogue, rng: Random) -> list[Chain]:
    """The handbook's other procedures, which nobody is asked to carry out."""
    chains: list[Chain] = []
    for _ in range(20 * _OTHER_PROCEDURES):
        if len(chains) < _OTHER_PROCEDURES:
            with suppress(Unfit):
                chains.append(
                    draw_any_chain(chain.facts, draw_outline(level, rng), level, parts, rng, chain.links[:1])
                )
    return chains


def _clutter(facts: Facts, llm: Content, rng: Random) -> dict[str, str]:
    paths = rng.sample(facts.world.clutter, rng.randint(1, len(facts.world.clutter) - 1))
    texts = llm.paragraphs(len(paths), facts.world.records, facts.world.sentences)
    return {path: text + rng.choice(["\n", "\r\n", ""]) for path, text in zip(paths, texts, strict=True)}
