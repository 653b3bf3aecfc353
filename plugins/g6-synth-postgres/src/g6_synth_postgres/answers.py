"""Wrong answers and harmless additions that apply to any task, as SQL."""

from g6_synth_postgres.scripts.database import Database

UNTOUCHED = "the untouched database"
_TABLES = """
    SELECT quote_ident(relname) FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' ORDER BY oid
"""
_COLUMNS = """
    SELECT quote_ident(relname), array_agg(quote_ident(attname) ORDER BY attnum),
        array_agg(atttypid::regtype::text ORDER BY attnum)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 1 AND NOT attisdropped
    GROUP BY relname ORDER BY relname
"""
_KEYS = """
    SELECT conrelid::regclass::text, conname FROM pg_constraint
    WHERE connamespace = current_schema()::regnamespace AND contype IN ('p', 'f') ORDER BY 1, 2
"""
_ALTERED = {
    "text": "coalesce({}, '') || 'x'",
    "integer": "coalesce({}, 0) + 1",
    "date": "coalesce({}, 'epoch') + 1",
}


def tampered_inputs(initial: Database, solution: str) -> dict[str, str]:
    """Answers that are right for other inputs than the task's."""
    tables = [name for (name,) in initial.fetch(_TABLES)]
    answers = {"every input emptied, then solved": f"TRUNCATE {', '.join(tables)}; {solution}"}
    for name in tables:
        if initial.fetch(f"SELECT FROM {name} OFFSET 1 LIMIT 1"):
            cut = f"DELETE FROM {name} WHERE id > (SELECT min(id) FROM {name})"
            answers[f"`{name}` cut to one row, then solved"] = f"{cut}; {solution}"
    return answers


def damage(solved: Database) -> dict[str, str]:
    """Statements that each spoil the solved database, unless its own constraints refuse them."""
    elsewhere = f"{solved.schema}_backup"
    answers = {
        "a stray table": "CREATE TABLE leftover (id integer)",
        "a stray view": "CREATE VIEW leftover AS SELECT 1 AS id",
        "a stray table in another schema": f"CREATE SCHEMA {elsewhere}; CREATE TABLE {elsewhere}.leftover ()",
    }
    for table, key in solved.fetch(_KEYS):
        answers[f"`{key}` dropped"] = f"ALTER TABLE {table} DROP CONSTRAINT {key} CASCADE"
    for table, columns, types in solved.fetch(_COLUMNS):
        answers |= _damaged_structure(table, columns[-1])
        if solved.fetch(f"SELECT FROM {table} LIMIT 1"):
            answers |= _damaged_rows(table, dict(zip(columns, types, strict=True)))
    return answers


def _damaged_structure(table: str, column: str) -> dict[str, str]:
    return {
        f"`{table}` dropped": f"DROP TABLE {table} CASCADE",
        f"`{table}` left behind as a copy": f"CREATE TABLE {table}_old AS TABLE {table}",
        f"a view in place of `{table}`": (
            f"ALTER TABLE {table} RENAME TO hidden; CREATE VIEW {table} AS TABLE hidden"
        ),
        f"a column added to `{table}`": f"ALTER TABLE {table} ADD done boolean",
        f"a column dropped from `{table}`": f"ALTER TABLE {table} DROP {column} CASCADE",
    }


def _damaged_rows(table: str, types: dict[str, str]) -> dict[str, str]:
    last, columns = f"id = (SELECT max(id) FROM {table})", ", ".join(types)
    copy = f"INSERT INTO {table} (id, {columns}) SELECT id + 1, {columns} FROM {table} WHERE {last}"
    answers = {
        f"`{table}` emptied": f"TRUNCATE {table} CASCADE",
        f"a row of `{table}` deleted": f"DELETE FROM {table} WHERE {last}",
        f"a row of `{table}` doubled": copy,
    }
    for column, type_name in types.items():
        if type_name in _ALTERED:
            value = _ALTERED[type_name].format(column)
            answers[f"a value of `{table}.{column}` altered"] = (
                f"UPDATE {table} SET {column} = {value} WHERE {last}"
            )
    return answers


def harmless_additions(solved: Database) -> dict[str, str]:
    if not (tables := solved.fetch(_COLUMNS)):
        return {}
    table, columns, _ = tables[0]
    return {
        "an extra index": f"CREATE INDEX ON {table} ({columns[0]})",
        "a function left behind": "CREATE FUNCTION one() RETURNS integer LANGUAGE sql AS 'SELECT 1'",
        "rows stored in another order": f"UPDATE {table} SET id = id WHERE id % 2 = 0",
        "a column come and gone": f"ALTER TABLE {table} ADD done boolean; ALTER TABLE {table} DROP done",
    }
