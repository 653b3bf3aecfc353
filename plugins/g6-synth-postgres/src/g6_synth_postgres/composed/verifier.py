"""Runs the chain's verifier pieces on the original rows, and holds the database to the result."""

from collections.abc import Sequence

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table, Tables
from synth.composing.checking.running import run_piece, run_pieces


def create_table(rows: list[Row], tables: Tables, name: str, columns: Sequence[tuple[str, str]]) -> Table:
    return Table(name, [ID, *(Column(*column) for column in columns)], rows)


def update_rows(rows: list[Row], tables: Tables, name: str, by_key: str, field: str, value: str) -> Table:
    chosen = {row[by_key] for row in rows}
    updated = [row | {field: value} if row[by_key] in chosen else row for row in tables[name].rows]
    return tables[name]._replace(rows=updated)


def delete_rows(rows: list[Row], tables: Tables, name: str, by_key: str) -> Table:
    chosen = {row[by_key] for row in rows}
    return tables[name]._replace(rows=[row for row in tables[name].rows if row[by_key] not in chosen])


def check(db: Database, tables: Tables, rules: Rules) -> None:
    *steps, delivery = rules["calls"]
    lookups = {name: list(table.rows) for name, table in tables.items()}
    result: Table = run_piece(delivery, run_pieces(steps, lookups[rules["records"]], lookups), tables)
    wanted = tables | {result.name: result}
    require_structure(db, wanted.values())
    db.require_rows(*(wanted[name] for name in tables))
    if result.name not in tables:
        # The agent chooses a new table's ids, so they are not compared.
        names = [column.name for column in result.columns[1:]]
        db.require_result(f"`{result.name}`", result.name, names, result.rows)
