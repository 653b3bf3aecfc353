"""Comments on the drafts of a contract are followed, to find the clauses still in dispute."""

import csv
import re
from collections import Counter

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.table import table_is

CLAUSE = re.compile(r"^(\d+)\.(\d+) ([A-Za-z ]+)\..*((?:\n\[.*)*)", re.MULTILINE)
COMMENT = re.compile(r"\[(\w+ \w+) (objects|accepts|asks): ")


def expect(inputs: Inputs, rules: Rules) -> Expected:
    people = csv.DictReader(inputs.files[rules["people"]].decode().splitlines())
    voices = {person["name"]: person[rules["voice"]] for person in people if person["side"] != "Observer"}
    numbers = {}
    objections: Counter[str] = Counter()
    objectors: dict[str, set[str]] = {}
    for version in range(rules["first"], rules["last"] + 1):
        text = inputs.files[f"{rules['source']}/{rules['stem']}_v{version}.txt"].decode()
        for section, item, heading, comments in CLAUSE.findall(text):
            numbers[heading] = (int(section), int(item))
            standing = objectors.setdefault(heading, set())
            for name, stance in COMMENT.findall(comments):
                if name in voices and stance == "objects":
                    objections[heading] += 1
                    standing.add(voices[name])
                elif name in voices and stance == "accepts":
                    standing.discard(voices[name])
    disputed = [
        heading for heading in numbers if objectors[heading] and objections[heading] >= rules["least"]
    ]
    disputed.sort(key=lambda heading: (-objections[heading] if rules["by_count"] else 0, numbers[heading]))
    rows: list[list[object]] = [["clause", "heading", "objections", "objectors"]]
    for heading in disputed:
        number, still = "{}.{}".format(*numbers[heading]), rules["separator"].join(sorted(objectors[heading]))
        rows.append([number, heading, objections[heading], still])
    return Expected(outputs={rules["answer"]: table_is(rows)})
