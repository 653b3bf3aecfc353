"""Downloading a paper. For arXiv that is the HTML version, which has the equations' LaTeX."""

import re

from g6.code.adapt_library_synthesizer.contract.replies import Paper
from g6.code.adapt_library_synthesizer.papers.reading import read_document
from g6.core import Call, Refusal
from g6.core.http import Download, Fetcher

_ARXIV = re.compile(
    r"https://(?:(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/|(?:dx\.)?doi\.org/10\.48550/arxiv\.)"
    r"(?P<id>(?:\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:\?.*)?",
    re.IGNORECASE,
)
# Every paper that arXiv converts has this class; its abstract and error pages don't.
_CONVERTED_PAPER = b"ltx_document"


def fetch(url: str, fetcher: Fetcher, call: Call) -> Paper:
    call.progress(0, 2, "Downloading the paper")
    arxiv = _ARXIV.fullmatch(fetcher.check(url))
    if arxiv:
        download, notes = _from_arxiv(arxiv["id"], fetcher, call)
    else:
        download, notes = fetcher.get(url, call.check_cancelled), []
    call.progress(1, 2, "Extracting its text")
    paper = read_document(download, call)
    return paper.model_copy(update={"notes": notes + paper.notes})


def is_certainly_pdf(url: str) -> bool:
    return url.lower().endswith(".pdf") and not _ARXIV.fullmatch(url)


def _from_arxiv(identifier: str, fetcher: Fetcher, call: Call) -> tuple[Download, list[str]]:
    """The paper, and why it is the PDF if it is."""
    try:
        page = fetcher.get(f"https://arxiv.org/html/{identifier}", call.check_cancelled)
        if _CONVERTED_PAPER in page.content:
            return page, []
        cause = "arXiv gave another page for it."
    except Refusal as refusal:
        call.check_cancelled()
        cause = refusal.message
    note = f"This is the PDF, since the HTML version with the equations' LaTeX could not be had: {cause}"
    return fetcher.get(f"https://arxiv.org/pdf/{identifier}", call.check_cancelled), [note]
