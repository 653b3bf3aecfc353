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
from synth.composing.consulting import draw_consultation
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

_OTHER_PROCEDURES = 2


class Quarter(DateWindow):
    """The period that an `expert` task is about. Some of its records are filed in the month after."""

    key = DateWindow.key

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "taken by folder": replace(self, column=FILED)}


class Assignment(NamedTuple):
    """A procedure to carry out for a quarter, the one that it consults, and the documents that hold them."""

    quarter: Quarter
    main: Filed
    source: Filed
    source_chain: Chain
    papers: Papers


@dataclass(frozen=True)
class Composition:
    chain: Chain
    plantings: Sequence[Planting]
    archive: Archive
    registers: Mapping[str, Register]
    """Those that the chains or the mess need."""
    description: str
    files: Mapping[str, str]
    near_misses: Mapping[str, Outcome]
    assignment: Assignment | None = None
    """Where the chain is, if the description doesn't state it."""

    @property
    def structure(self) -> dict[str, object]:
        """The messes are sorted, since their order means nothing."""
        consulted = self.assignment.source_chain.links[1:] if self.assignment else []
        messes = sorted(planting.mess.key for planting in self.plantings)
        return self.chain.structure([*messes, *(link.step.key for link in consulted)])


def compose(level: Level, parts: Catalogue, llm: Content, rng: Random) -> Composition:
    facts = populate(rng.choice(parts.worlds), level.size, llm, rng)
    return (_with_handbook if level.handbook else _with_recipe)(facts, level, parts, llm, rng)


def _with_recipe(facts: Facts, level: Level, parts: Catalogue, llm: Content, rng: Random) -> Composition:
    chain = draw_chain(facts, draw_outline(level, rng), level, parts, rng)
    plantings, near_misses = make_mess(chain, facts.table.rows, chain.outcome_from, level, parts.messes, rng)
    near_misses |= dict([*chain.misreadings(), *chain.slips()])
    archive, registers = Archive(facts, plantings), _registers([chain], plantings)
    files = _files([chain], archive, registers, llm, rng)
    steps = [rng.choice(link.step.wordings(link.before, facts)) for link in chain.links]
    steps.append(rng.choice(chain.delivery.wordings(chain.result, facts)))
    description = describing.recipe(facts, _record_rules(facts, plantings, rng), steps, rng)
    return Composition(chain, plantings, archive, registers, description, files, near_misses)


def _with_handbook(facts: Facts, level: Level, parts: Catalogue, llm: Content, rng: Random) -> Composition:
    codes = [f"PR{number}" for number in rng.sample(range(11, 60), 2 + _OTHER_PROCEDURES)]
    quarter = _quarter(facts, rng)
    period = linked(quarter, facts.table, facts, [quarter.column])
    consultation = draw_consultation(facts, period, codes[1], level, parts, rng)
    chain, feeding = consultation.main, consultation.feeding()
    plantings, near_misses = make_mess(
        chain, period.after.rows, consultation.outcome_from, level, parts.messes, rng
    )
    near_misses |= dict([*chain.misreadings(), *chain.slips()])
    near_misses |= {f"{name}, in {codes[1]}": miss for name, miss in feeding.misreadings()}

    chains = [chain, feeding, *_other_chains(chain, level, parts, rng)]
    procedures = [
        Filed(code, title, draft_procedure(each, parts, rng))
        for each, code, title in zip(chains, codes, rng.sample(TITLES, len(codes)), strict=False)
    ]
    main, source = procedures[:2]
    for filed in (main, source):
        near_misses |= {
            f"{name}, in {filed.code}": miss for name, miss in filed.procedure.near_misses.items()
        }
    papers = write_papers(facts, procedures, _record_rules(facts, plantings, rng), llm, rng)

    archive, registers = Archive(facts, plantings), _registers(chains[:2], plantings)
    every_register = {name: each for name, each in facts.registers.items() if name != facts.world.records}
    files = _files(chains, archive, every_register | registers, llm, rng) | papers.files
    description = describing.goal(facts, main.title, quarter, rng)
    assignment = Assignment(quarter, main, source, consultation.source, papers)
    return Composition(chain, plantings, archive, registers, description, files, near_misses, assignment)


def _record_rules(facts: Facts, plantings: Sequence[Planting], rng: Random) -> list[str]:
    return [rng.choice(planting.mess.wordings(facts.table, facts)) for planting in plantings]


def _registers(chains: Sequence[Chain], plantings: Sequence[Planting]) -> dict[str, Register]:
    facts = chains[0].facts
    needed = {name for chain in chains for link in chain.links for name in link.step.registers()}
    registers = {name: facts.registers[name] for name in sorted(needed - {facts.world.records})}
    return registers | {name: each for planting in plantings for name, each in planting.registers.items()}


def _files(
    chains: Sequence[Chain], archive: Archive, registers: Mapping[str, Register], llm: Content, rng: Random
) -> dict[str, str]:
    files = archive.files() | _clutter(chains[0].facts, llm, rng)
    files |= {path: text for chain in chains for path, text in chain.delivery.files().items()}
    return files | {register_path(name): register_text(each) for name, each in registers.items()}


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
