"""Throw-away servers, and the database of a run's self-checks: on one of those, or where a URL says."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import psycopg2
from psycopg2.extensions import cursor as Cursor
from psycopg2.extensions import make_dsn

from g6.core import Refusal
from g6.core.keys import load_settings
from g6_synth_postgres import codes

URL_SETTING = "G6_POSTGRES_URL"
_DEBIAN_VERSIONS = Path("/usr/lib/postgresql")
_OLDEST_SERVER = 13
_CONNECT_SECONDS = 10


def find_programs() -> Path:
    """The folder that holds `initdb` and `pg_ctl`."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    if installed := list(_DEBIAN_VERSIONS.glob("[0-9][0-9]/bin/initdb")):
        return max(installed).parent
    raise Refusal(
        codes.UNAVAILABLE,
        "PostgreSQL's `initdb` is not on PATH.",
        f"Install the `postgresql` package of your system or of conda-forge. Generating tasks, but not "
        f"attempting them, can use the server that {URL_SETTING} names instead.",
    )


@contextmanager
def throwaway_server() -> Iterator[str]:
    """The URL of a new server, which goes, with its files, when the block or this process ends."""
    command = [sys.executable, "-I", str(Path(__file__).with_name("keeper.py")), str(find_programs())]
    environment = {
        name: os.environ[name] for name in ("PATH", "TMPDIR", "TEMP", "SYSTEMROOT") if name in os.environ
    }
    pipe = subprocess.PIPE
    # In a session of its own, so that Ctrl-C can't interrupt its cleaning up.
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True
    ) as keeper:
        assert keeper.stdout
        reply = json.loads(keeper.stdout.readline() or '{"error": "its process ended"}')
        if "error" in reply:
            raise Refusal(
                codes.UNAVAILABLE,
                f"A throw-away PostgreSQL server did not start: {reply['error']}",
                f"Repair the installation, or set {URL_SETTING} to a running server.",
            )
        yield reply["url"]


@contextmanager
def scratch_database() -> Iterator[str]:
    """The connection string of a new, empty database, which is dropped afterwards."""
    given = load_settings(Path(".mcp_env")).get(URL_SETTING)
    with nullcontext(given) if given else throwaway_server() as url:
        server = _connection_string(url)
        name = f"g6_selfcheck_{secrets.token_hex(8)}"
        with session(server, autocommit=True) as cursor:
            _require_fit_server(cursor)
            cursor.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        try:
            yield make_dsn(server, dbname=name)
        finally:
            if given:
                with session(server, autocommit=True) as cursor:
                    cursor.execute(f"DROP DATABASE {name}")


@contextmanager
def session(connection_string: str, autocommit: bool = False) -> Iterator[Cursor]:
    """Without `autocommit`, all that is done is rolled back. A failure of the server is a `Refusal`."""
    try:
        with closing(psycopg2.connect(connection_string, client_encoding="UTF8")) as connection:
            connection.autocommit = autocommit
            yield connection.cursor()
    except (psycopg2.OperationalError, psycopg2.InterfaceError) as error:
        raise Refusal(
            codes.UNAVAILABLE,
            f"PostgreSQL can't be used: {' '.join(str(error).split())}",
            f"Check the server and {URL_SETTING}; without that setting G6 starts a server of its own.",
        ) from error


def _connection_string(url: str) -> str:
    try:
        return make_dsn(url, connect_timeout=_CONNECT_SECONDS)
    except psycopg2.ProgrammingError:
        # The error quotes the URL, password and all.
        raise Refusal(
            codes.UNAVAILABLE,
            f"{URL_SETTING} is not a PostgreSQL URL.",
            "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with special characters "
            "percent-encoded.",
        ) from None


def _require_fit_server(cursor: Cursor) -> None:
    if cursor.connection.server_version < _OLDEST_SERVER * 10_000:
        raise Refusal(codes.UNAVAILABLE, f"The server is older than PostgreSQL {_OLDEST_SERVER}.")
    cursor.execute(
        "SELECT rolname FROM pg_roles"
        " WHERE rolname = current_user AND NOT (rolsuper OR rolcreatedb AND rolcreaterole)"
    )
    if unfit := cursor.fetchone():
        raise Refusal(
            codes.UNAVAILABLE,
            f"The account `{unfit[0]}` may not create both databases and roles.",
            f"Give it CREATEDB and CREATEROLE, or unset {URL_SETTING}.",
        )
