"""Tasks as `shards/shard-NNNNNN.tar.gz`, each of which unpacks to the folders that a plain run writes."""

import gzip
import io
import json
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from g6.core import Refusal, codes
from synth.production.folders import staging_file
from synth.production.tasks import TaskFiles
from synth.service.base import ENVIRONMENTS
from synth.tree import Tree

_FORMAT = 1
_INDEX = "g6.synth.index"
# For files whose time doesn't matter: any constant keeps a shard's bytes the same between runs.
_PLAIN_MTIME = 1_735_689_600


def pack(tasks: Iterable[TaskFiles]) -> bytes:
    """One shard, or no bytes for no tasks. Its global header lists the tasks, and unpacks to nothing."""
    tasks = list(tasks)
    if not tasks:
        return b""
    index = json.dumps({"format": _FORMAT, "tasks": [task.slot.category_id for task in tasks]})
    shard = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=shard, mode="wb", compresslevel=4, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w", pax_headers={"comment": f"{_INDEX} {index}"}) as archive,
    ):
        for task in tasks:
            name = task.slot.category_id
            _add(archive, f"{ENVIRONMENTS}/{name}", task.environment)
            _add(archive, task.slot.category_path, task.category)
    return shard.getvalue()


def _add(archive: tarfile.TarFile, root: str, tree: Tree | None) -> None:
    if tree is None:
        return
    for folder in [root, *(f"{root}/{folder}" for folder in sorted(tree.folders))]:
        member = tarfile.TarInfo(folder)
        member.type, member.mode, member.mtime = tarfile.DIRTYPE, 0o755, _PLAIN_MTIME
        archive.addfile(member)
    for path, data in sorted(tree.files.items()):
        member = tarfile.TarInfo(f"{root}/{path}")
        member.size, member.mode = len(data), tree.modes.get(path, 0o644)
        member.mtime = tree.mtimes.get(path, _PLAIN_MTIME)
        archive.addfile(member, io.BytesIO(data))


class Shards:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._existing = sorted(out.glob("shards/shard-[0-9][0-9][0-9][0-9][0-9][0-9].tar.gz"))
        self._last = int(self._existing[-1].name[6:12]) if self._existing else 0

    def names_taken(self) -> Iterator[str]:
        for shard in self._existing:
            yield from tasks_in(shard)

    def publish(self, shard: bytes) -> None:
        if not shard:
            return
        self._last += 1
        name = f"shard-{self._last:06d}.tar.gz"
        staged = staging_file(self._out, name)
        staged.write_bytes(shard)
        (self._out / "shards").mkdir(exist_ok=True)
        staged.rename(self._out / "shards" / name)


def tasks_in(shard: Path) -> list[str]:
    """The category of each task, read from the shard's first block."""
    try:
        with tarfile.open(shard, "r:gz") as archive:
            index = json.loads(archive.pax_headers["comment"].removeprefix(_INDEX))
        if index["format"] != _FORMAT:
            raise ValueError(f"its format is {index['format']}")
        return list(index["tasks"])
    except (tarfile.TarError, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise Refusal(
            codes.FILE_UNREADABLE,
            f"{shard} is not a shard in format {_FORMAT} ({error}), so its tasks' numbers are unknown.",
            "Move it away, or write to another folder.",
        ) from error
