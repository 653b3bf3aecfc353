"""Steps that keep or drop each row on its own merits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import selections
from synth.composing.parts.base import Select, Step, listed, quoted
from synth.composing.picking import Picker, require
from synth.composing.tables import Row, Table, tags_of
from synth.composing.worlds.world import Facts, later

_NEVER = 10**9


class _Select(Select):
    verifier: ClassVar[ModuleType] = selections


@dataclass(frozen=True)
class OneOf(_Select):
    column: str
    values: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("category")
        return cls(column, pick.values(column, 0.65))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} whose `{self.column}` is {listed(self.values)}.",
            f"Only {table.nouns} with the `{self.column}` {listed(self.values)} go further.",
        )

    def keeps(self, row: Row) -> bool:
        return row[self.column] in self.values

    def condition(self) -> str:
        return f"{self.column} IN ({quoted(*self.values)})"


@dataclass(frozen=True)
class NoneOf(_Select):
    column: str
    values: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("category", "party")
        return cls(column, pick.values(column, 0.2))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Leave out the {table.nouns} whose `{self.column}` is {listed(self.values)}.",
            f"Drop every {table.noun} with the `{self.column}` {listed(self.values)}.",
        )

    def keeps(self, row: Row) -> bool:
        return row[self.column] not in self.values

    def condition(self) -> str:
        return f"{self.column} NOT IN ({quoted(*self.values)})"


@dataclass(frozen=True)
class AtLeast(_Select):
    column: str
    bound: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        return cls(column, pick.cut(column, 0.2, 0.5))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} whose `{self.column}` is at least {self.bound}.",
            f"Drop every {table.noun} whose `{self.column}` is less than {self.bound}.",
        )

    def keeps(self, row: Row) -> bool:
        return bool(row[self.column] >= self.bound)

    def condition(self) -> str:
        return f"{self.column} >= {self.bound}"

    def slips(self) -> Mapping[str, Step]:
        return {"the bound itself dropped": replace(self, bound=self.bound + 1)}


@dataclass(frozen=True)
class Below(_Select):
    column: str
    bound: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        return cls(column, pick.cut(column, 0.6, 0.9))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} whose `{self.column}` is less than {self.bound}.",
            f"Leave out the {table.nouns} whose `{self.column}` is {self.bound} or more.",
        )

    def keeps(self, row: Row) -> bool:
        return bool(row[self.column] < self.bound)

    def condition(self) -> str:
        return f"{self.column} < {self.bound}"

    def slips(self) -> Mapping[str, Step]:
        return {"the bound itself kept": replace(self, bound=self.bound + 1)}


@dataclass(frozen=True)
class DateWindow(_Select):
    column: str
    first: str
    last: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("date")
        return cls(column, pick.cut(column, 0.08, 0.25), pick.cut(column, 0.7, 0.9))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} whose `{self.column}` is from {self.first} to {self.last}, "
            "both days included.",
        )

    def keeps(self, row: Row) -> bool:
        return bool(self.first <= row[self.column] <= self.last)

    def condition(self) -> str:
        return f"{self.column} BETWEEN {quoted(self.first)} AND {quoted(self.last)}"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {
            "no first day": replace(self, first="1900-01-01"),
            "no last day": replace(self, last="2999-01-01"),
        }

    def slips(self) -> Mapping[str, Step]:
        return {"the end days dropped": replace(self, first=later(self.first, 1), last=later(self.last, -1))}


@dataclass(frozen=True)
class WorkingDays(_Select):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("date"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Leave out the {table.nouns} whose `{self.column}` is a Saturday or a Sunday.",)

    def keeps(self, row: Row) -> bool:
        return date.fromisoformat(row[self.column]).weekday() < 5

    def condition(self) -> str:
        return f"extract(isodow FROM {self.column}) < 6"


@dataclass(frozen=True)
class AnyTag(_Select):
    column: str
    tags: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("tags"), tuple(sorted(pick.rng.sample(pick.facts.world.tags, 3))))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Keep only the {table.nouns} whose `{self.column}` include {listed(self.tags)}.",)

    def keeps(self, row: Row) -> bool:
        return any(tag in self.tags for tag in tags_of(row, self.column))

    def condition(self) -> str:
        return f"string_to_array({self.column}, ';') && ARRAY[{quoted(*self.tags)}]"


@dataclass(frozen=True)
class LacksTag(_Select):
    column: str
    tag: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("tags"), pick.one(pick.facts.world.tags))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Leave out the {table.nouns} that have `{self.tag}` among their `{self.column}`.",
            f"Drop every {table.noun} whose `{self.column}` include `{self.tag}`.",
        )

    def keeps(self, row: Row) -> bool:
        return self.tag not in tags_of(row, self.column)

    def condition(self) -> str:
        return f"{quoted(self.tag)} <> ALL (string_to_array({self.column}, ';'))"


@dataclass(frozen=True)
class LacksWord(_Select):
    column: str
    word: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.named("subject")
        return cls(column, pick.one(pick.value(column).split()))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Leave out the {table.nouns} whose `{self.column}` has the word `{self.word}`.",)

    def keeps(self, row: Row) -> bool:
        return self.word not in row[self.column].split()

    def condition(self) -> str:
        return f"{quoted(self.word)} <> ALL (string_to_array({self.column}, ' '))"


@dataclass(frozen=True)
class Ended(_Select):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("end"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} that have a date in `{self.column}`.",
            f"Leave out the {table.nouns} whose `{self.column}` is empty.",
        )

    def keeps(self, row: Row) -> bool:
        return bool(row[self.column])

    def condition(self) -> str:
        return f"{self.column} IS NOT NULL"


@dataclass(frozen=True)
class OpenOn(_Select):
    column: str
    day: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("end"), pick.cut("date", 0.4, 0.8))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Keep only the {table.nouns} whose `{self.column}` is empty or later than {self.day}.",)

    def keeps(self, row: Row) -> bool:
        return not row[self.column] or row[self.column] > self.day

    def condition(self) -> str:
        return f"{self.column} IS NULL OR {self.column} > {quoted(self.day)}"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "only the empty kept": replace(self, day="2999-01-01")}


@dataclass(frozen=True)
class DropUnless(_Select):
    category: str
    values: tuple[str, ...]
    column: str
    bound: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        category, column = pick.column("category"), pick.column("number")
        return cls(category, pick.values(category, 0.45), column, pick.cut(column, 0.4, 0.7))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Leave out the {table.nouns} whose `{self.category}` is {listed(self.values)}, except those "
            f"whose `{self.column}` is at least {self.bound}.",
        )

    def keeps(self, row: Row) -> bool:
        return row[self.category] not in self.values or row[self.column] >= self.bound

    def condition(self) -> str:
        return f"{self.category} NOT IN ({quoted(*self.values)}) OR {self.column} >= {self.bound}"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "no exception": replace(self, bound=_NEVER)}


@dataclass(frozen=True)
class DatedBound(_Select):
    column: str
    day: str
    before: int
    after: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column, day = pick.column("number"), pick.cut(pick.named("date"), 0.35, 0.65)
        before, after = pick.rng.sample([pick.cut(column, 0.1, 0.25), pick.cut(column, 0.4, 0.6)], 2)
        require(before != after)
        return cls(column, day, before, after)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep only the {table.nouns} whose `{self.column}` reaches the minimum for their `date`: "
            f"{self.before} before {self.day}, and {self.after} from that day on.",
        )

    def keeps(self, row: Row) -> bool:
        return bool(row[self.column] >= (self.before if row["date"] < self.day else self.after))

    def condition(self) -> str:
        return (
            f"{self.column} >= CASE WHEN date < {quoted(self.day)} THEN {self.before} ELSE {self.after} END"
        )

    def misreadings(self) -> Mapping[str, Step | None]:
        return {
            "the old minimum throughout": replace(self, after=self.before),
            "the new minimum throughout": replace(self, before=self.after),
        }


PARTS = (
    *(OneOf, NoneOf, AtLeast, Below, DateWindow, WorkingDays, AnyTag, LacksTag, LacksWord, Ended, OpenOn),
    *(DropUnless, DatedBound),
)
