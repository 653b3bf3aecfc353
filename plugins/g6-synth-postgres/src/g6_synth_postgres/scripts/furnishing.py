"""Adds what a task starts with besides its tables."""

from contextlib import closing

import psycopg2

from g6_synth_postgres.scripts.connecting import connect


def furnish(statements: str) -> str | None:
    try:
        with closing(connect()) as connection, connection:
            connection.cursor().execute(f"SET LOCAL search_path = public; {statements}")
    except psycopg2.Error as error:
        return f"The database has its tables, but not the rest: {error}"
    return None
