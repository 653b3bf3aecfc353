"""A web page as text, with its equations as LaTeX and its tables as rows."""

import re
from html.parser import HTMLParser

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.papers.limits import MAX_CHARACTERS
from g6.core import Call, Refusal

_CHUNK = 500_000
_DEEPEST_FORMULA = 200
_HIDDEN = {"script", "style", "nav", "noscript", "template", "button", "annotation", "annotation-xml"}
_BLOCKS = {
    *("title", "h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "br", "hr", "pre", "blockquote"),
    *("article", "section", "header", "footer", "figure", "figcaption", "li", "dt", "dd", "table", "tr"),
}
_SCRIPTS = {"sup": "^{", "sub": "_{"}
# How each MathML element opens, separates its children and closes, for pages that give no LaTeX.
_MATHML = {
    "mfrac": ("\\frac{", "}{", "}"),
    "msqrt": ("\\sqrt{", "", "}"),
    "mroot": ("{", "}^{1/(", ")}"),
    "msup": ("{", "}^{", "}"),
    "mover": ("{", "}^{", "}"),
    "msub": ("{", "}_{", "}"),
    "munder": ("{", "}_{", "}"),
    "mfenced": ("(", ", ", ")"),
    "mtable": ("\\begin{matrix}", " \\\\ ", "\\end{matrix}"),
    "mtr": ("", " & ", ""),
}


def html_text(html: str, call: Call, max_characters: int = MAX_CHARACTERS) -> tuple[str, list[str]]:
    """The text, read until it is past the limit, and notes on what may be missing."""
    page = _Page()
    # The last tag flushes trailing text; `close` can take quadratic time on broken markup.
    html += "<br>"
    for start in range(0, len(html), _CHUNK):
        call.check_cancelled()
        page.feed(html[start : start + _CHUNK])
        if len(page.text()) > max_characters:
            break
    notes = [f"This page may be only an abstract; it links the PDF {page.pdf_url}"] if page.pdf_url else []
    if page.is_inside_markup() and len(page.text()) <= max_characters:
        notes.append("The page has an element or comment that is never closed; the text after it is missing.")
    return page.text(), notes


class _Formula:
    """One `<math>` element: its own LaTeX if it has any, and otherwise a rendering of its MathML."""

    def __init__(self, latex: str) -> None:
        self._latex = latex
        self._open: list[tuple[str, list[str]]] = [("math", [])]

    def start(self, tag: str, encoding: str) -> None:
        if len(self._open) > _DEEPEST_FORMULA:
            raise Refusal(codes.TOO_LARGE, f"A formula is unclosed, or nested over {_DEEPEST_FORMULA} deep.")
        self._open.append(("tex" if tag == "annotation" and "tex" in encoding.lower() else tag, []))

    def add(self, text: str) -> None:
        if text.strip():
            self._open[-1][1].append(text.strip())

    def end(self) -> None:
        if len(self._open) == 1:
            return
        tag, children = self._open.pop()
        if tag == "tex":
            self._latex = self._latex or "".join(children)
        elif tag in ("msubsup", "munderover") and len(children) == 3:
            self.add("{{{}}}_{{{}}}^{{{}}}".format(*children))
        elif tag not in _HIDDEN:
            opening, between, closing = _MATHML.get(tag, ("", " ", ""))
            self.add(opening + between.join(children) + closing)

    def latex(self) -> str:
        # LaTeXML wraps long formulas with a comment sign before each line break.
        return re.sub(r"(?<!\\)%\r?\n", "", self._latex) or " ".join(self._open[0][1])


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pdf_url: str | None = None
        self._pieces: list[str] = []
        self._hidden: list[str] = []
        self._formula: _Formula | None = None
        self._in_tex_script = False
        self._in_pre = False
        self._row_has_cell = False

    def text(self) -> str:
        return "".join(self._pieces).strip()

    def is_inside_markup(self) -> bool:
        return bool(self._hidden or self._formula or self.rawdata)

    def parse_html_declaration(self, i: int) -> int:
        # Browsers read `<![...>` as a comment; some Pythons' parsers raise on it.
        if self.rawdata.startswith("<![", i):
            return self.parse_bogus_comment(i)
        return super().parse_html_declaration(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        tag = tag.rpartition(":")[2]
        if self._formula:
            self._formula.start(tag, attributes.get("encoding", ""))
        elif tag == "script" and attributes.get("type", "").startswith("math/tex"):
            self._in_tex_script = True
        elif tag in _HIDDEN:
            self._hidden.append(tag)
        elif tag == "math":
            self._formula = _Formula(attributes.get("alttext", ""))
        elif tag == "meta" and attributes.get("name") == "citation_pdf_url":
            self.pdf_url = attributes.get("content", "")[:500]
        elif tag == "img":
            self._write(attributes.get("alt", ""))
        else:
            self._open(tag)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if self._formula and tag == "math":
            self._write(f"${self._formula.latex()}$")
            self._formula = None
        elif self._formula:
            self._formula.end()
        elif self._in_tex_script:
            self._in_tex_script = False
        elif tag in self._hidden[-1:]:
            self._hidden.pop()
        elif tag in _SCRIPTS:
            self._write("}")
        elif tag in _BLOCKS:
            self._in_pre &= tag != "pre"
            self._break_line()

    def handle_data(self, data: str) -> None:
        if self._formula:
            self._formula.add(data)
        else:
            self._write(f"${data}$" if self._in_tex_script else data)

    def _open(self, tag: str) -> None:
        if tag in _SCRIPTS:
            self._write(_SCRIPTS[tag])
        elif tag in ("td", "th"):
            self._write(" | " if self._row_has_cell else "")
            self._row_has_cell = True
        elif tag in _BLOCKS:
            self._in_pre |= tag == "pre"
            self._row_has_cell &= tag != "tr"
            self._break_line()

    def _write(self, text: str) -> None:
        if self._in_pre:
            text = text.replace("\r\n", "\n")
        else:
            text = re.sub(r"[ \t\r\n\f]+", " ", text)
            if not self._pieces or self._pieces[-1].endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text and not self._hidden:
            self._pieces.append(text)

    def _break_line(self) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._pieces[-1] = self._pieces[-1].rstrip(" ") + "\n"
