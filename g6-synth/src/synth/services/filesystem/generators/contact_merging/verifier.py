"""The records of each person, from address books in several formats, are merged into one row."""

import csv
import json
import re

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.table import table_is

LABELS = {
    "name": ("FN", "name", "Full Name", "Contact"),
    "email": ("EMAIL", "email", "E-mail", "Mail"),
    "phone": ("TEL", "phone", "Mobile", "Telephone"),
    "company": ("ORG", "company", "Employer", "Organisation"),
    "role": ("TITLE", "role", "Job Title", "Position"),
    "updated": ("REV", "updated", "Last Changed", "As Of"),
}
"""What the address books call each field. The first label is the vCard's."""


def read_records(path: str, text: str) -> list[dict[str, str]]:
    if path.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    if path.endswith(".json"):
        return list(json.loads(text))
    return [dict(re.findall(r"^([^:\n]+): ?(.*)", card, re.MULTILINE)) for card in text.split("\n\n")]


def tidied(record: dict[str, str], rules: Rules) -> dict[str, str]:
    """The fields that have a value, as the answer spells them."""
    fields = {field: record[label] for field in LABELS for label in LABELS[field] if record.get(label)}
    fields["name"] = " ".join(reversed(fields["name"].split(", ")))
    fields["email"] = fields["email"].lower()
    if "phone" in fields:
        digits = re.sub(r"\D", "", fields["phone"])[-10:]
        fields["phone"] = rules["phone"].format(digits[:3], digits[3:6], digits[6:])
    return fields


def expect(inputs: Inputs, rules: Rules) -> Expected:
    records = [
        tidied(record, rules)
        for path in reversed(rules["books"])
        for record in read_records(path, inputs.files[path].decode())
    ]
    if rules["winner"] == "newest":
        records.sort(key=lambda record: record["updated"])
    people: dict[str, dict[str, str]] = {}
    for record in records:
        people.setdefault(record["email"], {}).update(record)
    opted_out = inputs.files[rules["opt_outs"]].decode().lower().split()
    rows = [
        [person.get(column, rules["unknown"]) for column in rules["columns"]]
        for email, person in sorted(people.items())
        if email not in opted_out
    ]
    any_order = slice(0) if rules["sorted"] else slice(1, None)
    return Expected(outputs={rules["answer"]: table_is([rules["columns"], *rows], any_order)})
