"""Writes records in each file format. The verifier reads them back with other code."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import partial
from typing import NamedTuple
from xml.sax.saxutils import escape

from synth.composing.tables import Row, Rows


class Format(NamedTuple):
    write: Callable[[Rows, str], str]
    """From the fields of a file's records, and its free text."""
    explanation: str
    """Where a reader finds the fields."""
    holds_many: bool = False


def delimited(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _sheet(delimiter: str, rows: Rows, body: str) -> str:
    return delimited([list(rows[0]), *(list(row.values()) for row in rows)], delimiter)


def _json_lines(rows: Rows, body: str) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def _log(rows: Rows, body: str) -> str:
    def pair(name: str, value: object) -> str:
        return f'{name}="{value}"' if " " in str(value) or value == "" else f"{name}={value}"

    return "".join(" ".join(pair(*field) for field in row.items()) + "\n" for row in rows)


def _pairs(row: Row, sign: str) -> str:
    return "".join(f"{name}{sign}{value}".rstrip() + "\n" for name, value in row.items())


def _text(rows: Rows, body: str) -> str:
    return f"{_pairs(rows[0], ': ')}\n{body}\n"


def _markdown(rows: Rows, body: str) -> str:
    return f"---\n{_pairs(rows[0], ': ')}---\n\n{body}\n"


def _ini(rows: Rows, body: str) -> str:
    return f"; {body}\n[record]\n{_pairs(rows[0], ' = ')}"


def _json(rows: Rows, body: str) -> str:
    fields = ",\n".join(f'  "{name}": {_literal(value)}' for name, value in rows[0].items())
    return f'{{\n{fields},\n  "comment": {json.dumps(body)}\n}}\n'


def _xml(rows: Rows, body: str) -> str:
    fields = {**rows[0], "comment": body}
    elements = "".join(f"  <{name}>{escape(str(value))}</{name}>\n" for name, value in fields.items())
    return f"<record>\n{elements}</record>\n"


def _literal(value: object) -> str:
    """Valid in JSON, TOML and Python."""
    return json.dumps(value) if isinstance(value, str) else str(value)


def _toml(rows: Rows, body: str) -> str:
    return f"# {body}\n" + "".join(f"{name} = {_literal(value)}\n" for name, value in rows[0].items())


def _python(rows: Rows, body: str) -> str:
    constants = "".join(f"{name.upper()} = {_literal(value)}\n" for name, value in rows[0].items())
    return f'"""{body}"""\n\n{constants}\n\ndef upgrade(db):\n    db.run_script(__name__)\n'


def _mail(rows: Rows, body: str) -> str:
    fields = dict(rows[0])
    sent = datetime.fromisoformat(fields.pop("date")).replace(hour=9 + len(body) % 8, minute=len(body) % 60)
    headers = {
        "From": fields["sender"],
        "Sender": fields.pop("sender"),
        "To": "grants@example.org",
        "Date": format_datetime(sent.replace(tzinfo=UTC)),
        "Subject": fields.pop("subject"),
        **{f"X-{name.replace('_', '-').title()}": value for name, value in fields.items()},
    }
    return f"{_pairs(headers, ': ')}\n{body}\n"


FORMATS = {
    "csv": Format(partial(_sheet, ","), "each row under the header is one", holds_many=True),
    "tsv": Format(partial(_sheet, "\t"), "each row under the header is one", holds_many=True),
    "jsonl": Format(_json_lines, "each line is one, as a JSON object", holds_many=True),
    "log": Format(_log, "each line is one, as `name=value` pairs", holds_many=True),
    "txt": Format(_text, "the fields are the opening `name: value` lines"),
    "md": Format(_markdown, "the fields are the front matter"),
    "ini": Format(_ini, "the fields are the options"),
    "json": Format(_json, "the fields are the keys"),
    "xml": Format(_xml, "the fields are the elements"),
    "toml": Format(_toml, "the fields are the keys"),
    "py": Format(_python, "the fields are the constants, named in capitals"),
    "eml": Format(
        _mail,
        "the fields are the headers: `date` is the day in `Date`, without the time, `status` is `X-Status`, "
        "and so on",
    ),
}
