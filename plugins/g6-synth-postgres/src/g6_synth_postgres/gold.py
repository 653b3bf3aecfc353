"""The script of a gold trajectory: inspect the schema and the data, run the solution, and look again."""

from collections.abc import Iterable, Mapping
from typing import Any

from g6_synth_postgres.scripts.database import Database
from synth.service import Script, Turn

_SAMPLE_ROWS = 30
_RELATIONS = """
    SELECT relname, quote_ident(relname), relkind = 'v', relacl IS NOT NULL FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v') ORDER BY relname
"""
_VIEWS = "SELECT viewname, definition FROM pg_views WHERE schemaname = 'public'"
_GRANTS = (
    "SELECT relname, relacl::text FROM pg_class WHERE relnamespace = 'public'::regnamespace "
    "AND relkind = 'r'",
    "SELECT attrelid::regclass::text, attname, attacl::text FROM pg_attribute a JOIN pg_class c "
    "ON c.oid = attrelid WHERE relnamespace = 'public'::regnamespace AND attacl IS NOT NULL",
    "SELECT member::regrole::text, roleid::regrole::text AS member_of FROM pg_auth_members",
)


def inspection(db: Database) -> list[Turn]:
    """The turns that show an agent what `db` holds."""
    relations = db.fetch(_RELATIONS)
    tables = {name: quoted for name, quoted, is_view, _ in relations if not is_view}
    details = [("get_object_details", {"schema_name": "public", "object_name": name}) for name in tables]
    samples = [
        f"SELECT count(*) OVER () AS all_rows, * FROM {t} LIMIT {_SAMPLE_ROWS}" for t in tables.values()
    ]
    turns = [
        Turn("First I need to know which schemas there are.", [("list_schemas", {})]),
        Turn("Let me see what `public` holds.", _listing()),
        Turn("I need each table's columns, keys and indexes.", details),
        Turn("Now I will look at the data.", _queries(samples)),
    ]
    if len(tables) < len(relations):
        turns.append(Turn("I will read how the views are defined.", _queries([_VIEWS])))
    if any(has_grants for *_, has_grants in relations):
        turns.append(Turn("I also need the grants, and who belongs to which role.", _queries(_GRANTS)))
    return [turn for turn in turns if turn.calls]


def gold_script(looking: Iterable[Turn], solution: str) -> Script:
    for turn in looking:  # noqa: UP028 (`yield from` would send the results on to a list)
        yield turn
    (result,) = yield Turn("Now I can make the changes, in one transaction.", _queries([solution]))
    if result.startswith("Error:"):
        yield Turn(f"The database refused my changes. {result}")
        return
    yield Turn("Let me check that I left only what was asked for.", _listing())
    yield Turn("The task is done, and the changes are committed.")


def _listing() -> list[tuple[str, Mapping[str, Any]]]:
    return [("list_objects", {"schema_name": "public", "object_type": kind}) for kind in ("table", "view")]


def _queries(statements: Iterable[str]) -> list[tuple[str, Mapping[str, Any]]]:
    return [("execute_sql", {"sql": sql}) for sql in statements]
