"""Tries a task's own scripts on right and wrong answers, in one transaction that is rolled back."""

import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from g6_synth_postgres import answers
from g6_synth_postgres.blueprint import PostgresBlueprint, preparer_text
from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.server import session
from synth.generators import Discard
from synth.service import Finding, Judgement


def examine(blueprint: PostgresBlueprint, connection_string: str) -> Iterator[Finding]:
    preparer, verifier = _load(preparer_text(blueprint)), _load(blueprint.verifier)
    with session(connection_string) as cursor:
        # Its own schema, so that checks which run at once never wait for each other's names.
        db = Database(cursor, f"task_{secrets.token_hex(8)}")
        cursor.execute(f"CREATE SCHEMA {db.schema}; SET search_path = {db.schema}; SET jit = off")
        preparer["create_tables"](cursor, preparer["TABLES"].values())
        if blueprint.furnishings:
            cursor.execute(preparer["FURNISHINGS"])

        yield from _tried(db, verifier, {"the oracle": blueprint.solution, **blueprint.valid_variants}, True)
        yield from _tried(db, verifier, {answers.UNTOUCHED: "SELECT", **blueprint.near_misses}, False)
        tampered = answers.tampered_inputs(db, blueprint.solution)
        yield from _tried(db, verifier, tampered, False, may_be_refused=True)
        cursor.execute(blueprint.solution)
        yield from _tried(db, verifier, answers.damage(db), False, may_be_refused=True)
        yield from _tried(db, verifier, answers.harmless_additions(db), True)


def _load(script: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "script"}
    exec(script, names)
    return names


def _tried(
    db: Database,
    verifier: Mapping[str, Any],
    statements: Mapping[str, str],
    should_pass: bool,
    may_be_refused: bool = False,
) -> Iterator[Finding]:
    """An answer that the database itself refuses says nothing of the verifier, so it is not counted."""
    seen_by_verifier = verifier["Database"](db.cursor, db.schema)
    for name, sql in statements.items():
        with db.trial():
            if error := db.attempt(sql):
                if may_be_refused:
                    continue
                raise Discard(f"an answer does not run: {name}", error)
            fault = verifier["find_fault"](
                seen_by_verifier, verifier["check"], verifier["TABLES"], verifier["RULES"]
            )
        yield Finding(name, "", should_pass, Judgement(fault is None, fault or ""))
