"""Verifier pieces that undo the mess in the files."""

from fractions import Fraction

from synth.composing.checking.running import Lookups, Records


def drafts(entries: Records, lookups: Lookups, folder: str) -> Records:
    return [entry for entry in entries if folder not in entry["_path"].split("/")]


def backups(entries: Records, lookups: Lookups, suffix: str) -> Records:
    return [entry for entry in entries if not entry["_path"].endswith(suffix)]


def cancellations(entries: Records, lookups: Lookups, reference: str, column: str) -> Records:
    cancelled = {line[column] for line in lookups[reference]}
    return [entry for entry in entries if entry[column] not in cancelled]


def copies(entries: Records, lookups: Lookups) -> Records:
    layout = ("_path", "comment")
    by_fields = {
        frozenset(item for item in entry.items() if item[0] not in layout): entry for entry in entries
    }
    return list(by_fields.values())


def revisions(entries: Records, lookups: Lookups, column: str) -> Records:
    highest: dict[str, int] = {}
    for entry in entries:
        highest[entry[column]] = max(highest.get(entry[column], 0), int(entry["revision"]))
    return [entry for entry in entries if int(entry["revision"]) == highest[entry[column]]]


def corrections(entries: Records, lookups: Lookups, reference: str, column: str) -> Records:
    upheld = [line for line in lookups[reference] if line["decision"] == "upheld"]
    return [
        entry | {line["field"]: str(line["value"]) for line in upheld if line[column] == entry[column]}
        for entry in entries
    ]


def former_codes(entries: Records, lookups: Lookups, reference: str, column: str) -> Records:
    current = {line["former"]: line["current"] for line in lookups[reference]}
    return [entry | {column: current.get(entry[column], entry[column])} for entry in entries]


def letter_case(entries: Records, lookups: Lookups, column: str) -> Records:
    return [entry | {column: entry[column].lower()} for entry in entries]


def units(entries: Records, lookups: Lookups, column: str, large_unit: str) -> Records:
    def converted(text: str) -> str:
        number, _, unit = text.partition(" ")
        return str(Fraction(number) * 1000) if unit == large_unit else text

    return [entry | {column: converted(entry[column])} for entry in entries]


def blank_means_one(entries: Records, lookups: Lookups, column: str) -> Records:
    return [entry | {column: entry[column] or "1"} for entry in entries]
