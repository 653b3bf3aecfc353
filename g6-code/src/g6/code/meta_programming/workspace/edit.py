"""An edit to some files, as a value. Paths are relative to its root, with forward slashes."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer

from g6.code.meta_programming.workspace.files import disk_name, printable_name

_STORED = ConfigDict(
    frozen=True, extra="forbid", defer_build=True, ser_json_bytes="base64", val_json_bytes="base64"
)
_Folder = Annotated[
    Path,
    AfterValidator(lambda path, given: Path(disk_name(str(path))) if given.mode == "json" else path),
    PlainSerializer(lambda path: printable_name(str(path)), when_used="json"),
]


class FileEdit(BaseModel):
    """One file's bytes before and after; `None` means that there is no file.

    A data file that only goes along with one of `Edit.moved_folders` has a `new_path` and no bytes.
    """

    model_config = _STORED

    path: str
    before: bytes | None
    after: bytes | None
    new_path: str | None = None  # set when the file moves, keeping its mode

    @property
    def is_carried(self) -> bool:
        return self.before is None and self.after is None


class Watch(BaseModel):
    """The names at stake, and the digest of each other file that spelled one when the edit was made."""

    model_config = _STORED

    words: list[str]
    digests: dict[str, str]


class Edit(BaseModel):
    model_config = _STORED

    format: Literal[1, 2] = 2
    root: _Folder
    summary: str
    files: list[FileEdit]
    moved_folders: dict[str, str] = {}
    watch: Watch | None = None

    @property
    def id(self) -> str:
        """Short, and the same for the same edit."""
        since_format_1 = {"moved_folders", "watch"} if self.format == 1 else None
        return hashlib.sha256(self.model_dump_json(exclude=since_format_1).encode()).hexdigest()[:12]

    @property
    def size(self) -> int:
        return sum(len(file.before or b"") + len(file.after or b"") for file in self.files)

    @property
    def paths(self) -> set[str]:
        """Where its files are, before and after."""
        return {path for file in self.files for path in (file.path, file.new_path or file.path)}
