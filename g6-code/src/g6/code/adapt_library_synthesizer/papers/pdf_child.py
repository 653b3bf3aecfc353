"""Runs in the sandbox: reads paper.pdf and reports one JSON record.

A PDF has only glyphs and their places. Words, lines, exponents and indexes are worked out from those.
"""

import json
import logging
import math
import sys
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError, PDFPasswordIncorrect
from pdfminer.pdffont import PDFType3Font, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.utils import mult_matrix

# In ems. Kerning stays under 0.1, and the tightest justified spaces are about 0.13.
_WORD_GAP = 0.11
_SCRIPT_SHIFT = 0.08
_LINE_SHIFT = 0.75
_SCRIPT_REACH = 1.0
_SMALLER = 0.92


class Glyph(NamedTuple):
    """Measured along its own line of writing, so a rotated page reads like any other."""

    text: str
    start: float
    end: float
    baseline: float
    size: float
    is_shifted: bool
    """Whether the PDF itself raises or lowers it, as it does a script of full size."""


class PageText:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._levels: list[Glyph] = []
        """A glyph of the line itself, then one of each script that is open."""
        self._end = 0.0

    def text(self) -> str:
        return "".join(self._pieces) + "}" * len(self._levels[1:])

    def add(self, glyph: Glyph) -> None:
        if not self._levels:
            self._levels, self._end = [glyph], glyph.start
        gap = glyph.start - self._end
        opening = self._place(glyph, gap)
        is_apart = gap > _WORD_GAP * max(glyph.size, self._levels[0].size) or glyph.text.isspace()
        if not opening and is_apart and self._pieces and not self._pieces[-1].isspace():
            self._pieces.append(" ")
        self._pieces += filter(None, [opening, glyph.text.strip()])
        # An index is drawn back under an exponent, and may end before it.
        self._end = glyph.end if opening == "\n" or len(self._levels) == 1 else max(self._end, glyph.end)

    def _place(self, glyph: Glyph, gap: float) -> str:
        """Closes the scripts that `glyph` has left, and gives what opens its own script or line."""
        levels = self._levels
        line = levels[0]
        is_new_line = abs(glyph.baseline - line.baseline) > _LINE_SHIFT * max(line.size, glyph.size)
        while len(levels) > 1 and (
            is_new_line or not (_is_level(glyph, levels[-1]) or _is_script(glyph, levels[-1]))
        ):
            levels.pop()
            trailing = [self._pieces.pop()] if self._pieces[-1] == " " else []
            self._pieces += ["}", *trailing]
        if is_new_line:
            levels[0] = glyph
            return "\n"
        if _is_script(glyph, levels[-1]) and gap < _SCRIPT_REACH * line.size and glyph.text.strip():
            levels.append(glyph)
            return "^{" if glyph.baseline > levels[-2].baseline else "_{"
        # A tall sign, such as a sum's, hangs from another baseline than the text after it.
        if len(levels) == 1 and (_is_level(glyph, line) or glyph.text.isalnum()):
            levels[0] = glyph
        return ""


def _is_level(glyph: Glyph, other: Glyph) -> bool:
    return abs(glyph.baseline - other.baseline) <= _SCRIPT_SHIFT * other.size


def _is_script(glyph: Glyph, base: Glyph) -> bool:
    is_lesser = glyph.size < _SMALLER * base.size or (glyph.is_shifted and not base.is_shifted)
    return is_lesser and not _is_level(glyph, base)


class GlyphCollector(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.page = PageText()
        self.unknown_glyphs = 0
        self.has_bitmap_fonts = False

    def render_char(
        self,
        matrix: Any,
        font: Any,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        *_: Any,
        **__: Any,
    ) -> float:
        advance = float(font.char_width(cid) * fontsize * scaling)
        try:
            text = font.to_unichr(cid).encode(errors="replace").decode()
        except PDFUnicodeNotDefined:
            text = "\ufffd"
            self.unknown_glyphs += 1
        self.has_bitmap_fonts |= isinstance(font, PDFType3Font) and not font.unicode_map
        a, b, c, d, x, y = mult_matrix((1, 0, 0, 1, 0, rise), matrix)
        if width := math.hypot(a, b):
            start, height = (x * a + y * b) / width, (y * a - x * b) / width
            size = abs(fontsize * (a * d - b * c)) / width
            self.page.add(Glyph(text, start, start + advance * width, height, size, bool(rise)))
        return advance


def extract(max_pages: int, max_characters: int) -> dict[str, Any]:
    with Path("paper.pdf").open("rb") as file:
        # Many papers are encrypted only to restrict editing, and open with the empty password.
        pages = list(islice(PDFPage.create_pages(PDFDocument(PDFParser(file))), max_pages + 1))
        if len(pages) > max_pages:
            return {"pages": len(pages)}
        resources = PDFResourceManager()
        collector = GlyphCollector(resources)
        texts = []
        room = max_characters + 1
        for page in pages:
            collector.page = PageText()
            PDFPageInterpreter(resources, collector).process_page(page)
            texts.append(collector.page.text()[:room])
            room -= len(texts[-1])
            if room <= 0:
                break
    doubts = {"unknown_glyphs": collector.unknown_glyphs, "has_bitmap_fonts": collector.has_bitmap_fonts}
    return {"pages": len(pages), "texts": texts, "doubts": doubts}


def main() -> None:
    logging.disable()
    try:
        record = extract(**json.load(sys.stdin))
    except PDFPasswordIncorrect:
        record = {"encrypted": "it needs a password"}
    except PDFEncryptionError as error:
        record = {"encrypted": str(error)[:300]}
    except MemoryError:
        raise
    except Exception as error:  # A damaged file can make the parser raise anything.
        record = {"error": f"{type(error).__name__}: {error}"[:300]}
    with open(3, "w") as results:
        print(json.dumps(record), file=results)


if __name__ == "__main__":
    main()
