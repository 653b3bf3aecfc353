"""Events are gathered from notes and tables, brought up to date, and put in order."""

import csv
import json
import re
from calendar import monthrange
from datetime import date

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
EVENT = re.compile(r"^Event: (.+) \((.+)\)$", re.MULTILINE)
CHANGE = re.compile(r"^(?:Moved|Cancelled): (.+?)(?: \((.+)\))?$", re.MULTILINE)


def read_events(path: str, text: str) -> dict[str, str]:
    if path.endswith(".csv"):
        return {row["event"]: row["date"] for row in csv.DictReader(text.splitlines())}
    if path.endswith(".json"):
        return {row["event"]: row["date"] for row in json.loads(text)}
    return dict(EVENT.findall(text))


def read_date(written: str, rules: Rules) -> date:
    text = written.split(" to ")[0 if rules["range_counts_as"] == "first" else -1]
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if "-" in text:
        return date(*numbers)
    year = numbers.pop()
    if "/" in text:
        day, month = numbers if rules["day_first"] else reversed(numbers)
        return date(year, month, day)
    month = next(number for number, name in enumerate(MONTHS, 1) if name in text)
    assumed_day = 1 if rules["month_counts_as"] == "first" else monthrange(year, month)[1]
    return date(year, month, numbers[0] if numbers else assumed_day)


def expect(inputs: Inputs, rules: Rules) -> Expected:
    events: dict[str, str] = {}
    for path, text in inputs.texts(f"{rules['source']}/").items():
        events.update(read_events(path, text))
    events.update(CHANGE.findall(inputs.files[rules["changes"]].decode()))
    dated = [(read_date(written, rules), title) for title, written in events.items() if written]
    direction = -1 if rules["latest_first"] else 1
    dated.sort(key=lambda event: (direction * event[0].toordinal(), event[1]))
    lines = [
        rules["line"].format(date=day, title=title)
        for day, title in dated
        if rules["start"] <= day.isoformat() <= rules["end"]
    ]
    return Expected(outputs={rules["answer"]: lines_are(lines)})
