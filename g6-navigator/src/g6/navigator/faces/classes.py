"""What the person can do about classes: see them, measure them, or grant them."""

from collections.abc import Sequence
from pathlib import Path

from g6.core import Call, Component, Result, WarningCard, get_registry
from g6.navigator.catalog import Catalog, Target
from g6.navigator.clearance.measure import measure
from g6.navigator.clearance.reading import (
    AuthorityClass,
    Reading,
    Row,
    personal_file,
    read_rows,
    reading_in_force,
    write_rows,
)
from g6.navigator.codes import AUTHORITY_READ, CASE_FAILED
from g6.navigator.report import count


def show_classes(names: Sequence[str]) -> Result:
    message = f"What you measure or grant is kept in {personal_file()}."
    return _listing(_targets(names), reading_in_force(), message)


def measure_classes(names: Sequence[str], output: Path | None, call: Call) -> Result:
    """Writes a new reading to `output`, or else updates the person's."""
    targets = _targets(names)
    path = output or personal_file()
    kept = [] if output else read_rows(path)
    rows = measure(targets, call)
    write_rows(path, [*kept, *rows])
    written = f"Measured {count(len(rows), 'op')}, and wrote {path}."
    listing = _listing(targets, Reading([*kept, *rows]), written)
    if failed := [f"{row.component}.{row.op}" for row in rows if row.failures]:
        card = WarningCard(CASE_FAILED, f"{written} Failed a case: {', '.join(failed)}.")
        return Result("blocked-escalated", card, listing.fields)
    return listing


def grant_class(name: str, granted: AuthorityClass) -> Result:
    targets = _targets([name])
    rows = [
        Row(component=to.component, op=to.op, contract_sha256=to.sha256, authority=granted, basis="granted")
        for to in targets
    ]
    write_rows(personal_file(), [*read_rows(personal_file()), *rows])
    return _listing(targets, Reading(rows), f"Wrote {personal_file()}.")


def _targets(names: Sequence[str]) -> list[Target]:
    """The named ops; with no names, those of every component but a server, which would have to start."""
    catalog = Catalog()
    targets: list[Target] = []
    for name in names or [name for name, found in get_registry().components.items() if not _is_server(found)]:
        component, dot, op = name.partition(".")
        targets += [catalog.target(component, op)] if dot else catalog.targets(component).values()
    return targets


def _is_server(component: Component) -> bool:
    """Only a component that must start a process to learn its ops has `known_ops` of its own."""
    return type(component).known_ops is not Component.known_ops


def _listing(targets: list[Target], reading: Reading, message: str) -> Result:
    ops = [
        {
            "component": target.component,
            "op": target.op,
            "authority": reading.class_of(target),
            "contract_sha256": target.sha256,
            "code_changed": reading.code_has_changed(target),
            "evidence": _evidence(target, reading),
        }
        for target in targets
    ]
    return Result("qualified-draft", WarningCard(AUTHORITY_READ, message), {"ops": ops})


def _evidence(target: Target, reading: Reading) -> str:
    if reading.trusts(target):
        return "your trust"
    row = reading.row_for(target)
    if row is None:
        if any((old.component, old.op) == (target.component, target.op) for old in reading.rows):
            return "nothing: its contract has changed"
        return "nothing: not measured" if target.declared and target.declared.cases else "nothing: no cases"
    if row.basis == "granted":
        return "your word"
    dry = f" ({count(row.dry_runs, 'dry run')})" if row.dry_runs else ""
    cases = (
        "; ".join(row.failures) or f"{count(row.answers, 'answer')}{dry}, {count(row.refusals, 'refusal')}"
    )
    return cases + ("; its code has changed since" if reading.code_has_changed(target) else "")
