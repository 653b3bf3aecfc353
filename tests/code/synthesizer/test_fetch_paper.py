import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock
from support.pdfs import pdf
from support.web import page, redirect, web

ARXIV_HTML = rb"""<!DOCTYPE html><html><head><style>p {color: red}</style>
<script>var a = "<p>";</script></head>
<body><nav><ol><li>Contents</li></ol></nav><article class="ltx_document"><h2>2 Method</h2>
<p>We set
<math alttext="m_{t}=\beta%
_{1}&lt;1"><semantics><mi>m</mi>
<annotation encoding="application/x-tex">m</annotation></semantics></math>.</p>
<table><tr><th>t</th><th>m</th></tr><tr><td></td><td>0.5</td></tr></table></article></body></html>"""


def fetch(url, pages):
    with web(pages) as network:
        fetcher = replace(AdaptLibrarySynthesizerBlock().fetcher, **network)
        return AdaptLibrarySynthesizerBlock(fetcher=fetcher).invoke(
            "fetch_paper", {"url": url, "dry_run": False}
        )


def read(content, content_type="application/octet-stream"):
    return fetch("https://jmlr.org/a", {"jmlr.org/a": page(content, content_type=content_type)})


@pytest.mark.parametrize(
    "url",
    [
        "https://arxiv.org/abs/2401.01234v2",
        "http://www.arxiv.org/pdf/2401.01234v2.pdf",
        "https://arxiv.org/html/2401.01234v2/#S2",
        "https://doi.org/10.48550/arXiv.2401.01234v2",
    ],
)
def test_an_arxiv_paper_is_read_from_its_html_with_latex(url):
    reply = fetch(url, {"arxiv.org/html/2401.01234v2": page(ARXIV_HTML, content_type="text/html")}).unwrap()
    assert reply["paper_text"] == "2 Method\nWe set $m_{t}=\\beta_{1}<1$.\nt | m\n| 0.5"
    assert (reply["format"], reply["truncated"]) == ("html", False)


@pytest.mark.parametrize("html", [page(status=404), page(b"<html>No HTML for this paper</html>")])
def test_without_html_it_falls_back_on_the_pdf(html):
    pages = {
        "arxiv.org/html/cs/0101001": html,
        "arxiv.org/pdf/cs/0101001": page(pdf("First\nline", None, "Third")),
    }
    reply = fetch("https://arxiv.org/abs/cs/0101001", pages).unwrap()
    assert (reply["paper_text"].split(), reply["format"], reply["pages"]) == (
        ["First", "line", "Third"],
        "pdf",
        3,
    )
    assert reply["notes"][-1] == "1 page(s) have no text and may be images: 2."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<sup>10</sup> + x<sub>i</sub> &amp; more", "2^{10} + x_{i} & more"),
        ("<math><mfrac><mi>a</mi> <msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", "$\\frac{a}{{b}^{2}}$"),
        (
            "<math><semantics><mi>a</mi>"
            '<annotation encoding="application/x-tex">\\alpha</annotation></semantics></math>',
            "$\\alpha$",
        ),
        ('<script type="math/tex">a<b</script> <img alt="\\sum x">', "$a<b$ \\sum x"),
        ("<pre>if x:\r\n    y</pre><p>a\n  b", "if x:\n    y\na b"),
    ],
)
def test_html_keeps_the_meaning_of_formulas_and_listings(html, text):
    assert read(html.encode(), "text/html").fields["paper_text"] == text


pieces = [
    "<math>",
    "</math>",
    "<msubsup>",
    "</mi>",
    "<nav>",
    "</nav>",
    "<pre>",
    "<td>",
    "<![x[",
    "<!",
    "<",
    "&#",
    "x",
    "]]>",
    "<script>",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(pieces)))
def test_broken_html_never_loses_the_text_before_it(markup):
    assert read(f"<p>Kept</p>{''.join(markup)}".encode(), "text/html").fields["paper_text"].startswith("Kept")


@pytest.mark.parametrize("opening", ["<nav>", "<math>", "<!--", "<script>"])
def test_text_lost_to_unclosed_markup_is_reported(opening):
    assert "never closed" in read(f"<p>Kept</p>{opening}<p>Lost".encode(), "text/html").card.message
    assert read(b"<p>Kept</p>", "text/html").fields["notes"] == []


def test_text_is_decoded_as_the_server_says():
    assert read("é\r\nb".encode("latin-1"), "text/plain; charset=ISO-8859-1").fields["paper_text"] == "é\nb"


@pytest.mark.parametrize(
    "content",
    [b"x" * 200_001, b"<html>" + b"<p>a line of words</p>" * 40_000, pdf(*["x" * 50_000] * 6)],
    ids=["text", "html", "pdf"],
)
def test_truncation_is_reported(content):
    result = read(content)
    assert (len(result.fields["paper_text"]), result.fields["truncated"]) == (200_000, True)
    assert "truncated" in result.card.message


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (pdf(None, None), "G6_E_SYNTH_PDF_IMAGE_ONLY"),
        (pdf("Text", password="secret"), "G6_E_SYNTH_PDF_ENCRYPTED"),
        (pdf("Text", password=""), "G6_E_SYNTH_PAPER_READ"),
        (pdf(*["a"] * 501), "G6_E_SYNTH_TOO_LARGE"),
        (pdf("Text")[:200], "G6_E_SYNTH_PAPER_UNREADABLE"),
        (b"PK\x03\x04\x00\x00", "G6_E_SYNTH_PAPER_UNREADABLE"),
        (b"<html><math>" + b"<mrow>" * 201, "G6_E_SYNTH_TOO_LARGE"),
        (b" \n", "G6_E_SYNTH_PAPER_UNREADABLE"),
    ],
    ids=[
        "scan",
        "password",
        "only edit-protected",
        "501 pages",
        "damaged",
        "binary",
        "deep formula",
        "blank",
    ],
)
def test_documents_that_cannot_be_read_say_why(content, code):
    assert read(content).code == code


def test_a_pdf_without_its_parser_gives_the_install_command(monkeypatch):
    content = pdf("Text")
    monkeypatch.setitem(sys.modules, "pdfminer", None)
    result = read(content)
    assert result.code == "G6_E_CODE_CHECKER_NOT_INSTALLED"
    assert result.card.next.endswith("pip install pdfminer.six")


@pytest.mark.parametrize(
    ("response", "code"),
    [
        (redirect("https://elsewhere.test/a"), "G6_E_HTTP_NOT_ALLOWED"),
        (page(Content_Length=str(25 * 2**20 + 1)), "G6_E_HTTP_TOO_LARGE"),
        (page(status=503, Retry_After="0"), "G6_E_HTTP_FAILED"),
    ],
)
def test_a_failed_download_is_refused(response, code):
    assert fetch("https://doi.org/10.1/a", {"doi.org/10.1/a": response}).code == code


def test_a_busy_arxiv_is_asked_again_and_a_fall_back_on_the_pdf_says_why():
    busy = page(status=429, Retry_After="0")
    replies = iter([busy, page(ARXIV_HTML, content_type="text/html")])
    pages = {"arxiv.org/html/2401.01234": lambda handler: next(replies)(handler)}
    assert fetch("https://arxiv.org/abs/2401.01234", pages).fields["format"] == "html"
    pages = {"arxiv.org/html/2401.01234": busy, "arxiv.org/pdf/2401.01234": page(pdf("Text"))}
    assert "HTTP status 429" in fetch("https://arxiv.org/abs/2401.01234", pages).card.message


def test_springer_is_followed_through_its_sign_in_host():
    pages = {
        "link.springer.com/a": redirect("https://idp.springer.com/authorize"),
        "idp.springer.com/authorize": redirect("https://link.springer.com/a?error=cookies_not_supported"),
        "link.springer.com/a?error=cookies_not_supported": page(b"Text"),
    }
    assert fetch("https://link.springer.com/a", pages).fields["paper_text"] == "Text"


def test_a_check_for_robots_is_not_taken_for_the_paper():
    challenge = b"<html><h1>Verifying your browser</h1>"
    assert read(challenge).code == "G6_E_SYNTH_PAPER_UNREADABLE"
    assert read(challenge + b"<p>A study of such pages.</p>" * 100).ok


def test_a_page_is_decoded_as_it_says_unless_the_server_says_otherwise():
    html = '<html><meta charset="windows-1252"><p>naïve'
    assert read(html.encode("cp1252"), "text/html").fields["paper_text"] == "naïve"
    assert read(html.encode(), "text/html; charset=utf-8").fields["paper_text"] == "naïve"
