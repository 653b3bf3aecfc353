"""A chain as a PostgreSQL task. Its oracle is each step's SQL, and its verifier each step's Python piece."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import cast

from g6_synth_postgres.blueprint import PostgresBlueprint, verifier_text
from g6_synth_postgres.composed import verifier
from g6_synth_postgres.composed.deliveries import DELIVERIES, SqlDelivery, type_of
from g6_synth_postgres.generators.base import Wording, description
from g6_synth_postgres.scripts.tables import ID, Column, Table
from synth.composing import Register, Step
from synth.composing.other_services import Chain, chain_for_service
from synth.content import Content
from synth.generators import Difficulty

# A query reads any number of rows, so there can be more than would be fair in files.
_TIMES_THE_RECORDS = 4


def composed_blueprint(difficulty: Difficulty, llm: Content, rng: Random) -> PostgresBlueprint:
    chain = chain_for_service(
        difficulty,
        llm,
        rng,
        deliveries=DELIVERIES,
        supports=lambda step: step.sql("rows") is not None,
        register_place="the table `{}`",
        times_the_records=_TIMES_THE_RECORDS,
    )
    facts, steps = chain.facts, [link.step for link in chain.links]
    needed = [facts.world.records, *sorted({name for step in steps for name in step.registers()})]
    tables = [_table(name, facts.registers[name]) for name in needed]
    rules = {"records": needed[0], "calls": [part.call() for part in [*steps, chain.delivery]]}
    pieces = sorted({step.verifier for step in steps}, key=lambda module: module.__name__)
    return PostgresBlueprint(
        state=tables,
        description=description(_wording(chain, rng), rng),
        verifier=verifier_text(verifier, tables, rules, *pieces),
        solution=_sql(chain, steps),
        near_misses=dict(_near_misses(chain)),
        meta={"structure": chain.structure()},
    )


def _table(name: str, register: Register) -> Table:
    optional = [column for column, kind in register.columns.items() if kind in ("end", "link")]
    columns = [
        Column(each, type_of(kind), nullable=each in optional) for each, kind in register.columns.items()
    ]
    rows = [
        {"id": number}
        | {each: row[each] for each in register.columns}
        | {each: None for each in optional if not row[each]}
        for number, row in enumerate(register.rows, 1)
    ]
    return Table(name, [ID, *columns], rows)


def _wording(chain: Chain, rng: Random) -> Wording:
    facts, world = chain.facts, chain.facts.world
    opening = (
        f"The table `{world.records}` has one row for each {world.noun}. Its `tags` are joined by `;`, and "
        '"empty" means NULL. Text sorts as in the collation `C`. Start from all its rows. Each step works on '
        "what the one before it leaves, and only the last one changes the database."
    )
    steps = [rng.choice(link.step.wordings(link.before, facts)) for link in chain.links]
    steps.append(rng.choice(chain.delivery.wordings(chain.result, facts)))
    return Wording([f"Review the {world.records}", f"Work through the {world.records}"], [opening], steps)


def _sql(chain: Chain, steps: Sequence[Step | None]) -> str:
    source, definitions = chain.facts.world.records, []
    for number, step in enumerate(filter(None, steps), 1):
        definitions.append(f"step_{number} AS ({step.sql(source)})")
        source = f"step_{number}"
    query = ("WITH " + ",\n".join(definitions) + "\n" if definitions else "") + f"SELECT * FROM {source}"
    return cast(SqlDelivery, chain.delivery).statements(query)


def _near_misses(chain: Chain) -> Iterator[tuple[str, str]]:
    steps = [link.step for link in chain.links]
    for name, index, mistaken in chain.mistaken_steps():
        yield name, _sql(chain, [*steps[:index], mistaken, *steps[index + 1 :]])
