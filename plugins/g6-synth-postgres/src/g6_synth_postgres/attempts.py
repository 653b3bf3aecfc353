"""Attempts at PostgreSQL tasks, on a server of their own."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg2

from g6.core import Refusal
from g6.core.files import read_text
from g6.core.sandbox import Limits, run_python
from g6_synth_postgres.cluster import Cluster
from g6_synth_postgres.gold import gold_script, inspection
from g6_synth_postgres.mcp_server import server_command
from g6_synth_postgres.progress import Contents, contents_of, progress
from g6_synth_postgres.scripts.database import Database, first_line
from g6_synth_postgres.server import session
from synth.codes import DAMAGED_TASK
from synth.service import Script, ServerCommand, Session, Task, Verdict, run_verifier

_PREPARING = Limits(seconds=300, memory_mb=2048, output_bytes=10_000_000)
# After 60 s the client takes the server for dead, and the agent's slow query would count as an outage.
_CALL_SECONDS = 52


class PostgresSession(Session):
    keeps_server = True

    def __init__(self) -> None:
        super().__init__()
        self._cluster: Cluster | None = None
        self._goal: tuple[Task, Contents, Contents] | None = None
        self._reference: PostgresSession | None = None

    def provision(self) -> None:
        self._renew_cluster()
        run = run_python(
            self.task.environment,
            packages=True,
            readable=[self.task.folder],
            env=self._running.variables,
            limits=_PREPARING,
            ports=[self._running.port],
        )
        if not run.ok:
            self._running.require_running()
            raise Refusal(DAMAGED_TASK, f"{self.task.environment} {run.explain()}.")
        if self.connected:
            self._reconnect_server()

    def command(self) -> ServerCommand:
        return server_command(self._running.url)

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        deadline = threading.Timer(_CALL_SECONDS, self._running.end_queries)
        deadline.start()
        try:
            return super().call(name, arguments)
        finally:
            deadline.cancel()

    def verify(self, trajectory: bytes) -> Verdict:
        cluster = self._running
        verdict = run_verifier(self.task, self.root, trajectory, cluster.variables, ports=[cluster.port])
        if not verdict.passed:
            # A verifier that can't connect just fails, and a dead server is not the agent's failure.
            cluster.require_running()
        return verdict

    def gold(self) -> Script:
        with self.database() as db:
            return gold_script(inspection(db), read_solution(self.task.solution_file))

    def progress(self, trajectory: bytes) -> float:
        initial, solved = self._initial_and_solved()
        try:
            with self.database() as db:
                return progress(initial, solved, contents_of(db))
        except (psycopg2.Error, Refusal):  # The agent left something that can't be read.
            self._running.require_running()
            return 0.0

    @contextmanager
    def database(self) -> Iterator[Database]:
        """The attempt's database through the agent's account, in a transaction that is rolled back."""
        with session(self._running.url) as cursor:
            yield Database(cursor, "public")

    def commit(self, sql: str) -> str | None:
        """Runs `sql` as the agent would, and gives the error that refused it."""
        with self.database() as db:
            try:
                db.cursor.execute(sql)
                db.cursor.connection.commit()
            except psycopg2.DatabaseError as error:
                return first_line(error)
        return None

    def solve(self, solution: Path) -> None:
        if error := self.commit(read_solution(solution)):
            raise Refusal(DAMAGED_TASK, f"{solution} does not run: {error}")

    def close(self) -> None:
        super().close()
        for started in (self._cluster, self._reference):
            if started:
                started.close()
        self._cluster = self._reference = None

    @property
    def _running(self) -> Cluster:
        assert self._cluster
        return self._cluster

    def _renew_cluster(self) -> None:
        if self._cluster:
            # If it has died, or the last agent left what can't be dropped, a new one serves as well.
            with suppress(Refusal, psycopg2.Error):
                self._cluster.renew()
                return
            self.disconnect()
            with closing(self._cluster):
                self._cluster = None
        self._cluster = Cluster()
        self._cluster.renew()

    def _reconnect_server(self) -> None:
        """postgres-mcp finds its old connections dead only when a query fails, and then opens new ones."""
        with suppress(Refusal):
            for _ in range(2):
                if "ready" in self.call("execute_sql", {"sql": "SELECT 'rea' || 'dy'"}):
                    return
        self.disconnect()

    def _initial_and_solved(self) -> tuple[Contents, Contents]:
        """From a second server, since the solution may change roles. The agent never has the solved state."""
        if not self._goal or self._goal[0] != self.task:
            self._reference = reference = self._reference or PostgresSession()
            reference.reset(self.task)
            with reference.database() as db:
                initial = contents_of(db)
            reference.solve(self.task.solution_file)
            with reference.database() as db:
                self._goal = self.task, initial, contents_of(db)
        return self._goal[1:]


def read_solution(path: Path) -> str:
    if text := read_text(path).strip():
        return text
    raise Refusal(DAMAGED_TASK, f"{path} is empty.")
