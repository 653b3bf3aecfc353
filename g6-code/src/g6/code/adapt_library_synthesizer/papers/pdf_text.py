"""A PDF's text. The parser runs in the sandbox, since the file is untrusted."""

import json
from pathlib import Path

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.papers.limits import MAX_PAGES
from g6.core import Call, Refusal
from g6.core.sandbox import Limits, run_python

_LIMITS = Limits(seconds=120, memory_mb=1024)
_EMPTY_PAGES_NAMED = 20


def pdf_text(content: bytes, max_characters: int, call: Call) -> tuple[str, int, list[str]]:
    """The text, read until it is past the limit, the number of pages, and notes on what may be missing."""
    require_installed("pdfminer")
    run = run_python(
        Path(__file__).with_name("pdf_child.py"),
        packages=True,
        stdin=json.dumps({"max_pages": MAX_PAGES, "max_characters": max_characters}).encode(),
        files={"paper.pdf": content},
        limits=_LIMITS,
        cancel=call.cancel,
    )
    call.check_cancelled()
    match run.records():
        case [{"encrypted": str(reason)}]:
            raise Refusal(codes.PDF_ENCRYPTED, f"The PDF is encrypted: {reason}.", "Use an unlocked copy.")
        case [{"pages": int(pages)}] if pages > MAX_PAGES:
            raise Refusal(codes.TOO_LARGE, f"The PDF has more pages than the limit of {MAX_PAGES}.")
        case [{"pages": int(pages), "texts": list(texts), "doubts": dict(doubts)}] if pages:
            return "\n".join(texts), pages, _notes(texts, **doubts)
        case [{"pages": 0}]:
            raise Refusal(codes.PAPER_UNREADABLE, "The PDF is damaged: it has no pages.")
        case [{"error": str(error)}]:
            raise Refusal(codes.PAPER_UNREADABLE, f"The PDF is damaged: {error}.")
    raise Refusal(codes.PAPER_UNREADABLE, f"The PDF could not be read: its parser {run.explain()}.")


def _notes(texts: list[str], unknown_glyphs: int, has_bitmap_fonts: bool) -> list[str]:
    empty = [str(number) for number, text in enumerate(texts, 1) if not text.strip()]
    if len(empty) == len(texts):
        raise Refusal(
            codes.PDF_IMAGE_ONLY,
            "The PDF has no text: its pages are images only, or blank.",
            "Run OCR on it or transcribe the algorithm, and pass that text.",
        )
    notes = ["Text from a PDF can lose the layout of equations and tables, such as a fraction's bar."]
    if unknown_glyphs:
        notes.append(f"Its fonts don't say what {unknown_glyphs:,} symbol(s) are; each is shown as \ufffd.")
    if has_bitmap_fonts:
        notes.append("It has bitmap fonts, in which a symbol may be read as another: TeX's ∈ as 2, say.")
    if empty:
        named = ", ".join(empty[:_EMPTY_PAGES_NAMED])
        notes.append(f"{len(empty)} page(s) have no text and may be images: {named}.")
    return notes
