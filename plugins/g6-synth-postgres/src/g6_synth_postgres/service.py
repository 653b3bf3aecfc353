"""PostgreSQL as a `Service`."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from g6_synth_postgres.attempts import PostgresSession
from g6_synth_postgres.audit import audit
from g6_synth_postgres.blueprint import PostgresBlueprint, data_text, preparer_text
from g6_synth_postgres.container import container_for
from g6_synth_postgres.mcp_server import server_command, server_program
from g6_synth_postgres.scripts.loading import table_definition
from g6_synth_postgres.selfcheck import examine
from g6_synth_postgres.server import find_programs, scratch_database, throwaway_server
from synth.service import Container, Finding, Rendering, Service, Session, Task
from synth.tree import Tree

_PREPARER = "prepare_environment.py"


class Postgres(Service):
    name = "postgres"
    solution_file = "solution.sql"
    state_file = _PREPARER

    def open_checks(self) -> AbstractContextManager[str]:
        return scratch_database()

    def render(self, blueprint: PostgresBlueprint) -> Rendering:
        tables = [f"-- {len(table.rows)} rows\n{table_definition(table)}" for table in blueprint.state]
        return Rendering(
            files={_PREPARER: preparer_text(blueprint), self.solution_file: blueprint.solution},
            state="\n\n".join(filter(None, [*tables, blueprint.furnishings])),
            fingerprint=hashlib.sha256(
                (data_text(blueprint.state) + blueprint.furnishings).encode()
            ).hexdigest(),
            solved=Tree({self.solution_file: blueprint.solution.encode()}),
        )

    def examine(self, blueprint: PostgresBlueprint, handle: str) -> Iterator[Finding]:
        return examine(blueprint, handle)

    def audit(self, task: Task, solved: Path | None) -> Iterator[Finding]:
        return audit(task, (solved or task.folder) / self.solution_file)

    def require_server(self, server: str | Path | None) -> None:
        find_programs()
        server_program()

    def tool_schemas(self) -> list[dict[str, Any]]:
        with throwaway_server() as url:
            return server_command(url).list_tools(self.name)

    def container(self, task: Task) -> Container:
        return container_for(task)

    def open_session(self, server: str | Path | None) -> Session:
        return PostgresSession()
