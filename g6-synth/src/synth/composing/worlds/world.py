"""A world's vocabulary, and the records and registers that are drawn from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from synth.composing.tables import FILED, PATH, Kind, Register, Row, Rows, Table
from synth.composing.worlds.formats import FORMATS
from synth.content import Content

BODY = "_body"
"""In a record's row: the free text of its file."""
NAME_ENDINGS = ("", "", "", "", "_b", "_2", "_new", "_resent")
_SHARE_FILED_LATE = 0.15
_DAYS_A_LEDGER = 3
_WORD = re.compile(r"[a-z][a-z0-9_]*")


class Measure(NamedTuple):
    """A world's main number. A thousand of `unit` make one `large_unit`."""

    name: str
    choices: range
    unit: str
    large_unit: str


@dataclass(frozen=True)
class World:
    """A vocabulary for records. Raises `ValueError` for one that some part could not work with."""

    name: str
    openings: Sequence[str]
    noun: str
    folder: str
    extensions: Sequence[str]
    one_per_file: bool
    key: str
    id_prefix: str
    party: str
    party_code: str
    """A template with `{number}`, and perhaps `{surname}`."""
    party_name: str
    """A template with `{person}` or `{surname}`."""
    categories: Mapping[str, Sequence[str]]
    measure: Measure
    count: str
    end: str
    tags: Sequence[str]
    subjects: tuple[Sequence[str], Sequence[str]]
    """A subject is one word of each list."""
    party_categories: Mapping[str, Sequence[str]]
    party_limit: str
    history: tuple[str, Sequence[str]]
    """A category of a party that changes over time, and its values."""
    sentences: Sequence[str]
    clutter: Sequence[str]
    """Paths of files that hold no records."""

    def __post_init__(self) -> None:
        vocabularies = [*self.categories.values(), *self.party_categories.values(), self.history[1]]
        names = [*self.categories, *self.party_categories, self.history[0], self.measure.name]
        names += [self.noun, self.key, self.party, self.count, self.end, self.party_limit]
        words = [*names, *self.tags, *(word for each in [*vocabularies, *self.subjects] for word in each)]
        usable = [name for name, each in FORMATS.items() if self.one_per_file or each.holds_many]
        needs = {
            f"extensions among {', '.join(usable)}": self.extensions and set(self.extensions) <= set(usable),
            "the party `sender` to be in `.eml` files": self.party == "sender"
            or "eml" not in self.extensions,
            "names and values that are single lower-case words": all(map(_WORD.fullmatch, words)),
            "a category, and a party category": self.categories and self.party_categories,
            "2 to 8 values in each category": all(2 <= len(values) <= 8 for values in vocabularies),
            "3 or more tags": len(self.tags) >= 3,
            "2 or more paths of clutter": len(self.clutter) >= 2,
        }
        if unmet := [need for need, met in needs.items() if not met]:
            raise ValueError(f"the world {self.name} needs {'; and '.join(unmet)}")

    @property
    def columns(self) -> dict[str, Kind]:
        categories: dict[str, Kind] = dict.fromkeys(self.categories, "category")
        return {
            self.key: "id",
            "date": "date",
            self.party: "party",
            "subject": "text",
            **categories,
            self.measure.name: "number",
            self.count: "number",
            "tags": "tags",
            self.end: "end",
            "follows": "link",
        }

    @property
    def records(self) -> str:
        """The name of the register of all records."""
        return f"{self.noun}s"

    @property
    def parties(self) -> str:
        """The name of the register of parties."""
        return f"{self.party}s"

    def path_for(self, row: Row, rng: Random) -> str:
        """A file for this record, in the folder of the month in which it was filed."""
        month, day = row[FILED][:7], int(row[FILED][8:])
        if self.one_per_file:
            name = f"{row[self.key]}{rng.choice(NAME_ENDINGS)}.{rng.choice(self.extensions)}"
        else:
            batch = (day - 1) // _DAYS_A_LEDGER
            extension = self.extensions[batch % len(self.extensions)]
            name = f"{self.records}-{month}-{batch * _DAYS_A_LEDGER + 1:02d}.{extension}"
        return f"{self.folder}/{month}/{name}"


class Size(NamedTuple):
    records: int
    months: int
    parties: int


@dataclass(frozen=True)
class Facts:
    """What is true in one task's world, before any mess is made of it."""

    world: World
    table: Table
    registers: Mapping[str, Register]
    today: str
    """A day after every date in the records."""
    register_place: str = "`reference/{}.csv`"
    """How a description names a register."""

    def cite(self, register: str) -> str:
        return self.register_place.format(register)


def later(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def populate(world: World, size: Size, llm: Content, rng: Random) -> Facts:
    first = date(rng.randint(2021, 2024), rng.choice([1, 4, 7, 10]), 1).isoformat()
    days = size.months * 30
    parties = _parties(world, size.parties, llm, rng)
    rows = _records(world, size.records, first, days, parties, llm, rng)
    registers = {
        world.records: Register(world.columns, rows),
        world.parties: parties,
        f"{world.party}_history": _history(world, parties, first, days, rng),
        **_category_registers(world, rng),
    }
    table = Table(rows, world.columns, world.key, world.noun)
    return Facts(world, table, registers, today=later(first, days + 35))


def party_code(world: World, person: str, number: int) -> str:
    return world.party_code.format(number=number, surname=person.split()[-1].lower())


def _parties(world: World, count: int, llm: Content, rng: Random) -> Register:
    rows: Rows = []
    for person, number in zip(llm.people(count), rng.sample(range(10, 60), count), strict=True):
        rows.append(
            {
                world.party: party_code(world, person, number),
                "name": world.party_name.format(person=person, surname=person.split()[-1]),
                **{name: rng.choice(values) for name, values in world.party_categories.items()},
                world.party_limit: rng.choice(world.measure.choices),
                "parent": rng.choice(rows[-3:])[world.party] if len(rows) > 2 and rng.random() < 0.65 else "",
            }
        )
    categories: dict[str, Kind] = dict.fromkeys(world.party_categories, "category")
    columns: dict[str, Kind] = {
        world.party: "party",
        "name": "text",
        **categories,
        world.party_limit: "number",
        "parent": "link",
    }
    return Register(columns, sorted(rows, key=lambda row: row[world.party]))


def _records(
    world: World, count: int, first: str, days: int, parties: Register, llm: Content, rng: Random
) -> Rows:
    bodies = llm.paragraphs(min(count // 6, 30), world.records, world.sentences) if world.one_per_file else []
    calendar = [later(first, offset) for offset in range(days + 30)]
    number, rows = rng.randrange(1000, 4000), list[Row]()
    for offset in sorted(rng.choices(range(days), k=count)):
        # The gaps leave room for the ids of drafts and other entries that don't count.
        number += rng.randint(2, 5)
        row = {
            world.key: f"{world.id_prefix}{number}",
            "date": calendar[offset],
            world.party: rng.choice(parties.rows)[world.party],
            "subject": f"{rng.choice(world.subjects[0])} {rng.choice(world.subjects[1])}",
            **{name: rng.choice(values) for name, values in world.categories.items()},
            world.measure.name: rng.choice(world.measure.choices),
            world.count: rng.choice((1, 1, 2, 2, 3, 4, 5, 6)),
            "tags": ";".join(rng.sample(world.tags, rng.choice((0, 1, 1, 2, 2, 3)))),
            world.end: calendar[offset + rng.randint(1, 25)] if rng.random() < 0.7 else "",
            "follows": rng.choice(rows[-25:])[world.key] if rows and rng.random() < 0.3 else "",
            FILED: calendar[offset + (rng.randint(8, 27) if rng.random() < _SHARE_FILED_LATE else 0)],
            BODY: rng.choice(bodies) if bodies else "",
        }
        row[PATH] = world.path_for(row, rng)
        rows.append(row)
    return rows


def _history(world: World, parties: Register, first: str, days: int, rng: Random) -> Register:
    name, values = world.history
    rows = [
        {world.party: party[world.party], "since": later(first, offset), name: rng.choice(values)}
        for party in parties.rows
        for offset in [-rng.randint(30, 400), *rng.sample(range(days), 1 + days // 130)]
    ]
    columns: dict[str, Kind] = {world.party: "party", "since": "date", name: "category"}
    return Register(columns, sorted(rows, key=lambda row: row["since"]))


def _category_registers(world: World, rng: Random) -> dict[str, Register]:
    rated, rated_values = list(world.categories.items())[-1]
    served, served_values = next(iter(world.party_categories.items()))
    weights = rng.sample(range(2, 10), len(rated_values))
    desks = rng.sample(["amber", "birch", "cedar", "delta", "ember", "flint"], 3)
    return {
        f"{rated}_weights": Register(
            {rated: "category", "weight": "number"},
            [{rated: value, "weight": weight} for value, weight in zip(rated_values, weights, strict=True)],
        ),
        f"{served}_desks": Register(
            {served: "category", "desk": "category"},
            [{served: value, "desk": desks[index % 3]} for index, value in enumerate(served_values)],
        ),
    }
