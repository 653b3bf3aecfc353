"""What an agent needs of a refactoring's reply, and what the ledger keeps of it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

Fields = dict[str, Any]

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Nothing but a mention of the word: a count says enough.
_HARMLESS = frozenset(
    {"comment", "string", "text_file", "other_symbol", "other_binding", "skipped", "exposure"}
)
_SHOWN_OF_A_GROUP = 3


def brief_edit(fields: Fields) -> Fields:
    """The diff without its context, the open doubts by group, and counts for the rest."""
    dropped = {
        "files",
        "changes",
        "checks",
        "left_alone",
        "uncertain",
        "diff",
        "edited",
        "references",
        "counts",
    }
    left = fields.get("left_alone", ())
    brief = {
        "edit_id": fields.get("edit_id"),
        "diff": "".join(_without_context(fields.get("diff") or "")),
        # For a module that was given as text, the new text is the answer.
        "edited": None if fields.get("diff") else fields.get("edited"),
        "references": [_line(each, each["role"]) for each in fields.get("references", ())],
        "uncertain": list(_groups([each for each in fields.get("uncertain", ()) if not each["choice"]])),
        "left_alone": [_line(each, each["kind"]) for each in left if each["kind"] not in _HARMLESS],
        **{name: value for name, value in fields.items() if name not in dropped},
        "checks": checks_run(fields),
        "counts": {
            **Counter(each["kind"] for each in left if each["kind"] in _HARMLESS),
            **fields.get("counts", {}),
        },
    }
    brief["counts"] = {name: count for name, count in brief["counts"].items() if count}
    return {name: value for name, value in brief.items() if value}


def brief_unused(fields: Fields) -> Fields:
    names = [f"{each['path']}:{each['line']} {each['name']}" for each in fields.get("unused", ())]
    rest = {
        name: value for name, value in fields.items() if name not in ("unused", "exposed", "public") and value
    }
    return {"unused": names, **rest} if "unused" in fields else fields


def checks_run(fields: Mapping[str, Any]) -> list[str]:
    return [check["check"] for check in fields.get("checks", ())]


PREVIEW: dict[str, Any] = {"subject": "edit_id", "brief": brief_edit, "checks_run": checks_run}
"""What every op that previews an edit declares."""


def _line(place: Mapping[str, Any], label: str) -> str:
    where = ":".join(str(place[part]) for part in ("path", "line", "column") if place.get(part) is not None)
    return f"{where} {label}: {place['text'] or place.get('why')}".strip()


def _groups(doubts: list[Fields]) -> Iterator[Fields]:
    by_group: dict[str, list[Fields]] = {}
    for doubt in doubts:
        by_group.setdefault(doubt["group"], []).append(doubt)
    for group, members in by_group.items():
        shown = [f"{each['id']} {each['text']}" for each in members[:_SHOWN_OF_A_GROUP]]
        first, more = members[0], len(members) - len(shown)
        entry = {
            "group": group,
            "reason": first["reason"],
            "suggestion": first["suggestion"],
            "places": shown,
            "more": more,
        }
        yield {name: value for name, value in entry.items() if value} | (
            {} if any(each["editable"] for each in members) else {"editable": False}
        )


def _without_context(diff: str) -> Iterator[str]:
    """As `diff -U0` would have written it. Line counts tell a file's header from a removed `-- comment`."""
    lines = iter(re.findall(r"[^\r\n]*(?:\r\n?|\n)", diff))
    for line in lines:
        header = _HUNK.match(line)
        if header is None:
            yield line
            continue
        old_left, new_left = int(header[2] or 1), int(header[4] or 1)
        old, new = int(header[1]) + (not old_left), int(header[3]) + (not new_left)
        body = []
        while (old_left or new_left) and (row := next(lines, "")):
            body.append(row)
            old_left, new_left = old_left - (row[0] in " -"), new_left - (row[0] in " +")
        for is_context, group in groupby(body, key=lambda row: row[0] == " "):
            rows = list(group)
            removed, added = (sum(row[0] in marks for row in rows) for marks in (" -", " +"))
            if not is_context:
                yield f"@@ -{old - (not removed)},{removed} +{new - (not added)},{added} @@\n"
                yield from rows
            old, new = old + removed, new + added
