"""Replies as people read them. A diff goes to standard output alone, so that it can be piped."""

from collections import Counter
from typing import Any

import click

from g6.core.terminal import print_diff, print_table, printable

_SHOWN_LEFT_ALONE = 20
# Counted, but too plain to be worth a line each.
_PLAIN_KINDS = ("comment", "other_binding", "other_modules")


def note(text: str, colour: str | None = None) -> None:
    click.secho(printable(text), fg=colour, err=True)


def show_edit(reply: dict[str, Any]) -> None:
    print_diff(reply["diff"])
    for moved in reply.get("moves", []):
        note(f"Moved: {moved['path']} -> {moved['to']}")
    note("Checks passed: " + ", ".join(check["check"] for check in reply["checks"]), "green")
    _show_what_was_left(reply)
    for warning in reply.get("warnings", []):
        note(warning, "yellow")
    for entry in reply["left_alone"]:
        if entry["kind"] == "other_modules":
            note(entry["why"], "yellow")
    if "evidence" in reply:
        show_evidence(reply)
        is_pass = reply["evidence"]["verdict"] == "vouched"
        note(reply.get("tests_said", reply["warning_card"])["message"], "green" if is_pass else "yellow")
    if reply.get("written"):
        note(f"Written. `g6 undo {reply['edit_id']}` takes it back.")
    else:
        note("Nothing was written; add --write to do it.")


def show_evidence(reply: dict[str, Any]) -> None:
    if output := reply.get("output"):
        note(output)
    evidence = reply.get("evidence", {})
    for title, key in (("Settled by the tests", "settled"), ("Not settled by the tests", "unsettled")):
        places = evidence.get(key, [])
        if places:
            note(f"{title}:")
        for place in places[:_SHOWN_LEFT_ALONE]:
            grounds = ": ".join(filter(None, [place["grounds"].replace("_", " "), ", ".join(place["seen"])]))
            note(f"  {place['id']}  {place['choice'] or 'uncertain'}  ({grounds})")
        if len(places) > _SHOWN_LEFT_ALONE:
            note(f"  and {len(places) - _SHOWN_LEFT_ALONE} more, which --json lists")
    for title, key, colour in (("ran", "lines_run", None), ("did not run", "lines_not_run", "yellow")):
        if by_file := evidence.get(key):
            note(f"Changed lines that the tests {title}:", colour)
            for path, lines in by_file.items():
                note(f"  {path}: {', '.join(map(str, lines))}", colour)
    for test in evidence.get("broken", [])[1:]:
        note(f"Also broken: {test['name']}", "red")


def show_undecided(reply: dict[str, Any]) -> None:
    for use in reply.get("uses", []):
        note(f"{_place(use)}  {use['text']}")
    groups: dict[str, list[dict[str, Any]]] = {}
    for use in reply.get("uncertain", []):
        if not use.get("choice"):
            groups.setdefault(use["group"], []).append(use)
    for group, uses in groups.items():
        if len(uses) > 1:
            note(f"{group}:")
        for use in uses:
            likely = f" Likely: {use['suggestion']}." if use["suggestion"] else ""
            note(f"{'  ' * (len(uses) > 1)}{use['id']}  {use['text']}  ({use['reason']}{likely})")
    if groups:
        note("Decide with --uncertain rename|skip, or by use, group or file with --choose ID=rename|skip.")
        if "evidence" not in reply:
            note("With --test, the project's tests may decide for you.")


def show_references(reply: dict[str, Any]) -> None:
    rows = [(_place(use), use["kind"], use["text"]) for use in reply["references"]]
    rows += [(_place(use), "uncertain", use["text"]) for use in reply["uncertain"]]
    print_table(["place", "kind", "code"], rows)
    _show_what_was_left(reply)


def show_unused(reply: dict[str, Any]) -> None:
    rows = [
        (standing, _place(each), each["kind"], each["name"], each["why"])
        for standing in ("unused", "exposed", "public")
        for each in reply[standing]
    ]
    print_table(["list", "place", "kind", "name", "why"], rows)
    _show_what_was_left({**reply, "left_alone": []})
    note(reply["warning_card"]["message"])


def _show_what_was_left(reply: dict[str, Any]) -> None:
    for file in reply.get("unparsed", []):
        note(f"Not read: {file['path']}: {file['reason']}", "yellow")
    placed = [entry for entry in reply["left_alone"] if entry.get("line")]
    if not placed:
        return
    counts = Counter(entry["kind"] for entry in placed)
    note("Left alone: " + ", ".join(f"{kind} ({count})" for kind, count in counts.items()))
    notable = [entry for entry in placed if entry["kind"] not in _PLAIN_KINDS]
    for entry in notable[:_SHOWN_LEFT_ALONE]:
        note(f"  {_place(entry)}  {entry['kind']}  {entry['text']}")
    if len(notable) > _SHOWN_LEFT_ALONE:
        note(f"  and {len(notable) - _SHOWN_LEFT_ALONE} more, which --json lists")


def _place(entry: dict[str, Any]) -> str:
    return f"{entry['path']}:{entry['line']}" if "path" in entry else f"line {entry['line']}"
