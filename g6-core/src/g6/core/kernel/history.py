"""Reads the ledger: each call with what later came of it, and each op's totals."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from g6.core.kernel import codes, ledger
from g6.core.kernel.models import Output

_LAST_MILLISECOND = 253_402_300_799_000


class _Row(BaseModel):
    v: Literal[1]
    time: Annotated[int, Field(ge=0, le=_LAST_MILLISECOND)]
    subject: str | None = None


class _CallRow(_Row):
    op: str
    code: str
    ok: bool
    micros: int
    checks: list[str]


class _OutcomeRow(_Row):
    outcome: str
    op: str | None = None
    step: int | None = None


_ROW: TypeAdapter[_CallRow | _OutcomeRow] = TypeAdapter(_CallRow | _OutcomeRow)


class Outcome(Output):
    time: datetime
    code: str
    step: int | None = Field(description="The plan's step, where the outcome is a plan's.")


class Entry(Output):
    time: datetime
    op: str
    code: str
    ok: bool
    seconds: float
    checks: list[str] = Field(description="The checks that ran.")
    outcomes: list[Outcome] = Field(description="What came of the call later.")


class Record(Output):
    """One op's totals on this machine."""

    op: str
    calls: int
    dry_runs: int
    refusals: dict[str, int] = Field(description="By code, the commonest first.")
    outcomes: dict[str, int] = Field(description="By code, the commonest first.")
    median_seconds: float


def entries(op: str | None = None) -> list[Entry]:
    """The recorded calls, oldest first: all, a component's, or those of one `component.op`."""
    found: list[Entry] = []
    latest: dict[tuple[str | None, str | None], Entry] = {}
    for row in _rows(op):
        time = datetime.fromtimestamp(row.time / 1000, UTC)
        if isinstance(row, _OutcomeRow):
            if call := latest.get((row.subject, None) if row.subject else (None, row.op)):
                call.outcomes.append(Outcome(time=time, code=row.outcome, step=row.step))
        elif op is None or op in (row.op, row.op.partition(".")[0]):
            seconds = row.micros / 1e6
            entry = Entry(
                time=time,
                op=row.op,
                code=row.code,
                ok=row.ok,
                seconds=seconds,
                checks=row.checks,
                outcomes=[],
            )
            found.append(entry)
            latest[row.subject, None] = latest[None, row.op] = entry
    return found


def records(calls: Iterable[Entry]) -> list[Record]:
    """The totals of each op among `calls`, by name."""
    by_op: dict[str, list[Entry]] = defaultdict(list)
    for call in calls:
        by_op[call.op].append(call)
    return [_record(op, by_op[op]) for op in sorted(by_op)]


def record_of(component: str, op: str) -> Record | None:
    """The op's totals on this machine, or None if the ledger has no call of it."""
    return next(iter(records(entries(f"{component}.{op}"))), None)


def _record(op: str, calls: list[Entry]) -> Record:
    return Record(
        op=op,
        calls=len(calls),
        dry_runs=sum(call.code == codes.DRY_RUN for call in calls),
        refusals=dict(Counter(call.code for call in calls if not call.ok).most_common()),
        outcomes=dict(Counter(later.code for call in calls for later in call.outcomes).most_common()),
        median_seconds=round(statistics.median(call.seconds for call in calls), 6),
    )


def _rows(op: str | None) -> Iterator[_CallRow | _OutcomeRow]:
    ledger.flush()
    # Most lines are other ops' calls, which need not be parsed.
    wanted = op.encode() if op and op.isascii() else b""
    for segment in ledger.segments(ledger.folder()):
        with suppress(OSError):  # Another process may have dropped the oldest segment.
            for line in segment.read_bytes().splitlines():
                if wanted in line or b'"outcome"' in line:
                    with suppress(ValidationError):  # A full disk can leave half a line.
                        yield _ROW.validate_json(line)
