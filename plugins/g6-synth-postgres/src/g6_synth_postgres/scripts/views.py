"""Checks a view by its rows."""

from collections.abc import Callable

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.loading import insert_rows
from g6_synth_postgres.scripts.structure import COLUMNS, require_structure
from g6_synth_postgres.scripts.tables import Row, Rules, Tables, load_tables


def require_view(
    db: Database, tables: Tables, rules: Rules, wanted: Callable[[Tables, Rules], list[Row]]
) -> None:
    """`rules["view"]` must give the `wanted` rows, now and once `rules["later"]` has replaced the data."""
    view, expected = rules["view"], wanted(tables, rules)
    require_structure(db, tables.values(), view=view)
    db.require_rows(*tables.values())
    columns, found = list(expected[0]), [name for name, *_ in db.fetch(COLUMNS, [view])]
    if found != columns:
        raise Rejected(f"`{view}` has the columns {found}, not {columns}")
    db.require_result(f"`{view}`", view, columns, expected)
    later = load_tables(rules["later"])
    for name in reversed(later):
        db.cursor.execute(f"DELETE FROM {name}")
    for table in later.values():
        insert_rows(db.cursor, table)
    db.require_result(f"after the data has changed, `{view}`", view, columns, wanted(later, rules))
