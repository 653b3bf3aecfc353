"""A scratch copy of a project, as it is or with edits made."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from g6.code.meta_programming.codes import EDIT_STALE
from g6.code.meta_programming.evidence.codes import EDIT_TESTS_DID_NOT_RUN
from g6.code.meta_programming.workspace.blobs import file_digest
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import on_disk
from g6.core import Call, Refusal

MAX_COPY_MB = 2048
_NOT_COPIED = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"}
    | {".coverage", "node_modules"}
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Original:
    """The project on disk. Files that git ignores are part of it, since tests need those that are built."""

    root: Path
    call: Call

    @cached_property
    def digest(self) -> str:
        """Changes with any file but cached bytecode. Refuses a project that is too large to copy."""
        entries = dict(self._entries())
        size = sum(entry.stat(follow_symlinks=False).st_size for entry in entries.values())
        if size > MAX_COPY_MB * 2**20:
            raise Refusal(
                EDIT_TESTS_DID_NOT_RUN,
                f"{self.root} holds {size // 2**20:,} MB, and G6 copies at most {MAX_COPY_MB:,} MB.",
                "Keep large data outside the project, behind a link.",
            )
        digest = hashlib.sha256()
        for path, entry in sorted(entries.items()):
            if "__pycache__" not in path.split("/"):
                self.call.check_cancelled()
                digest.update(os.fsencode(f"{path}\0{_content(entry)}\0"))
        return digest.hexdigest()

    def linked_places(self) -> list[Path]:
        """What the project's links lead to outside it."""
        links = (Path(os.path.realpath(entry)) for _, entry in self._entries() if entry.is_symlink())
        return [target for target in links if not target.is_relative_to(self.root)]

    def copy(self, edits: Sequence[Edit], destination: Path) -> None:
        destination.mkdir()
        for path, entry in self._entries():
            if entry.is_symlink():
                target = Path(os.path.realpath(entry))
                is_inner = target.is_relative_to(self.root)
                (destination / path).symlink_to(
                    destination / target.relative_to(self.root) if is_inner else target
                )
            elif entry.is_dir():
                (destination / path).mkdir()
            else:
                shutil.copy2(entry, destination / path)  # The same mtime keeps cached bytecode valid.
        for edit in edits:
            _apply(edit, destination / edit.root.relative_to(self.root))

    def _entries(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Parents come first. What can't be read is left out, as the tests could not read it either."""
        withheld = self.call.policy.withheld(self.root)
        pending = [""]
        while pending:
            self.call.check_cancelled()
            folder = pending.pop()
            with os.scandir(self.root / folder) as listing:
                entries = [entry for entry in listing if entry.name not in _NOT_COPIED]
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.path in withheld or (is_folder and _is_environment(entry.path)):
                    continue
                if entry.is_symlink() or ((is_folder or entry.is_file()) and os.access(entry, os.R_OK)):
                    yield folder + entry.name, entry
                    pending += [f"{folder}{entry.name}/"] if is_folder else []


def _is_environment(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS)


def _content(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return os.path.realpath(entry)
    return "" if entry.is_dir() else f"{file_digest(Path(entry))} {entry.stat().st_mode}"


def _apply(edit: Edit, folder: Path) -> None:
    for file in edit.files:
        source, target = on_disk(folder, file.path), on_disk(folder, file.new_path or file.path)
        is_inside = all(
            Path(os.path.realpath(path.parent)).is_relative_to(folder) for path in (source, target)
        )
        is_plain = source.is_file() and not source.is_symlink()
        found = source.read_bytes() if is_inside and is_plain and not file.is_carried else None
        if found != file.before or not is_inside:
            raise Refusal(
                EDIT_STALE,
                f"{file.path} has changed since the edit was made, or is not copied.",
                "Call again.",
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.new_path and os.path.lexists(source):
            source.replace(target)
        if not file.is_carried:
            _replace(target, file.after)
        # Bytecode is checked only by the source's size and its time in whole seconds.
        for path in (source, target):
            if not (path.parent / "__pycache__").is_symlink():
                for bytecode in path.parent.glob("__pycache__/*.pyc"):
                    if bytecode.name.startswith(f"{path.stem}."):
                        bytecode.unlink()
    # What is left of a moved package would still import, as a namespace package.
    for old, new in edit.moved_folders.items():
        left = on_disk(folder, old)
        if not f"{new}/".startswith(f"{old}/") and not any(left.rglob("*.py")):
            shutil.rmtree(left, ignore_errors=True)


def _replace(file: Path, content: bytes | None) -> None:
    mode = file.stat().st_mode if file.exists() else None
    file.unlink(missing_ok=True)
    if content is not None:
        file.write_bytes(content)
        if mode is not None:
            file.chmod(mode)
