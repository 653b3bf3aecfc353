"""Verifier pieces that say what must be written, moved or edited."""

import posixpath
from collections.abc import Callable, Mapping, Sequence

from synth.composing.checking.groups import in_rank_order
from synth.composing.checking.reading import read_entries
from synth.composing.checking.running import Records
from synth.services.filesystem.judging.document import json_is
from synth.services.filesystem.judging.judge import Expected, Rejected
from synth.services.filesystem.judging.lines import lines_are
from synth.services.filesystem.judging.table import table_is

Texts = Mapping[str, str]


def write_csv(
    rows: Records, texts: Texts, column: str, by_key: str, ties: int, path: str, columns: Sequence[str]
) -> Expected:
    cells = [[row[name] for name in columns] for row in in_rank_order(rows, column, by_key, ties)]
    return Expected(outputs={path: table_is([columns, *cells])})


def write_lines(
    rows: Records,
    texts: Texts,
    column: str,
    by_key: str,
    ties: int,
    path: str,
    columns: Sequence[str],
    separator: str,
) -> Expected:
    """After the lines that the file has, if it is there."""
    template = separator.join(f"{{{name}}}" for name in columns)
    lines = [template.format_map(row) for row in in_rank_order(rows, column, by_key, ties)]
    return Expected(outputs={path: lines_are(texts.get(path, "").splitlines() + lines)})


append_lines = write_lines


def write_json(rows: Records, texts: Texts, path: str, columns: Sequence[str]) -> Expected:
    document = {row[columns[0]]: {name: row[name] for name in columns[1:]} for row in rows}
    return Expected(outputs={path: json_is(document)})


def write_indexes(rows: Records, texts: Texts, folder: str, category: str, column: str) -> Expected:
    listed: dict[str, list[str]] = {}
    for row in rows:
        listed.setdefault(posixpath.join(folder, row[category] + ".txt"), []).append(row[column])
    return Expected(outputs={path: lines_are(lines, any_order=slice(None)) for path, lines in listed.items()})


def write_totals(
    rows: Records, texts: Texts, path: str, by_key: str, column: str, ascending: bool
) -> Expected:
    values = {row[by_key]: row[column] for row in in_rank_order(rows, "", by_key, 1 if ascending else -1)}
    lines = [f"count: {len(values)}", f"sum: {sum(values.values())}", "members: " + ", ".join(values)]
    return Expected(outputs={path: lines_are(lines)})


def move_files(rows: Records, texts: Texts, folder: str) -> Expected:
    return Expected({row["_path"]: posixpath.join(folder, posixpath.basename(row["_path"])) for row in rows})


def sort_files(rows: Records, texts: Texts, folder: str, category: str) -> Expected:
    return Expected(
        {
            row["_path"]: posixpath.join(folder, row[category], posixpath.basename(row["_path"]))
            for row in rows
        }
    )


def rename_files(rows: Records, texts: Texts, column: str) -> Expected:
    return Expected({row["_path"]: f"/{row[column]}_".join(posixpath.split(row["_path"])) for row in rows})


def set_field(rows: Records, texts: Texts, by_key: str, field: str, value: str) -> Expected:
    def edited(path: str) -> Callable[[str], None]:
        chosen = {row[by_key] for row in rows if row["_path"] == path}
        before = read_entries(path, texts[path])
        wanted = [entry | {field: value} if entry[by_key] in chosen else entry for entry in before]

        def check(text: str) -> None:
            old_lines, lines = texts[path].removesuffix("\n").split("\n"), text.split("\n")
            if len(lines) != len(old_lines):
                raise Rejected(f"it has {len(lines)} lines, not {len(old_lines)}")
            for number, (old, line) in enumerate(zip(old_lines, lines, strict=True), 1):
                if line != old and all(line.replace(value, entry[field], 1) != old for entry in before):
                    raise Rejected(f"line {number} is changed in more than its {field}")
            # The file differs from a sound one only by the value, which may yet stand for a tag or a key.
            try:
                found = read_entries(path, text)
            except Exception as error:
                raise Rejected(f"it can no longer be read: {error}") from None
            if found != wanted:
                raise Rejected(f"{field} must become {value} for {', '.join(sorted(chosen))} and no other")

        return check

    return Expected(outputs={path: edited(path) for path in sorted({row["_path"] for row in rows})})
