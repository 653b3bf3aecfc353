"""The filesystem as a `Service`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from g6.core import Refusal
from g6.core.keys import load_settings
from synth.codes import DAMAGED_TASK
from synth.service import (
    Container,
    Finding,
    Judgement,
    Rendering,
    Script,
    ServerCommand,
    Service,
    Session,
    Task,
    Verdict,
    run_verifier,
    scratch_folder,
)
from synth.services.filesystem import battery
from synth.services.filesystem.blueprint import FilesystemBlueprint, steps_between
from synth.services.filesystem.container import container_for
from synth.services.filesystem.gold import gold_script
from synth.services.filesystem.loading import load_verifier
from synth.services.filesystem.progress import progress_in
from synth.services.filesystem.running import FOLDER_VARIABLE
from synth.services.filesystem.server import server_command, server_program
from synth.services.filesystem.worked import worked_script


class Filesystem(Service):
    name = "filesystem"
    is_default = True

    def environments(self, root: Path) -> Path:
        moved = load_settings(root / ".mcp_env").get("FILESYSTEM_TEST_ROOT")
        return root / moved if moved else super().environments(root)

    def render(self, blueprint: FilesystemBlueprint) -> Rendering:
        initial, solved = blueprint.state, blueprint.solved
        return Rendering(
            files={self.solution_file: steps_between(initial, solved).to_json()},
            state=initial.draw(),
            fingerprint=initial.fingerprint(),
            environment=initial,
            solved=solved,
            meta={"looks_at": list(blueprint.looks_at), "mtimes": dict(initial.mtimes)},
        )

    def examine(self, blueprint: FilesystemBlueprint, handle: None) -> Iterator[Finding]:
        with load_verifier(blueprint.verifier, blueprint.verifier_runs) as judge:
            yield from battery.examine(judge, battery.answers_to(blueprint))

    def audit(self, task: Task, solved: Path | None) -> list[Finding]:
        def judge(folder: Path) -> Judgement:
            return Judgement.of(_verify(task, folder, b"[]"))

        with scratch_folder() as scratch:
            if solved is None:
                solved = Path(shutil.copytree(task.require_environment(), scratch / "solved"))
                task.solution().perform(solved)
            try:
                return battery.audit(judge, task.require_environment(), solved)
            except ValueError as error:
                advice = "Replace it with a copy, as MCPMark does."
                raise Refusal(DAMAGED_TASK, f"{error}.", next=advice) from None

    def require_server(self, server: str | Path | None) -> None:
        server_program(server)

    def tool_schemas(self) -> list[dict[str, Any]]:
        with scratch_folder() as folder:
            return server_command(server_program(None), folder).list_tools(self.name)

    def container(self, task: Task) -> Container:
        return container_for(task)

    def open_session(self, server: str | Path | None) -> Session:
        return _FilesystemSession(server)


class _FilesystemSession(Session):
    keeps_server = True

    def __init__(self, server: str | Path | None) -> None:
        super().__init__()
        self._server = server

    def provision(self) -> None:
        shutil.copytree(self.task.environment, self.root, dirs_exist_ok=True)

    def command(self) -> ServerCommand:
        return server_command(server_program(self._server), self.root)

    def verify(self, trajectory: bytes) -> Verdict:
        return _verify(self.task, self.root, trajectory)

    def gold(self) -> Script:
        return gold_script(self.task, self.root)

    def worked(self) -> Script:
        return worked_script(self.task, self.root)

    def progress(self, trajectory: bytes) -> float:
        return progress_in(self.root, self.task.environment, self.task.solution())


def _verify(task: Task, folder: Path, trajectory: bytes) -> Verdict:
    return run_verifier(task, folder, trajectory, {FOLDER_VARIABLE: str(folder)})
