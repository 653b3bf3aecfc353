"""Examples as named values: the columns of a CSV row, or the arrays of an .npz file.

A name is a field of the example, `rtol` or `atol`, a position (`arg0`, `expected1`), or a keyword argument.
"""

import ast
import csv
import io
import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.formats.records import MAX_BYTES
from g6.code.adapt_library_synthesizer.harness.values import encode
from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import read_bytes

_TEXT_FIELDS = ("function", "run", "raises", "prints", "name", "paper_quote")
_FIELDS = (*_TEXT_FIELDS, "expected", "args", "kwargs", "tolerance")
_BOUNDS = {"rtol": "rel", "atol": "abs"}
_POSITION = re.compile(r"(arg|arr|expected)s?[._]?(\d{1,3})")
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_NUMBER = re.compile(r"[-+]?(nan|inf|infinity|(0|[1-9]\d*|(?=\.\d))(\.\d*)?(e[-+]?\d+)?)", re.IGNORECASE)
# 1,5 and 1,000 and 1 000 and (5) and 5% and $5: a spreadsheet's ways to show a number.
_FORMATTED_NUMBER = re.compile(
    r"[-+−]?[$€£]?-?\d[\d.]*([,' \xa0\u202f]\d[\d.]*)*([eE][-+]?\d+)? ?[%$€£-]?|\([\d.]+\)"
)
_TITLE_ROWS = 10


def csv_examples(text: str, path: Path) -> list[dict[str, Any]]:
    rows = _rows(text, path)
    if not rows:
        return []
    names = [cell.strip() for cell in rows[0][1]]
    examples = []
    for line, cells in rows[1:]:
        where = f"Line {line} of {path}"
        filled = [(name, cell) for name, cell in zip(names, cells, strict=False) if cell.strip()]
        if "".join(cells[len(names) :]).strip() or not all(name for name, _ in filled):
            advice = "Put quotes around a cell that has a comma in it, and give each column a name."
            raise Refusal(FILE_UNREADABLE, f"{where} has a cell under no column name.", advice)
        values = [
            (name, cell.strip() if name.lower() in _TEXT_FIELDS else _cell_value(cell.strip(), where))
            for name, cell in filled
        ]
        examples.append({"name": f"line {line}"} | _example(values, where))
    return examples


def _rows(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """The rows that aren't blank, with their lines, from the header on. A title may stand above it."""
    lines = text.split("\n")
    headers = (
        index
        for index, line in enumerate(lines[:_TITLE_ROWS])
        if any(word.strip(' "').lower() in _FIELDS for word in re.split("[,;\t|]", line))
    )
    start = next(headers, next((index for index, line in enumerate(lines) if line.strip(" ,;\t")), 0))
    delimiter = max(",;\t|", key=lines[start].count)
    reader = csv.reader(
        io.StringIO("\n".join(lines[start:])), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        return [(start + reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise Refusal(
            FILE_UNREADABLE, f"Line {start + reader.line_num} of {path} is not valid CSV: {error}."
        ) from None


def _cell_value(cell: str, where: str) -> Any:
    """A number, JSON or a Python literal; any other cell is text."""
    if cell.lower() in _WORDS:
        return _WORDS[cell.lower()]
    try:
        if _NUMBER.fullmatch(cell):
            return int(cell) if cell.lstrip("+-").isdigit() else float(cell)
        if _FORMATTED_NUMBER.fullmatch(cell):
            advice = "Write a number plainly, as -1234.5, and put 'single quotes' around text."
            raise Refusal(
                FILE_UNREADABLE, f"{where} has `{cell[:80]}`, which could be a number or text.", advice
            )
        if not re.match(r"""[\[{("']|b['"]""", cell):
            return cell
        try:
            return json.loads(cell)
        except ValueError:
            return ast.literal_eval(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        message = f"{where} has `{cell[:80]}`, which is neither JSON nor a Python literal."
        raise Refusal(FILE_UNREADABLE, message, "Put 'single quotes' around text.") from None


def npz_examples(path: Path) -> list[dict[str, Any]]:
    """One example, or one for each prefix of names such as `small/x` and `small/expected`.

    Names with no prefix are shared by all."""
    require_installed("numpy")
    import numpy

    groups: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path, MAX_BYTES))) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise Refusal(FILE_UNREADABLE, f"{path} unpacks to over the limit of {MAX_BYTES:,} bytes.")
            for entry in archive.namelist():
                prefix, _, name = entry.removesuffix(".npy").rpartition("/")
                array = numpy.lib.format.read_array(archive.open(entry), allow_pickle=False)
                groups[prefix].append((name, _array_value(array, name)))
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError) as error:
        advice = "Save arrays of numbers with `numpy.savez`; G6 loads no pickled objects."
        raise Refusal(FILE_UNREADABLE, f"{path} is not a readable .npz file: {error}.", advice) from None
    shared = groups.pop("", [])
    if not groups:
        return [_example(shared, str(path))] if shared else []
    return [
        {"name": prefix} | _example(shared + own, f"`{prefix}` of {path}") for prefix, own in groups.items()
    ]


def _array_value(array: Any, name: str) -> Any:
    """`savez` makes an array of a plain number too. An expected float keeps its dtype's tolerance."""
    if array.ndim == 0 and not (name.lower().startswith("expected") and array.dtype.kind in "fc"):
        return array.item()
    data = encode(array)
    if isinstance(data, dict):
        del data["library"]  # The module's declared library makes it.
    return data


def _example(values: Iterable[tuple[str, Any]], where: str) -> dict[str, Any]:
    found: dict[str, dict[Any, Any]] = defaultdict(dict)
    for name, value in values:
        key: Any = name.lower()
        if position := _POSITION.fullmatch(key):
            group, key = "expected" if position[1] == "expected" else "args", int(position[2])
        elif key in _BOUNDS:
            group, key = "tolerance", _BOUNDS[key]
        else:
            group, key = ("", key) if key in _FIELDS else ("kwargs", name.removeprefix("kwargs."))
        if key in found[group]:
            raise Refusal(FILE_UNREADABLE, f"{where} has `{name}` twice.")
        found[group][key] = value
    example = found.pop("", {})
    for group, members in found.items():
        if group in example:
            raise Refusal(FILE_UNREADABLE, f"{where} gives `{group}` both whole and in parts.")
        example[group] = members
        if group in ("args", "expected"):
            if sorted(members) not in ([*range(len(members))], [*range(1, len(members) + 1)]):
                raise Refusal(FILE_UNREADABLE, f"{where} skips a position of `{group}`.")
            example[group] = [members[position] for position in sorted(members)]
    if isinstance(example.get("args"), tuple):
        example["args"] = list(example["args"])
    return example
