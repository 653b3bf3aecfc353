"""Reads a database's contents, and compares them with the solution's for a partial reward."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.structure import COLUMNS, RELATIONS
from g6_synth_postgres.scripts.verdict import SESSION
from synth.service import share_done

_MOST_ROWS = 100_000
# Names are left out, as the agent chooses them.
_DEFINITIONS = """
    SELECT 'policies', tablename::text, concat_ws(' ', permissive, roles, cmd, qual, with_check)
        FROM pg_policies
    UNION ALL SELECT 'checks', conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE contype = 'c' AND connamespace = 'public'::regnamespace
    UNION ALL SELECT 'indexes', tablename::text, regexp_replace(indexdef, 'INDEX \\S+ ON', '') FROM pg_indexes
        WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)
    UNION ALL SELECT 'functions', '', regexp_replace(prosrc, '\\s+', ' ', 'g') FROM pg_proc
        WHERE pronamespace = 'public'::regnamespace
"""
_GRANTS = """
    SELECT oid::regclass::text, grantee::regrole::text, privilege_type FROM pg_class, aclexplode(relacl)
    WHERE relnamespace = 'public'::regnamespace AND grantee <> relowner
"""
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname) FROM pg_constraint
    WHERE contype = 'f' AND connamespace = 'public'::regnamespace
"""

Facts = dict[Hashable, Counter[Hashable]]


class Contents(NamedTuple):
    exact: Facts
    """What any right answer has in common: relations, columns, keys, rows and grants."""
    definitions: Facts
    """Policies, checks, indexes and functions, which a right answer may word otherwise."""


def contents_of(db: Database) -> Contents:
    db.cursor.execute(SESSION.format(schema=db.schema))
    exact: Facts = {}
    tables, views = [], {}
    for name, kind, has_row_security in db.fetch(RELATIONS, [db.schema]):
        exact["relation", name] = Counter([(kind, has_row_security)])
        if "." in name:  # It is a stray in another schema.
            continue
        ((quoted,),) = db.fetch("SELECT quote_ident(%s)", [name])
        exact["rows", name] = _rows(db, quoted)
        columns = db.fetch(COLUMNS, [quoted])
        if kind == "r":
            tables.append(quoted)
            for column, type_name, nullable, keys in columns:
                exact["relation", name].update(
                    [(column, type_name, nullable), *((column, key) for key in {*keys})]
                )
        else:
            views[name] = quoted
            exact["relation", name].update(column for column, *_ in columns)
    if views:
        # A view that gives the same rows on other data has its figures written in, and they earn nothing.
        with db.trial():
            _delete_half_the_rows(db, tables)
            for name, quoted in views.items():
                if _rows(db, quoted) == exact["rows", name]:
                    del exact["rows", name]
    for table, *grant in db.fetch(_GRANTS):
        exact.setdefault(("grants", table), Counter()).update([tuple(grant)])
    definitions: Facts = {}
    for kind, table, text in db.fetch(_DEFINITIONS):
        definitions.setdefault((kind, table), Counter()).update([text])
    return Contents(exact, definitions)


def progress(initial: Contents, solved: Contents, found: Contents) -> float:
    """A definition earns only if it is the solution's, since its text doesn't say what it does. One that
    is not costs nothing, as it may be right."""
    nothing: Counter[Hashable] = Counter()
    known = {
        thing: parts & (initial.definitions.get(thing, nothing) | solved.definitions.get(thing, nothing))
        for thing, parts in found.definitions.items()
    }
    return share_done(
        initial.exact | initial.definitions, solved.exact | solved.definitions, found.exact | known
    )


def _rows(db: Database, relation: str) -> Counter[Hashable]:
    """Read as JSON, in which the order of columns doesn't show and 1.50 equals 1.5."""
    rows = db.fetch(f"SELECT to_jsonb(t) FROM {relation} t LIMIT {_MOST_ROWS}")
    return Counter(tuple(map(_plain, sorted(row.items()))) for (row,) in rows)


def _delete_half_the_rows(db: Database, tables: list[str]) -> None:
    for table, key in db.fetch(_FOREIGN_KEYS):
        db.cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {key}")
    for table in tables:
        db.cursor.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER")
        db.cursor.execute(f"DELETE FROM {table} t WHERE hashtext(to_jsonb(t)::text) % 2 = 0")


def _plain(item: tuple[str, object]) -> Hashable:
    name, value = item
    return name, repr(value) if isinstance(value, list | dict) else value
