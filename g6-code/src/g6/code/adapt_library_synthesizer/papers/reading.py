"""A document's bytes as the text of a paper."""

import hashlib
import mimetypes
import re
from pathlib import Path
from typing import Literal

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.replies import Paper
from g6.code.adapt_library_synthesizer.papers.html_text import html_text
from g6.code.adapt_library_synthesizer.papers.limits import MAX_BYTES, MAX_CHARACTERS
from g6.code.adapt_library_synthesizer.papers.pdf_text import pdf_text
from g6.core import Call, Refusal
from g6.core.files import read_bytes
from g6.core.http import Download

_PDF_HEADER = re.compile(rb"\A\s*(?:\xef\xbb\xbf)?%PDF-")
_HTML_START = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


def read_file(path: Path, call: Call) -> Paper:
    media_type = mimetypes.guess_type(path.name.lower())[0] or ""
    return read_document(Download(str(path), read_bytes(path, MAX_BYTES), media_type, None), call)


def read_document(document: Download, call: Call) -> Paper:
    form = _format(document)
    pages = None
    notes: list[str] = []
    if form == "pdf":
        text, pages, notes = pdf_text(document.content, call)
    elif form == "html":
        text, notes = html_text(_decoded(document), call)
    else:
        text = re.sub(r"\r\n?", "\n", _decoded(document))
    if not text.strip():
        raise Refusal(codes.PAPER_UNREADABLE, f"{document.url} has no text.")
    truncated = len(text) > MAX_CHARACTERS
    if truncated:
        notes.append(f"The text was truncated: all after its first {MAX_CHARACTERS:,} characters is missing.")
    return Paper(
        paper_text=text[:MAX_CHARACTERS],
        source=document.url,
        format=form,
        sha256=hashlib.sha256(document.content).hexdigest(),
        pages=pages,
        truncated=truncated,
        notes=notes,
    )


def _format(document: Download) -> Literal["pdf", "html", "text"]:
    if _PDF_HEADER.match(document.content) or document.media_type == "application/pdf":
        return "pdf"
    is_html = document.media_type in ("text/html", "application/xhtml+xml") or _HTML_START.match(
        document.content
    )
    return "html" if is_html else "text"


def _decoded(document: Download) -> str:
    encoding = document.charset or "UTF-8"
    try:
        text = document.content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        text = None
    if text is None or "\0" in text:
        raise Refusal(
            codes.PAPER_UNREADABLE,
            f"{document.url} is not a PDF, nor HTML or text in {encoding}.",
            "Save it as a PDF or as UTF-8 text.",
        )
    return text
