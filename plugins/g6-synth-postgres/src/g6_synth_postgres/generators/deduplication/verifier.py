"""One row must remain of each set of duplicates, with all that referred to the others."""

import re
from collections.abc import Sequence
from datetime import date

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table, Tables


def duplicate_sets(people: Sequence[Row], rules: Rules) -> list[list[Row]]:
    """The rows grouped by person, each group with the row to keep first."""

    def preference(row: Row) -> tuple[int, int]:
        day = date.fromisoformat(row["joined_on"]).toordinal()
        return (
            day if rules["keep"] == "earliest" else -day,
            row["id"] if rules["tie"] == "lowest" else -row["id"],
        )

    sets: dict[object, list[Row]] = {}
    for row in sorted(people, key=preference):
        address = (row["email"] or "").strip().lower()
        if rules["ignore_labels"]:
            address = re.sub(r"\+[^@]*", "", address)
        sets.setdefault(address or row["id"], []).append(row)
    return list(sets.values())


def merged(rows: list[Row], kept_for: dict[int, int], rules: Rules) -> Row:
    kept = dict(rows[0])
    if rules["fill_phone"]:
        kept["phone"] = next((row["phone"] for row in rows if row["phone"] is not None), None)
    if rules["referrals"]:
        referrer = kept_for.get(kept["referred_by"])
        kept["referred_by"] = None if referrer == kept["id"] else referrer
    return kept


def check(db: Database, tables: Tables, rules: Rules) -> None:
    people, reference = tables[f"{rules['person']}s"], f"{rules['person']}_id"
    sets = duplicate_sets(people.rows, rules)
    kept_for = {row["id"]: rows[0]["id"] for rows in sets for row in rows}
    log = [{"id": old, "kept_id": new} for old, new in kept_for.items() if old != new]
    expected = [
        people._replace(rows=[merged(rows, kept_for, rules) for rows in sets]),
        Table(rules["log"], [ID, Column("kept_id", "integer", references=people.name)], log),
    ]
    for child in (tables[name] for name in rules["children"]):
        expected.append(
            child._replace(rows=[row | {reference: kept_for[row[reference]]} for row in child.rows])
        )
    require_structure(db, expected)
    db.require_rows(*expected)
