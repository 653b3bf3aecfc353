"""The comment and f-string scanner, against Python's own tokenizer and parser."""

import ast
import io
import tokenize
import warnings

from hypothesis import assume, given
from hypothesis import strategies as st

from g6.code.meta_programming.syntax.lexing import lex

QUOTES = st.sampled_from(["'", '"', "'''", '"""'])
TEXT = st.sampled_from([*"#:=! é", "{{", "}}", "\\\\", "\\'", '\\"', "\\N{DASH}", "\\N{BULLET}"])
TAILS = st.sampled_from(["", "=", " = ", "!r", "=!s:>3", ":#x", ":=3", ":{w}", ":{w}.{p!r}", ":{w:{{}}}"])
ATOMS = st.sampled_from(["a", "a != b", "a<=b", "a[1:2]", "(a:=1)", "f(k=1)", " {1: a} ", "(lambda: a)"])


def literals(expressions, text=TEXT):
    fields = st.builds("{{{}{}}}".format, expressions, TAILS)
    body = st.lists(text | fields, max_size=3).map("".join)
    prefixes = st.sampled_from(["", "r", "f", "f", "F", "rf", "fR", "a if", "a or"])
    return st.builds("({0}{1}{2}{1})".format, prefixes, QUOTES, body).map(
        lambda code: code[:-1] + " else b)" if code.startswith("(a if") else code
    )


COMMENTS = st.sampled_from(["", "  # it's", '# f"{a}', "#\\"])
# Only the outermost string is continued on a new line: an inner one crashes Python 3.13.0's tokenizer.
OUTERMOST = literals(st.recursive(ATOMS, literals, max_leaves=3), TEXT | st.just("\\\n"))
LINES = st.builds("x = {}{}\n".format, OUTERMOST, COMMENTS)


def parsed(source):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError):
            return None


@given(st.lists(LINES, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_comments_and_fields_are_those_that_python_finds(lines, newline):
    source = "".join(filter(parsed, lines))
    assume(source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    values = [node.value for node in ast.walk(parsed(source)) if isinstance(node, ast.FormattedValue)]

    saved = source.replace("\n", newline)
    found = lex(saved)
    comments = [saved[start:end] for start, end in found.comments]
    fields = [parsed(f"({saved[slice(*field.expression)]})").body[0].value for field in found.fields]
    assert comments == [token.string for token in tokens if token.type == tokenize.COMMENT]
    assert sorted(map(ast.dump, fields)) == sorted(map(ast.dump, values))
