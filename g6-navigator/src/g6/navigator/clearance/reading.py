"""Authority readings: each op's class, bound to the digest of the contract it was given for."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from g6.core import Output, Refusal
from g6.core.files import parse_json, read_bytes, write_atomically
from g6.core.keys import g6_home
from g6.core.planning import Trust
from g6.navigator.catalog import Catalog, Target
from g6.navigator.clearance.code_digest import code_digest
from g6.navigator.codes import READING_UNREADABLE
from g6.navigator.schemas.shapes import dotted

AuthorityClass = Literal["A0", "A1", "A2"]


class Row(Output):
    component: str
    op: str
    contract_sha256: str | None
    authority: AuthorityClass
    basis: Literal["measured", "granted"]
    answers: int = Field(0, description="Passed cases that expect certain fields in the reply.")
    dry_runs: int = Field(0, description="How many of those were dry runs.")
    refusals: int = Field(0, description="Passed cases that expect a certain refusal.")
    failures: list[str] = Field(default_factory=list)
    code_sha256: str | None = Field(None, description="Of the package that held the op when it was measured.")


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["g6-authority"]
    version: Literal[1]
    rows: list[Row]


class Reading:
    """Callable as `(component, op) -> class`. Of two rows for one contract, the later counts."""

    def __init__(self, rows: Iterable[Row], trust: Trust | None = None) -> None:
        self.rows = tuple(rows)
        self._trust = trust
        self._by_contract = {(row.component, row.op, row.contract_sha256): row for row in self.rows}

    def __call__(self, component: str, op: str) -> str:
        target = Catalog().find(component, op)
        return self.class_of(target) if target else "A0"

    def row_for(self, target: Target) -> Row | None:
        row = self._by_contract.get((target.component, target.op, target.sha256))
        if row or not (target.contract and target.effect == "external" and not target.acts):
            return row
        # A read-only tool that may reach the outside was once counted as `read`, for which A1 was enough.
        former = replace(target.contract, effect="read").sha256
        row = self._by_contract.get((target.component, target.op, former))
        return row.model_copy(update={"authority": "A2"}) if row and row.authority == "A1" else row

    def trusts(self, target: Target) -> bool:
        """Granting A0 keeps an op out of plans even so."""
        if not (self._trust and target.declared and self._trust.covers(target.component, target.declared)):
            return False
        row = self.row_for(target)
        return row is None or (row.basis, row.authority) != ("granted", "A0")

    def code_has_changed(self, target: Target) -> bool:
        """Whether the op's class was measured on other code. The class holds, as its contract is the same."""
        row = None if self.trusts(target) else self.row_for(target)
        return bool(row and row.code_sha256 and row.code_sha256 != code_digest(target))

    def class_of(self, target: Target) -> AuthorityClass:
        if self.trusts(target):
            return "A2"
        row = self.row_for(target)
        return row.authority if row else "A0"


@cache
def shipped_reading() -> Reading:
    return Reading(read_rows(Path(__file__).parents[1] / "authority.json"))


def personal_file() -> Path:
    return g6_home() / "authority.json"


def reading_in_force() -> Reading:
    """The person's reading and trust, laid over the shipped reading. Raises `Refusal` if one is damaged."""
    return Reading([*shipped_reading().rows, *read_rows(personal_file())], Trust.load())


def read_rows(path: Path) -> list[Row]:
    if not path.exists():
        return []
    try:
        return _File.model_validate(parse_json(read_bytes(path), str(path), READING_UNREADABLE)).rows
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(
            READING_UNREADABLE,
            f"{path} is not a version 1 authority reading: `{dotted(first['loc'])}`: {first['msg']}.",
            "Mend it, or delete it and run `g6 authority measure`.",
        ) from None


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Stores the last row given for each op."""
    latest = {(row.component, row.op): row for row in rows}
    stored = _File(format="g6-authority", version=1, rows=[latest[op] for op in sorted(latest)])
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(stored.model_dump(), indent=2).encode() + b"\n")
