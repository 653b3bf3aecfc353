"""The bounds on a map of files, and writing one whole or not at all."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from g6.code.adapt_library_synthesizer import codes
from g6.core import Refusal
from g6.core.files import staged_directory

MAX_FILES = 200
MAX_FILE_BYTES = 1_000_000
MAX_TOTAL_BYTES = 8_000_000
_MAX_PATH_BYTES = 240
_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def encode(files: Mapping[str, str]) -> dict[str, bytes]:
    """The files as UTF-8. Names and count are checked first; encoding stops at the first limit passed."""
    if not files:
        raise Refusal(codes.BAD_FILES, "`files` is empty.")
    if len(files) > MAX_FILES:
        raise Refusal(codes.TOO_LARGE, f"There are {len(files):,} files; the limit is {MAX_FILES}.")
    _check_names(files)
    encoded = {}
    total = 0
    for name, text in files.items():
        try:
            # A character is at least a byte, so more than this need not be encoded to be refused.
            encoded[name] = text[: MAX_FILE_BYTES + 1].encode()
        except UnicodeEncodeError as error:
            raise Refusal(
                codes.BAD_FILES, f"{name!r} has a lone surrogate at offset {error.start}."
            ) from None
        total += len(encoded[name])
        if len(encoded[name]) > MAX_FILE_BYTES:
            raise Refusal(codes.TOO_LARGE, f"{name!r} is past the limit of {MAX_FILE_BYTES:,} bytes a file.")
        if total > MAX_TOTAL_BYTES:
            raise Refusal(
                codes.TOO_LARGE, f"With {name!r} the files pass {MAX_TOTAL_BYTES:,} bytes in total."
            )
    return encoded


def write(files: Mapping[str, bytes], destination: Path) -> int:
    """Fills a fresh folder, in which there is no link to follow, and renames it into place.

    Returns how many of the destination and its parents are new."""
    new_folders = sum(not folder.exists() for folder in (destination, *destination.parents))
    with staged_directory(destination) as staging:
        for name, content in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)
    return new_folders


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def remove(files: Mapping[str, str], destination: Path, new_folders: int) -> None:
    """Takes `write` back, unless a file has changed since. What others have added stays, with its folders.

    `files` has the `digests` of what was written."""
    paths = {destination / name: sha256 for name, sha256 in files.items()}
    for path, sha256 in paths.items():
        is_plain_file = path.resolve() == path and path.is_file()
        is_as_written = is_plain_file and hashlib.sha256(path.read_bytes()).hexdigest() == sha256
        if not is_as_written and os.path.lexists(path):
            raise Refusal(
                codes.FILES_CHANGED, f"{path} has changed since it was written, so no file was removed."
            )
    for path in paths:
        path.unlink(missing_ok=True)
    inside = {destination / folder for name in files for folder in Path(name).parents[:-1]}
    for folder in [*sorted(inside, reverse=True), *[destination, *destination.parents][:new_folders]]:
        with suppress(OSError):  # It is not empty.
            folder.rmdir()


def _check_names(names: Collection[str]) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        if problem := _unportable(name):
            raise Refusal(codes.BAD_FILES, f"The path {name[:_MAX_PATH_BYTES]!r} {problem}.")
        folders = [name[: slash.end()] for slash in re.finditer("/", name)]
        for spelling in (*folders, name):
            folded = unicodedata.normalize("NFC", spelling.rstrip("/")).casefold()
            if (earlier := spellings.setdefault(folded, spelling)) != spelling:
                raise Refusal(
                    codes.BAD_FILES, f"{earlier!r} and {spelling!r} can't both exist on every system."
                )


def _unportable(name: str) -> str | None:
    if len(name) > _MAX_PATH_BYTES or len(name.encode(errors="replace")) > _MAX_PATH_BYTES:
        return f"is longer than {_MAX_PATH_BYTES} bytes"
    if forbidden := _FORBIDDEN.search(name):
        return f"holds {forbidden[0]!r}, which is not portable"
    for part in name.split("/"):
        if part in ("", ".", ".."):
            return "must be relative, with no empty, `.` or `..` part"
        if part.endswith((".", " ")) or _DEVICE.match(part):
            return f"has the part {part!r}, which Windows can't store"
        if part.casefold() == ".git":
            return "is in a `.git` folder, whose files Git may run"
    return None
