"""Students who share a name are found, however the name was typed."""

import csv

from synth.services.filesystem.judging.document import json_is
from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are
from synth.services.filesystem.judging.table import table_is


def read_students(path: str, text: str) -> list[dict[str, str]]:
    if path.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    return [dict(line.split(": ", 1) for line in text.splitlines())]


def standard_name(typed: str, rules: Rules) -> str:
    parts = " ".join(reversed(typed.split(","))).split()
    return " ".join(part.capitalize() for part in parts if rules["initials_count"] or "." not in part)


def expect(inputs: Inputs, rules: Rules) -> Expected:
    namesakes: dict[str, set[int]] = {}
    for path, text in inputs.texts(f"{rules['source']}/").items():
        for student in read_students(path, text):
            if student["status"] in rules["statuses"]:
                namesakes.setdefault(standard_name(student["name"], rules), set()).add(int(student["id"]))
    groups = [(name, sorted(ids)) for name, ids in namesakes.items() if len(ids) >= rules["least"]]
    groups.sort(key=lambda group: (-len(group[1]) if rules["by_count"] else 0, group[0]))
    rows = [(name, len(ids), rules["separator"].join(map(str, ids))) for name, ids in groups]
    if rules["answer"].endswith(".json"):
        check = json_is([{"name": name, "count": len(ids), "ids": ids} for name, ids in groups])
    elif rules["answer"].endswith(".csv"):
        check = table_is([("name", "count", "ids"), *rows])
    else:
        check = lines_are([f"{name} ({count}): {ids}" for name, count, ids in rows])
    return Expected(outputs={rules["answer"]: check})
