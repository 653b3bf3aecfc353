"""A filesystem task in a container."""

import io
import shlex
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from synth.changes import Changes
from synth.service import Container, Task
from synth.services.filesystem.running import FOLDER_VARIABLE
from synth.services.filesystem.server import DEFAULT_VERSION, PACKAGE


def container_for(task: Task) -> Container:
    return Container(
        packages=["nodejs", "npm"],
        dockerfile=(
            f"RUN npm install --global --ignore-scripts {PACKAGE}@{DEFAULT_VERSION}\n"
            "COPY workspace.tar /tmp/\n"
            "RUN tar -xf /tmp/workspace.tar -C /workspace && rm /tmp/workspace.tar\n"
            "RUN chown -R agent /workspace\n"
        ),
        context={"workspace.tar": _archive(task.require_environment())},
        server=["mcp-server-filesystem", "/workspace"],
        note="The task's folder is /workspace.",
        verify=f"{FOLDER_VARIABLE}=/workspace python3 verify.py",
        solve="\n".join(_commands(task.solution())) if task.solution_file.exists() else None,
    )


def _archive(folder: Path) -> bytes:
    """Git and image builders lose times and empty folders, and an archive keeps them."""

    def ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", dereference=True) as archive:
        archive.add(folder, ".", filter=ownerless)
    return data.getvalue()


def _commands(changes: Changes) -> Iterator[str]:
    yield "cd /workspace"
    parents = (str(PurePosixPath(path).parent) for path in [*changes.moves.values(), *changes.writes])
    for folder in sorted({*changes.folders, *parents}):
        yield shlex.join(["mkdir", "-p", "--", folder])
    for old, new in changes.moves.items():
        yield shlex.join(["mv", "--", old, new])
    for path, text in changes.writes.items():
        # Escaped, so that the script has no carriage return for Git to convert.
        escaped = text.replace("\\", "\\\\").replace("\r", "\\r").replace("\0", "\\0000")
        yield f"printf %b {shlex.quote(escaped)} > {shlex.quote(path)}"
