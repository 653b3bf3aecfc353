"""The last part of a chain: what is written, moved or edited."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import deliveries
from synth.composing.parts.base import Delivery, Outcome, listed
from synth.composing.parts.ranking import Ranking, draw_ties, has_ties
from synth.composing.picking import Picker, require
from synth.composing.tables import PATH, Rows, Table, grouped
from synth.composing.worlds.formats import delimited
from synth.composing.worlds.world import Facts
from synth.services.filesystem.material import as_lines
from synth.tree import folder_of, name_of

_FOLDERS = ("", "reports/", "out/", "review/results/")
_STEMS = ("result", "summary", "shortlist", "findings", "selection", "return")
_DESTINATIONS = ("review", "on_hold", "audit/selected", "follow_up")


class _Delivery(Delivery):
    verifier: ClassVar[ModuleType] = deliveries


def _new_path(pick: Picker, extension: str) -> str:
    return f"{pick.one(_FOLDERS)}{pick.one(_STEMS)}.{extension}"


@dataclass(frozen=True)
class _Listing(Ranking, _Delivery):
    """One line a row. With no `column` to rank by, `ties` alone gives the order."""

    path: str
    columns: tuple[str, ...]

    @staticmethod
    def draw_order(pick: Picker, columns: Sequence[str]) -> tuple[str, str, int]:
        table = pick.table
        column = pick.one(["", *(name for name in columns if table.columns[name] == "number")])
        return column, table.key, draw_ties(pick, not column or has_ties(table.rows, column))

    def cells(self, rows: Rows) -> list[list[object]]:
        by_key = sorted(rows, key=lambda row: row[self.by_key], reverse=self.ties < 0)
        return [
            [row[name] for name in self.columns] for row in (self.ranked(rows) if self.column else by_key)
        ]

    def order_rule(self) -> str:
        if self.column:
            return f"Sort them by `{self.column}`, highest first.{self.tie_rule()}"
        return f"Sort them by `{self.by_key}` as text, {'ascending' if self.ties > 0 else 'descending'}."

    def misreadings(self) -> Mapping[str, Delivery]:
        return {**self.other_ties(), **({"not sorted": replace(self, column="")} if self.column else {})}


class WriteCsv(_Listing):
    @classmethod
    def draw(cls, pick: Picker) -> Self:
        columns = pick.shown_columns()
        return cls(*cls.draw_order(pick, columns), _new_path(pick, "csv"), columns)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Write the CSV file `{self.path}`, with the header `{','.join(self.columns)}` and one row for "
            f"each {table.noun} that is left. {self.order_rule()}",
        )

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome(writes={self.path: delimited([self.columns, *self.cells(rows)])})

    def variants(self, rows: Rows) -> Mapping[str, Outcome]:
        lines = [",".join(f'"{cell}"' for cell in cells) for cells in [self.columns, *self.cells(rows)]]
        return {"every field quoted": Outcome(writes={self.path: as_lines(lines)})}


@dataclass(frozen=True)
class WriteLines(_Listing):
    separator: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        columns = pick.shown_columns()
        return cls(
            *cls.draw_order(pick, columns), _new_path(pick, "txt"), columns, pick.one([" | ", ";", " "])
        )

    def pattern(self) -> str:
        return self.separator.join(f"<{name}>" for name in self.columns)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Write `{self.path}`, with one line `{self.pattern()}` for each {table.noun} that is left. "
            f"{self.order_rule()}",
        )

    def outcome(self, rows: Rows) -> Outcome:
        lines = [self.separator.join(map(str, cells)) for cells in self.cells(rows)]
        return Outcome(writes={self.path: self.files().get(self.path, "") + as_lines(lines)})


class AppendLines(WriteLines):
    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return replace(super().draw(pick), path="journal.txt")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Add to the end of `{self.path}`, keeping what it holds, one line `{self.pattern()}` for each "
            f"{table.noun} that is left. {self.order_rule()}",
        )

    def misreadings(self) -> Mapping[str, Delivery]:
        return {**super().misreadings(), "the file replaced": WriteLines(**vars(self))}

    def files(self) -> Mapping[str, str]:
        return {self.path: "# Journal of reviews. New lines go at the end.\n# Earlier years are on paper.\n"}


@dataclass(frozen=True)
class WriteJson(_Delivery):
    path: str
    columns: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(_new_path(pick, "json"), pick.shown_columns())

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        key, *others = self.columns
        has_numbers = any(table.columns[name] == "number" for name in others)
        return (
            f"Write `{self.path}`: one JSON object that maps the `{key}` of each {table.noun} that is left "
            f"to an object with just its {listed(others, 'and')}. "
            f"{'Numbers are JSON integers. ' * has_numbers}The layout and order are free.",
        )

    def document(self, rows: Rows) -> dict[str, object]:
        key, *others = self.columns
        return {row[key]: {name: row[name] for name in others} for row in rows}

    def outcome(self, rows: Rows) -> Outcome:
        members = [
            f"  {json.dumps({key: value})[1:-1]}" for key, value in sorted(self.document(rows).items())
        ]
        return Outcome(writes={self.path: "{\n" + ",\n".join(members) + "\n}\n"})

    def variants(self, rows: Rows) -> Mapping[str, Outcome]:
        return {"on one line, backwards": Outcome(writes={self.path: json.dumps(self.document(rows[::-1]))})}


@dataclass(frozen=True)
class WriteIndexes(_Delivery):
    folder: str
    category: str
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        category = pick.column("category")
        require(category != pick.table.key)
        return cls(pick.one(["index", "lists", "reports/lists"]), category, pick.table.key)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"For each `{self.category}` among the {table.nouns} that are left, write "
            f"`{self.folder}/<{self.category}>.txt`, with the `{self.column}` of each of its {table.nouns}, "
            "one a line, in any order.",
        )

    def outcome(self, rows: Rows, backwards: bool = False) -> Outcome:
        return Outcome(
            writes={
                f"{self.folder}/{value}.txt": as_lines(
                    sorted((row[self.column] for row in run), reverse=backwards)
                )
                for value, run in grouped(rows, self.category).items()
            }
        )

    def variants(self, rows: Rows) -> Mapping[str, Outcome]:
        return {"another order": self.outcome(rows, backwards=True)}


@dataclass(frozen=True)
class WriteTotals(_Delivery):
    path: str
    by_key: str
    column: str
    ascending: bool

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(_new_path(pick, "txt"), pick.table.key, pick.column("number"), pick.rng.random() < 0.7)

    def misreadings(self) -> Mapping[str, Delivery]:
        return {"sorted the other way": replace(self, ascending=not self.ascending)}

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Write `{self.path}` with three lines about the {table.nouns} that are left: `count: <how "
            f"many>`, then `sum: <the sum of their {self.column}>`, then `members: <each {self.by_key}>`, "
            f"sorted as text, {'ascending' if self.ascending else 'descending'}, with a comma and a space "
            "between them.",
        )

    def outcome(self, rows: Rows) -> Outcome:
        members = ", ".join(sorted((row[self.by_key] for row in rows), reverse=not self.ascending))
        lines = [
            f"count: {len(rows)}",
            f"sum: {sum(row[self.column] for row in rows)}",
            f"members: {members}",
        ]
        return Outcome(writes={self.path: as_lines(lines)})


class _Refiling(_Delivery):
    touches_records = True

    @staticmethod
    def needs_files(pick: Picker) -> None:
        pick.records_only()
        require(pick.facts.world.one_per_file)


@dataclass(frozen=True)
class MoveFiles(_Refiling):
    folder: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        cls.needs_files(pick)
        return cls(pick.one(_DESTINATIONS))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Move the file of each {table.noun} that is left into `{self.folder}/`, keeping its name.",)

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome({row[PATH]: f"{self.folder}/{name_of(row[PATH])}" for row in rows})


@dataclass(frozen=True)
class SortFiles(_Refiling):
    folder: str
    category: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        cls.needs_files(pick)
        return cls(pick.one(_DESTINATIONS), pick.column("category"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Move the file of each {table.noun} that is left into `{self.folder}/<{self.category}>/`, "
            "keeping its name. Make only the folders that get a file.",
        )

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome(
            {row[PATH]: f"{self.folder}/{row[self.category]}/{name_of(row[PATH])}" for row in rows}
        )


@dataclass(frozen=True)
class RenameFiles(_Refiling):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        cls.needs_files(pick)
        return cls(pick.column("category", "number"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Rename the file of each {table.noun} that is left, in its own folder, to "
            f"`<{self.column}>_<its present name>`.",
        )

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome(
            {row[PATH]: f"{folder_of(row[PATH])}/{row[self.column]}_{name_of(row[PATH])}" for row in rows}
        )


@dataclass(frozen=True)
class SetField(_Delivery):
    touches_records = True
    by_key: str
    field: str
    value: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.records_only()
        field = next(iter(pick.facts.world.categories))
        return cls(pick.table.key, field, pick.one(["escalated", "parked", "audited", "frozen"]))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"For each {table.noun} that is left, edit the file that holds it so that its `{self.field}` is "
            f"`{self.value}`. Change just that value, and nothing else in the file.",
        )

    def outcome(self, rows: Rows) -> Outcome:
        return Outcome(edits={(row[PATH], row[self.by_key]): (self.field, self.value) for row in rows})


PARTS = (
    *(WriteCsv, WriteLines, AppendLines, WriteJson, WriteIndexes, WriteTotals),
    *(MoveFiles, SortFiles, RenameFiles, SetField),
)
