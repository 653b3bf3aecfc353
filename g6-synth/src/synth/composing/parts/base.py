"""What every part has, the steps that turn one table into the next, and the delivery that ends a chain."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import ModuleType
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, cast

from synth.composing.picking import Picker
from synth.composing.tables import Kind, Registers, Row, Rows, Table
from synth.composing.worlds.world import Facts

T = TypeVar("T")
Stage = Literal["clean", "select", "join", "derive", "group", "rank", "deliver"]


class Part(ABC):
    """A frozen dataclass of plain data. Its fields are the keyword arguments of its verifier piece."""

    key: ClassVar[str]
    """The name in `synth.structure`: the class's, in snake case."""
    stage: ClassVar[Stage]
    verifier: ClassVar[ModuleType]
    """Has a function named `key`, and is inlined into `verify.py`."""

    def __init_subclass__(cls) -> None:
        cls.key = vars(cls).get("key") or "_".join(re.findall("[A-Z][a-z0-9]*", cls.__name__)).lower()

    @abstractmethod
    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        """Ways to state the rule on one line, given the table that it starts from."""

    def call(self) -> tuple[str, dict[str, Any]]:
        """The verifier piece and its arguments."""
        hidden = {each.name for each in fields(cast(Any, self)) if each.metadata.get("mistake")}
        return self.key, {name: value for name, value in vars(self).items() if name not in hidden}


def mistake(default: T) -> T:
    """A field that the verifier piece doesn't take, such as one that only a misreading sets."""
    return field(default=default, metadata={"mistake": True})


class Step(Part):
    """Its verifier piece is `key(rows, registers, **fields) -> rows`."""

    compares_rows: ClassVar[bool] = False
    """Whether a row's fate depends on the other rows. `expert` draws such steps more often."""

    @classmethod
    @abstractmethod
    def draw(cls, pick: Picker) -> Self:
        """A step that suits `pick.table`. Raises `Unfit` if there is none."""

    @abstractmethod
    def apply(self, rows: Rows, registers: Registers) -> Rows:
        """The oracle. After another step's misreading it may get any rows, or none."""

    def shape(self, table: Table) -> Table:
        """`table` with the columns that this step leaves."""
        return table

    def misreadings(self) -> Mapping[str, "Step | None"]:
        """For each rule that the wording states, the step without it. None leaves the step out.

        A chain is kept only if every one of them changes the answer.
        """
        return {"left out": None}

    def slips(self) -> Mapping[str, "Step"]:
        """More mistakes, such as a bound that is off by one, which are tried if they change the answer."""
        return {}

    def working(self, table: Table, registers: Registers) -> str:
        """For a worked trajectory: a sentence with what must be worked out first, such as a median."""
        return ""

    def registers(self) -> Sequence[str]:
        """The names of the registers that it reads."""
        return ()

    def sql(self, source: str) -> str | None:
        """The step as a PostgreSQL query of the relation `source`, if it has that form."""
        return None


class Select(Step):
    """Keeps or drops each row on its own merits."""

    stage = "select"

    @abstractmethod
    def keeps(self, row: Row) -> bool: ...

    def condition(self) -> str | None:
        """`keeps` in SQL."""
        return None

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return list(filter(self.keeps, rows))

    def sql(self, source: str) -> str | None:
        condition = self.condition()
        return condition and f"SELECT * FROM {source} WHERE {condition}"


@dataclass(frozen=True)
class AddColumn(Step):
    """Adds the column `name`. It can't be left out, so a subclass says how else it may be misread."""

    kind: ClassVar[Kind] = "number"
    name: str

    @abstractmethod
    def misreadings(self) -> Mapping[str, Step | None]: ...

    def shape(self, table: Table) -> Table:
        return table.with_column(self.name, self.kind)


class Derive(AddColumn):
    """Works a new column out from each row alone."""

    stage = "derive"

    @abstractmethod
    def value(self, row: Row) -> object: ...

    def expression(self) -> str | None:
        """`value` in SQL."""
        return None

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return [{**row, self.name: self.value(row)} for row in rows]

    def sql(self, source: str) -> str | None:
        expression = self.expression()
        return expression and f"SELECT *, {expression} AS {self.name} FROM {source}"


class Outcome(NamedTuple):
    moves: Mapping[str, str] = {}
    writes: Mapping[str, str] = {}
    edits: Mapping[tuple[str, str], tuple[str, str]] = {}
    """From a file and the id of a record in it, to a field and its new value."""


class Delivery(Part):
    """Its verifier piece is `key(rows, texts, **fields) -> Expected`, where `texts` are the initial files."""

    stage = "deliver"
    touches_records: ClassVar[bool] = False
    """Whether it moves or edits the records' own files."""

    @classmethod
    @abstractmethod
    def draw(cls, pick: Picker) -> Self:
        """A delivery that suits `pick.table`. Raises `Unfit` if there is none."""

    @abstractmethod
    def outcome(self, rows: Rows) -> Outcome:
        """The oracle. Equal outcomes must mean the same answer, and different ones different answers."""

    def misreadings(self) -> Mapping[str, "Delivery"]:
        """As for a step."""
        return {}

    def variants(self, rows: Rows) -> Mapping[str, Outcome]:
        """Other answers that the wording allows."""
        return {}

    def files(self) -> Mapping[str, str]:
        """Files that must be there at the start."""
        return {}


def listed(values: Iterable[object], conjunction: str = "or") -> str:
    """The values as code, in a phrase: `a`, `b` or `c`."""
    *others, last = (f"`{value}`" for value in values)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def quoted(*values: str) -> str:
    """SQL literals, with commas between them."""
    return ", ".join("'" + value.replace("'", "''") + "'" for value in values)
