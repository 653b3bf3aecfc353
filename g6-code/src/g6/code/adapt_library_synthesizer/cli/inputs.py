"""The files that a person gives `g6 paper`, and the spec file that it gives them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.params import DEFAULT_KIND
from g6.code.adapt_library_synthesizer.file_maps import MAX_FILE_BYTES
from g6.code.adapt_library_synthesizer.ops.block import AdaptLibrarySynthesizerBlock
from g6.code.adapt_library_synthesizer.papers.reading import read_file
from g6.code.adapt_library_synthesizer.pipeline.building import PROVENANCE_FILE, PROVENANCE_VERSION
from g6.core import Call, Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import parse_json, read_json, read_text

SPEC_FILE_VERSION = 1
_LINE_END = re.compile(r"\r\n?|\n")  # Not `splitlines`, which also breaks at characters inside strings.
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def read_records(path: Path, key: str) -> list[Any]:
    """Examples or properties: a JSON list, an object with that list under `key`, or JSON Lines."""
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(_LINE_END.split(text), 1) if line.strip()]
    if not lines:
        return []
    if len(lines) > 1 and _is_json_line(lines[0][1]):
        return [parse_json(line, f"Line {number} of {path}", FILE_UNREADABLE) for number, line in lines]
    content = parse_json(text, str(path), FILE_UNREADABLE)
    if isinstance(content, dict):
        content = content.get(key, [content])
    if not isinstance(content, list):
        raise Refusal(FILE_UNREADABLE, f"{path} should hold a list of {key}, or one on each line.")
    return content


def read_properties(path: Path) -> list[Any]:
    """An empty file is refused: the person asked for this check, and a pass would hide that it never ran."""
    if properties := read_records(path, "properties"):
        return properties
    raise Refusal(codes.BAD_PROPERTY, f"{path} has no properties.", "Add one, or leave out `--properties`.")


def read_paper(source: str, block: AdaptLibrarySynthesizerBlock, call: Call) -> dict[str, Any]:
    """`fetch_paper`'s fields, for a URL or a file."""
    if _URL.match(source):
        return dict(
            block.invoke("fetch_paper", {"url": source, "dry_run": False}, call).raise_for_refusal().fields
        )
    call.progress(0, None, "Reading the paper")
    return read_file(Path(source), call).model_dump()


def is_spec_file(source: str) -> bool:
    return source.lower().endswith(".json") and not _URL.match(source)


def spec_file(proposal: dict[str, Any], paper: dict[str, Any]) -> dict[str, Any]:
    about_paper = {name: value for name, value in paper.items() if name != "paper_text"}
    origin = {"paper": about_paper, "model_calls": proposal["model_calls"]}
    return {"format_version": SPEC_FILE_VERSION, "spec": proposal["spec"], "origin": origin}


def spec_file_bytes(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def read_spec_file(path: Path) -> dict[str, Any]:
    """`build`'s `spec` and `origin`, from a file of `g6 paper spec` or from a bare spec."""
    content = _read_versioned(path, SPEC_FILE_VERSION)
    if "spec" not in content:
        return {"spec": content}
    return {"spec": content["spec"], "origin": content.get("origin", {})}


def read_module(
    path: Path, kind: str | None, imports: Sequence[str], block: AdaptLibrarySynthesizerBlock
) -> dict[str, Any]:
    """`run_checks`' `files`, `kind` and `imports`, from a built folder or from one source file."""
    provenance_file = (path if path.is_dir() else path.parent) / PROVENANCE_FILE
    provenance = _read_versioned(provenance_file, PROVENANCE_VERSION) if provenance_file.is_file() else {}
    kind = kind or str(provenance.get("kind") or _kind_of(path, block))
    names = block.backend(kind).source_files
    if path.is_dir():
        paths = {name: path / name for name in names if (path / name).exists()}
    else:
        paths = {next((name for name in names if name.endswith(path.suffix)), names[0]): path}
    if not paths:
        raise Refusal(codes.BAD_FILES, f"{path} has no {' or '.join(names)}.")
    files = {name: read_text(source, MAX_FILE_BYTES) for name, source in paths.items()}
    built_with = provenance.get("imports", [])
    if not isinstance(built_with, list):
        raise Refusal(FILE_UNREADABLE, f"`imports` in {provenance_file} should be a list.")
    return {"files": files, "kind": kind, "imports": [*built_with, *imports]}


def _kind_of(path: Path, block: AdaptLibrarySynthesizerBlock) -> str:
    for kind, backend in block.backends.items():
        for name in backend.source_files:
            if (path / name).exists() or Path(name).suffix == path.suffix:
                return kind
    return DEFAULT_KIND


def _read_versioned(path: Path, version: int) -> dict[str, Any]:
    content = read_json(path)
    if not isinstance(content, dict):
        raise Refusal(FILE_UNREADABLE, f"{path} should hold a JSON object.")
    found = content.pop("format_version", version)
    if found != version:
        raise Refusal(
            FILE_UNREADABLE, f"{path} has format version {found!r}; this G6 reads version {version}."
        )
    return content


def _is_json_line(line: str) -> bool:
    """Whether it is a whole object, as the first line of a larger JSON value never is."""
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
