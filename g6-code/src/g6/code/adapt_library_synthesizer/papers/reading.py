"""A document's bytes as the text of a paper."""

import hashlib
import mimetypes
import re
from pathlib import Path
from typing import Literal

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.replies import Paper, PaperPage
from g6.code.adapt_library_synthesizer.papers.html_text import html_text
from g6.code.adapt_library_synthesizer.papers.limits import (
    CHARACTERS_A_PAGE,
    MAX_BYTES,
    MAX_CHARACTERS,
    MAX_PAGED_CHARACTERS,
)
from g6.code.adapt_library_synthesizer.papers.pdf_text import pdf_text
from g6.core import Call, Refusal
from g6.core.codes import INPUT_VALIDATION
from g6.core.files import read_bytes
from g6.core.http import Download

_PDF_HEADER = re.compile(rb"\A\s*(?:\xef\xbb\xbf)?%PDF-")
_HTML_START = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)
# What a site shows in place of a paper to a client that it takes for a robot.
_CHALLENGE = re.compile(
    r"(verify|check)\w* (your browser|(that )?you(\W?re| are) (a )?(human|not a (ro)?bot))|just a moment"
    r"|enable (javascript|cookies)|javascript is (disabled|required)|captcha|access denied|unusual traffic",
    re.IGNORECASE,
)
_LONGEST_CHALLENGE = 2000

_last_read: dict[tuple[Path, bytes], Paper] = {}
"""So that turning a page does not parse the PDF again."""


def read_file(path: Path, call: Call) -> Paper:
    return read_document(_document(path), call)


def read_whole(path: Path, call: Call) -> Paper:
    """As `read_file`, with ten times the room: the text is not for one reply."""
    document = _document(path)
    key = path, hashlib.sha256(document.content).digest()
    paper = _last_read.get(key) or read_document(document, call, MAX_PAGED_CHARACTERS)
    _last_read.clear()
    _last_read[key] = paper
    return paper


def read_page(path: Path, number: int, call: Call) -> PaperPage:
    paper = read_whole(path, call)
    size = CHARACTERS_A_PAGE
    pages = re.findall(rf"(?s).{{1,{size}}}\Z|.{{{size // 2},{size - 1}}}\n|.{{{size}}}", paper.paper_text)
    if number > len(pages):
        raise Refusal(INPUT_VALIDATION, f"`page`: the text of {path.name} has {len(pages)} page(s).")
    return PaperPage(**dict(paper) | {"paper_text": pages[number - 1]}, page=number, last_page=len(pages))


def _document(path: Path) -> Download:
    media_type = mimetypes.guess_type(path.name.lower())[0] or ""
    return Download(str(path), read_bytes(path, MAX_BYTES), media_type, None)


def read_document(document: Download, call: Call, max_characters: int = MAX_CHARACTERS) -> Paper:
    form = _format(document)
    pages = None
    notes: list[str] = []
    if form == "pdf":
        text, pages, notes = pdf_text(document.content, max_characters, call)
    elif form == "html":
        from bs4.dammit import EncodingDetector

        declared = document.charset or EncodingDetector.find_declared_encoding(document.content, is_html=True)
        text, notes = html_text(_decoded(document, declared), call, max_characters)
        if len(text) < _LONGEST_CHALLENGE and (challenge := _CHALLENGE.search(text)):
            message = f"{document.url} is a check for robots, not a paper: it says {challenge[0]!r}."
            raise Refusal(
                codes.PAPER_UNREADABLE, message, "Save the paper from a browser, and use `read_paper`."
            )
    else:
        text = re.sub(r"\r\n?", "\n", _decoded(document, document.charset))
    if not text.strip():
        raise Refusal(codes.PAPER_UNREADABLE, f"{document.url} has no text.")
    truncated = len(text) > max_characters
    if truncated:
        notes.append(f"The text was truncated: all after its first {max_characters:,} characters is missing.")
    return Paper(
        paper_text=text[:max_characters],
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


def _decoded(document: Download, declared: str | None) -> str:
    encoding = declared or "UTF-8"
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
