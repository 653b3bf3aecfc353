"""The paper that a person gives `g6 paper`, and the spec file that it gives them."""

import json
import re
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer.ops.block import AdaptLibrarySynthesizerBlock
from g6.code.adapt_library_synthesizer.papers.reading import read_file
from g6.code.adapt_library_synthesizer.pipeline.packages import FORMAT_VERSION, versioned
from g6.core import Call
from g6.core.files import read_text

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def read_paper(source: str, block: AdaptLibrarySynthesizerBlock, call: Call) -> dict[str, Any]:
    """`fetch_paper`'s fields, for a URL or a file."""
    if is_url(source):
        return dict(
            block.invoke("fetch_paper", {"url": source, "dry_run": False}, call).raise_for_refusal().fields
        )
    call.progress(0, None, "Reading the paper")
    return read_file(Path(source), call).model_dump()


def is_spec_file(source: str) -> bool:
    return source.lower().endswith(".json") and not is_url(source)


def spec_file(proposal: dict[str, Any], paper: dict[str, Any]) -> dict[str, Any]:
    about_paper = {name: value for name, value in paper.items() if name != "paper_text"}
    origin = {"paper": about_paper, "model_calls": proposal["model_calls"]}
    return {"format_version": FORMAT_VERSION, "spec": proposal["spec"], "origin": origin}


def spec_file_bytes(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def read_spec_file(path: Path) -> dict[str, Any]:
    """`build`'s `spec` and `origin`, from a file of `g6 paper spec` or from a bare spec."""
    content = versioned(read_text(path), path)
    if "spec" not in content:
        return {"spec": content}
    return {"spec": content["spec"], "origin": content.get("origin", {})}
