"""A PostgreSQL server for one attempt at a time.

Roles belong to a whole server, and tasks create and change them, so attempts can't share one.
"""

import secrets
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from g6.core import Refusal
from g6_synth_postgres.server import session, throwaway_server

_HOST = "127.0.0.1"
_ACCOUNT = "agent"
_DATABASE = "task"
# Before PostgreSQL 16, an account that may create roles may also join any built-in one.
_LOCK_DOWN = """
    DELETE FROM pg_authid WHERE rolname IN (
        'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program',
        'pg_create_subscription', 'pg_signal_backend'
    );
    REVOKE ALL ON DATABASE postgres, template0, template1 FROM PUBLIC
"""
_ADDED = "SELECT quote_ident({name}) FROM {catalog} WHERE oid >= 16384"
_LIMITS = ("statement_timeout = '50s'", "temp_file_limit = '1GB'")
_END_QUERIES = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s AND state <> 'idle'"


class Cluster:
    """The account owns its database and may create roles. It is no superuser, and G6's superuser never
    connects to its database, where it could be made to run the agent's code."""

    def __init__(self) -> None:
        with ExitStack() as starting:
            self._superuser = starting.enter_context(throwaway_server())
            with session(self._superuser, autocommit=True) as cursor:
                cursor.execute(_LOCK_DOWN)
            self.close = starting.pop_all().close
        self.port = urlsplit(self._superuser).port or 0
        self._password = secrets.token_hex(16)
        self.url = f"postgresql://{_ACCOUNT}:{self._password}@{_HOST}:{self.port}/{_DATABASE}?sslmode=disable"

    @property
    def variables(self) -> dict[str, str]:
        """What MCPMark gives a task's scripts."""
        return {
            "POSTGRES_HOST": _HOST,
            "POSTGRES_PORT": str(self.port),
            "POSTGRES_DATABASE": _DATABASE,
            "POSTGRES_USERNAME": _ACCOUNT,
            "POSTGRES_PASSWORD": self._password,
            "DATABASE_URL": self.url,
        }

    def renew(self) -> None:
        """Drops every database and role that was added, and makes the account and its empty database."""
        with session(self._superuser, autocommit=True) as cursor:
            cursor.execute(_ADDED.format(name="datname", catalog="pg_database"))
            for (database,) in cursor.fetchall():
                cursor.execute(f"DROP DATABASE {database} (FORCE)")
            cursor.execute(_ADDED.format(name="rolname", catalog="pg_roles"))
            if roles := [role for (role,) in cursor.fetchall()]:
                cursor.execute(f"DROP ROLE {', '.join(roles)}")
            # MCPMark's account is a superuser, which row-level security doesn't bind.
            cursor.execute(f"CREATE ROLE {_ACCOUNT} LOGIN CREATEROLE BYPASSRLS PASSWORD %s", [self._password])
            cursor.execute("; ".join(f"ALTER ROLE {_ACCOUNT} SET {limit}" for limit in _LIMITS))
            cursor.execute(f"CREATE DATABASE {_DATABASE} OWNER {_ACCOUNT} TEMPLATE template0")

    def end_queries(self) -> None:
        """Terminates the account's busy sessions, since an agent can lift a time-out or catch a cancel."""
        with suppress(Refusal), session(self._superuser) as cursor:  # A dead server has none.
            cursor.execute(_END_QUERIES, [_DATABASE])

    def require_running(self) -> None:
        with session(self._superuser) as cursor:
            cursor.execute("SELECT")
