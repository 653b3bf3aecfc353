"""The synthesizer's own readers, on generated input: examples files, quotes and web pages."""

import json
import re
import textwrap

from hypothesis import given
from hypothesis import strategies as st

from g6.code.adapt_library_synthesizer.formats import read_examples
from g6.code.adapt_library_synthesizer.papers.html_text import html_text
from g6.code.adapt_library_synthesizer.papers.quotes import SearchableText
from g6.core import Call, Refusal

NEWLINES = st.sampled_from(["\n", "\r\n", "\r"])
RECORDS = st.lists(
    st.fixed_dictionaries({"function": st.text("f\u2028\x85\n{}"), "args": st.lists(st.integers())}),
    min_size=1,
    max_size=4,
)
LAYOUTS = st.sampled_from(
    [
        lambda records: json.dumps(records, ensure_ascii=False),
        lambda records: json.dumps({"examples": records}, indent="\t"),
        lambda records: "\n\n".join(json.dumps(record, ensure_ascii=False) for record in records),
    ]
)


@given(RECORDS, LAYOUTS, NEWLINES, st.sampled_from(["utf-8", "utf-8-sig"]))
def test_examples_read_the_same_in_any_layout(tmp_path_factory, records, layout, newline, encoding):
    path = tmp_path_factory.getbasetemp() / "examples"
    path.write_text(layout(records) + "\n", encoding, newline=newline)
    assert read_examples(path, "f") == records


@given(st.lists(st.sampled_from([*'[]{}:,\n\r\0"1', "{}", '"examples"', "null", "\ufeff"])))
def test_any_examples_file_is_a_list_or_is_refused_by_name(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes("".join(pieces).encode())
    try:
        assert isinstance(read_examples(path, "f"), list)
    except Refusal as refusal:
        assert str(path) in refusal.message


WORDS = [
    "the",
    "first",
    "algorithm",
    "well-known",
    "SHA-256",
    "x-y",
    "-",
    "-3",
    "f(x)-1",
    "a.*",
    "naïve",
    "7",
]
SENTENCES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12)


def typeset(words, width, newline):
    """Wrapped at spaces and hyphens, with long words hyphenated and a ligature."""
    lines = textwrap.wrap(" ".join(words), width, break_long_words=False)
    return newline.join(lines).replace("algorithm", f"algo-{newline}  rithm").replace("fi", "ﬁ")


@given(SENTENCES, SENTENCES, st.integers(1, 30), st.integers(1, 30), NEWLINES)
def test_a_quote_is_found_however_it_and_the_paper_are_wrapped(before, quoted, width, quote_width, newline):
    paper = SearchableText(typeset([*before, *quoted, *before], width, newline))
    assert paper.contains(" ".join(quoted))
    assert paper.contains(typeset(quoted, quote_width, "\n"))


@given(SENTENCES, st.integers(1, 30), st.sampled_from(["is 3", "is -3 1", "is - 31", "is 31", "is-31"]))
def test_a_quote_with_another_number_is_never_found(words, width, misquote):
    assert not SearchableText(typeset([*words, "is", "-31", *words], width, "\n")).contains(misquote)


def elements(children):
    tags = st.sampled_from(["p", "DIV", "b", "pre", "sup", "td", "tr", "li", "nav", "button", "template"])

    def element(tag, parts):
        shown = [] if tag in ("nav", "button", "template") else [w for _, words in parts for w in words]
        return f"<{tag} title='a>b'>{''.join(html for html, _ in parts)}</{tag}>", shown

    return st.builds(element, tags, st.lists(children, max_size=4))


LEAVES = st.integers(0, 99).flatmap(
    lambda n: st.sampled_from(
        [
            *[
                (html.format(n), [f"w{n}"])
                for html in (
                    "w{}\r\n",
                    "&#119;{} ",
                    "<img alt='w{} '>",
                    "<math><mfrac><mi>w{}</mi><mspace/></mfrac></math>",
                    "<math alttext='w{}'><mi>w0</mi></math>",
                    "<script type='math/tex'>w{}</script>",
                )
            ],
            *[
                (html, [])
                for html in ("<br/>", "<!-- w1 -->", "<script>'<p>w2'</script>", "<style>w3</style>")
            ],
        ]
    )
)


@given(st.recursive(LEAVES, elements, max_leaves=12))
def test_a_page_gives_its_visible_words_in_order_and_no_others(page):
    html, words = page
    text, notes = html_text(html, Call())
    assert (re.findall(r"w\d+", text), notes) == (words, [])
