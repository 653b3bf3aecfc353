"""An edit to some files, as a value."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

_STORED = ConfigDict(
    frozen=True, extra="forbid", defer_build=True, ser_json_bytes="base64", val_json_bytes="base64"
)


class FileEdit(BaseModel):
    """One file's bytes before and after; `None` means that there is no file."""

    model_config = _STORED

    path: str  # relative to the edit's root, with forward slashes
    before: bytes | None
    after: bytes | None
    new_path: str | None = None  # set when the file moves, keeping its mode


class Edit(BaseModel):
    model_config = _STORED

    format: Literal[1] = 1
    root: Path
    summary: str
    files: list[FileEdit]

    @property
    def id(self) -> str:
        """Short, and the same for the same edit."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @property
    def size(self) -> int:
        return sum(len(file.before or b"") + len(file.after or b"") for file in self.files)
