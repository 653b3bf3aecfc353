"""Walks the original hierarchy to find who takes over from each leaver."""

from collections import Counter
from collections.abc import Iterator, Sequence

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table, Tables


def managers_above(row: Row, staff: Sequence[Row]) -> Iterator[int]:
    by_id = {each["id"]: each for each in staff}
    while row["manager_id"] is not None:
        row = by_id[row["manager_id"]]
        yield row["id"]


def chart(staff: Sequence[Row], rules: Rules) -> Table:
    above = {row["id"]: list(managers_above(row, staff)) for row in staff}
    under = Counter(manager for managers in above.values() for manager in managers)
    rows = [{"id": key, "depth": rules["top"] + len(above[key]), "headcount": under[key]} for key in above]
    return Table(rules["chart"], [ID, Column("depth", "integer"), Column("headcount", "integer")], rows)


def check(db: Database, tables: Tables, rules: Rules) -> None:
    staff, people = tables[rules["staff"]], tables[f"{rules['person']}s"]
    leavers = {row["id"]: row for row in staff.rows if (row["leaves_on"] or "9999") <= rules["cutoff"]}
    successor = {
        key: next(manager for manager in managers_above(row, staff.rows) if manager not in leavers)
        for key, row in leavers.items()
    }
    staying = [dict(row) for row in staff.rows if row["id"] not in leavers]
    gainers = {successor.get(row["manager_id"]) for row in staying}
    for row in staying:
        row["manager_id"] = successor.get(row["manager_id"], row["manager_id"])
        if row["id"] in gainers:
            row["salary_cents"] += row["salary_cents"] * rules["percent"] // 100
    reports = Counter(row["manager_id"] for row in staff.rows)
    columns = [
        ID,
        Column("full_name", "text"),
        Column("successor_id", "integer", references=staff.name),
        Column("direct_reports", "integer"),
    ]
    archive = [
        row | {"successor_id": successor[key], "direct_reports": reports[key]} for key, row in leavers.items()
    ]
    contacts = [
        row | {"contact_id": successor.get(row["contact_id"], row["contact_id"])} for row in people.rows
    ]
    expected = [
        staff._replace(rows=staying),
        people._replace(rows=contacts),
        Table(rules["archive"], columns, archive),
        *([chart(staying, rules)] if rules["chart"] else []),
    ]
    require_structure(db, expected)
    db.require_rows(*expected)
