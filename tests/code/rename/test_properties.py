"""Generated programs, dense with shadowing, behave the same after every accepted rename."""

import ast
import textwrap

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from g6.code.meta_programming.checks.reparse import reparse
from g6.code.meta_programming.syntax.source import parse_source
from support.renames import printed, rename, with_changes

NAMES = ["a", "b", "é", "abs", "__p"]
names = st.sampled_from(NAMES)


def filled(template, *parts):
    return st.builds(template.format, *parts)


def compound(inner):
    return st.one_of(
        filled("({}, {})", inner, inner),
        filled("[{} for {} in [{}]]", inner, names, inner),
        filled("[*({} for {} in [{}])]", inner, names, inner),
        filled("(lambda {}={}: {})()", names, inner, inner),
        filled("({} := {})", names, inner),
        filled("dict({}={})", st.sampled_from(NAMES[:3]), inner),
        filled("f'é a {{{}!s:>3}} {{{{b}}}}'", names),
    )


expressions = st.recursive(names | st.integers(0, 9).map(str), compound, max_leaves=3)
# A name with no value must stay one, so each statement prints that it failed and carries on.
GUARDED = "try:\n    {}\nexcept NameError:\n    print('unbound')\n"
simple = st.one_of(
    filled("{} = {}  # a b\n", names, st.integers(10, 99)),
    filled(GUARDED, filled("{} = {}", names, expressions)),
    filled(GUARDED, filled("print({}); print('a')", expressions)),
    filled(GUARDED, filled("del {}", names)),
    filled("from math import pi as {}\n", names),
    filled("try:\n    1 / 0\nexcept Exception as {0}:\n    print({0})\n", names),
)


def nested(inner):
    block = st.lists(inner, min_size=1, max_size=3).map(lambda parts: textwrap.indent("".join(parts), "    "))
    declaration = st.just("") | filled("    {} {}\n", st.sampled_from(["global", "nonlocal"]), names)
    return st.one_of(
        filled("def run({}=7):\n{}{}run()\n", names, declaration, block),
        filled("def run({0}=7):\n{1}run({0}=8)\n", st.sampled_from(NAMES[:3]), block),
        filled("class Box:\n{}", block),
        filled("for {} in (1, 2):\n{}", names, block),
        filled("if {}:\n{}else:\n{}", st.sampled_from(["len('')", "len(' ')"]), block, block),
    )


programs = st.builds(
    lambda parts, ending: "".join(parts).replace("\n", ending),
    st.lists(st.recursive(simple, nested, max_leaves=6), min_size=2, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
)


NOT_A_PLAIN_BINDING = ("not_bound", "not_on_line", "ambiguous", "class_body", "keyword_argument")


def is_unsure(reply):
    """A read that may come before its binding, and then means a builtin or the module's name."""
    return any(words in reply["warning_card"]["message"] for words in ("may be read before", "may mean the"))


def compiles(source):
    try:
        compile(source, "program", "exec")
    except SyntaxError:
        return False
    return True


@settings(max_examples=80)
@given(programs, st.sampled_from([*NAMES, "fresh", "fresh", "fresh", "__q"]))
def test_an_accepted_rename_keeps_behaviour_and_changes_only_its_reported_spans(source, new):
    assume(compiles(source))
    expected = printed(source)
    for line, text in enumerate(source.splitlines(), 1):
        for old in (name for name in NAMES if name in text.partition("#")[0].replace("(", " ").split()):
            reply = rename(source=source, old=old, new=new, line=line)
            assert reply["warning_card"]["code"] in ("G6_E_SYNTAX_EDITED", "G6_E_SYNTAX_RENAME_REFUSED"), (
                reply
            )
            # A name that nothing else has can't clash, so only the request itself can be at fault.
            if new == "fresh" and "edited" not in reply:
                assert reply["reason"] in NOT_A_PLAIN_BINDING or is_unsure(reply), reply
            if "edited" in reply:
                assert printed(reply["edited"]) == expected
                assert with_changes(source, reply["changes"]) == reply["edited"]


@settings(max_examples=40)
@given(programs, st.integers(0, 9))
def test_reusing_unchanged_statements_gives_the_tree_of_a_whole_parse(source, digit):
    edited = source.replace(str(digit), "12345", 2)
    reused = reparse(parse_source(source), edited).tree
    whole = parse_source(edited).tree
    assert ast.dump(reused, include_attributes=True) == ast.dump(whole, include_attributes=True)
