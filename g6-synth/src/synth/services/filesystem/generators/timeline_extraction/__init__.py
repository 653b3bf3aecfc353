"""The `timeline_extraction` task."""

import json
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.timeline_extraction import verifier
from synth.services.filesystem.material import as_csv, as_lines, folder_tree, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe

SUBJECTS = words("Budget Board Client Design Hiring Launch Office Partner Pricing Safety Sales Supplier")
OCCASIONS = words("audit briefing call deadline demo dinner kickoff retreat review training visit workshop")
LINES = ("{date} {title}", "{date} | {title}", "{date}: {title}", "{title} @ {date}", "- [{date}] {title}")
TITLES = ("Build the timeline", "Put the events in order", "Make one calendar from the notes")
OPENINGS = (
    "A team's plans are scattered over the notes and tables in `{source}/`.",
    "A new coordinator needs one list of the events that are recorded under `{source}/`.",
    "Several people have written down dates in `{source}/`, each in their own way.",
)
DAY = timedelta(days=1)


class When(NamedTuple):
    first: date
    last: date
    style: str
    """How it is written: `iso`, `day month`, `month day`, `slashes`, or `month` for a whole month."""


class TimelineExtraction(RuleGenerator):
    """Gather events whose dates are written in many ways, apply later changes, and list them in order."""

    category = "desktop"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        start = date(rng.randint(2021, 2026), rng.randint(1, 12), rng.randint(5, 25))
        end = start + DAY * rng.randint(120, 300)
        rules: dict[str, Any] = {
            "source": rng.choice(["planning", "desk", "team_notes", "calendar"]),
            "changes": rng.choice(["changes.txt", "updates.txt", "amendments.txt"]),
            "answer": rng.choice(["timeline.txt", "agenda.txt", "key_dates.txt"]),
            "start": start.isoformat(),
            "end": end.isoformat(),
            "day_first": rng.random() < 0.5,
            "month_counts_as": rng.choice(["first", "last"]),
            "range_counts_as": rng.choice(["first", "last"]),
            "latest_first": rng.random() < 0.3,
            "line": rng.choice(LINES),
        }
        edges = [start - DAY, start, start, end, end + DAY]
        whens = [When(day, day, self._style(rng)) for day in edges]
        if self.difficulty != "easy":
            # No change touches these, so the rules for months, ranges and slashes always matter.
            day = start + DAY * rng.randint(35, 85)
            whens += [_whole_month(day), When(day, day + DAY * rng.randint(1, 20), self._style(rng))]
            whens.append(_readable_two_ways(start, end, rng))
        fixed = len(whens)
        whens += [self._when(start, rng) for _ in range(rng.randint(*self.scale((4, 6), (12, 17), (26, 34))))]
        titles = llm.phrases(
            len(whens), "names of workplace events", lambda: f"{rng.choice(SUBJECTS)} {rng.choice(OCCASIONS)}"
        )
        events = dict(zip(titles, whens, strict=True))

        changed = rng.sample(titles[fixed:], self.scale(2, 4, 7))
        changed += changed[: self.scale(0, 1, 3)]
        changes = [
            (title, self._when(start, rng) if number % 3 else None) for number, title in enumerate(changed)
        ]
        rng.shuffle(changes)
        files = self._sources(events, rules, llm, rng)
        files[rules["changes"]] = as_lines(
            f"Moved: {title} ({_spelled(when, rules)})" if when else f"Cancelled: {title}"
            for title, when in changes
        )
        return lay_out(env_dir, rng, files, rules, events=events, changes=changes)

    def _style(self, rng: Random) -> str:
        return rng.choice(["iso", "day month", "month day", "slashes"][: self.scale(2, 4, 4)])

    def _when(self, start: date, rng: Random) -> When:
        day = start + DAY * rng.randint(-50, 300)
        if rng.random() < self.scale(0, 0.15, 0.2):
            return _whole_month(day)
        length = rng.randint(1, 20) if rng.random() < self.scale(0, 0.1, 0.25) else 0
        return When(day, day + DAY * length, self._style(rng))

    def _sources(
        self, events: dict[str, When], rules: dict[str, Any], llm: Content, rng: Random
    ) -> dict[str, str]:
        count = self.scale(3, 6, 10)
        folders = folder_tree(rng, self.scale(0, 2, 5), depth=self.scale(1, 1, 3), root=rules["source"])
        formats = ["txt", *rng.sample(["md", "csv", "json"], self.scale(1, 2, 3))]
        mentions = [*events, *rng.sample(list(events), self.scale(1, 3, 6))]
        rng.shuffle(mentions)
        prose = llm.paragraphs(count)
        files = {}
        for number, name in enumerate(llm.file_names(count, "plans and meeting notes")):
            path = f"{rng.choice(folders)}/{name}.{formats[number % len(formats)]}"
            written = {title: _spelled(events[title], rules) for title in mentions[number::count]}
            files[path] = _document(path, written, prose[number])
        return files

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        slashes = "day/month/year" if rules["day_first"] else "month/day/year"
        order = (
            "the latest date to the earliest" if rules["latest_first"] else "the earliest date to the latest"
        )
        other_dates = (
            f"A date with slashes is {slashes}. A month with no day, such as `April 2019`, counts as its "
            f"{rules['month_counts_as']} day. A range, `<date> to <date>`, counts as its "
            f"{rules['range_counts_as']} day alone."
        )
        steps = [
            f"Collect the events from every file under `{rules['source']}/`, at any depth. In notes, an "
            "event is a line `Event: <title> (<date>)`, and all other text is just talk. In CSV and JSON "
            "files, it is a record with an `event` and a `date`. A title that is in several files is one "
            "event.",
            f"Apply `{rules['changes']}`. `Moved: <title> (<date>)` gives an event a new date, even if it "
            "had been cancelled, and `Cancelled: <title>` drops it. Where several lines name one event, the "
            "last of them decides.",
            "Dates are written like `2019-04-23`, `23 April 2019` or `April 23, 2019`.",
            "" if self.difficulty == "easy" else other_dates,
            f"Keep the events dated from {rules['start']} to {rules['end']}, both days included.",
            f"Write `{rules['answer']}` at the top level, with one line for each of them: "
            f"`{rules['line'].format(date='<YYYY-MM-DD>', title='<title>')}`. Keep the title's spelling.",
            f"Order the lines from {order}. Events on the same date go by title, in ascending ASCII order.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        kept = []
        for title, when in sorted((spec["events"] | dict(spec["changes"])).items()):
            if when:
                counts_as = rules["month_counts_as" if when.style == "month" else "range_counts_as"]
                day = when.first if counts_as == "first" else when.last
                if date.fromisoformat(rules["start"]) <= day <= date.fromisoformat(rules["end"]):
                    kept.append({"date": day, "title": title})
        kept.sort(key=lambda event: event["date"], reverse=rules["latest_first"])
        return Changes(writes={rules["answer"]: as_lines(rules["line"].format(**event) for event in kept)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, other_end = spec["rules"], {"first": "last", "last": "first"}
        misses = {
            "changes overlooked": {**spec, "changes": []},
            "the first change taken": {**spec, "changes": spec["changes"][::-1]},
            "the wrong end of a month": misread(spec, month_counts_as=other_end[rules["month_counts_as"]]),
            "the wrong end of a range": misread(spec, range_counts_as=other_end[rules["range_counts_as"]]),
            "the other order": misread(spec, latest_first=not rules["latest_first"]),
            "day and month swapped": {
                **spec,
                "events": {title: _swapped(when) for title, when in spec["events"].items()},
            },
        }
        for edge in ("start", "end"):
            for step in (-1, 1):
                shifted = date.fromisoformat(rules[edge]) + DAY * step
                misses[f"the {edge} off by {step}"] = misread(spec, **{edge: shifted.isoformat()})
        return {name: self.solution(miss) for name, miss in misses.items()}


def _whole_month(day: date) -> When:
    next_month = (day.replace(day=1) + DAY * 31).replace(day=1)
    return When(day.replace(day=1), next_month - DAY, "month")


def _readable_two_ways(start: date, end: date, rng: Random) -> When:
    """A date of the period that is another date if its day and month are swapped."""
    days = [start + DAY * offset for offset in range((end - start).days + 1)]
    day = rng.choice([day for day in days if day.day <= 12 and day.day != day.month])
    return When(day, day, "slashes")


def _spelled(when: When, rules: dict[str, Any]) -> str:
    templates = {
        "iso": "{day}",
        "day month": "{day.day} {month} {day.year}",
        "month day": "{month} {day.day}, {day.year}",
        "slashes": "{day:%d/%m/%Y}" if rules["day_first"] else "{day:%m/%d/%Y}",
        "month": "{month} {day.year}",
    }
    days = [when.first] if when.style == "month" else sorted({when.first, when.last})
    return " to ".join(
        templates[when.style].format(day=day, month=verifier.MONTHS[day.month - 1]) for day in days
    )


def _swapped(when: When) -> When:
    """The date as someone who expects the other order round the slashes reads it."""
    if when.style != "slashes" or when.first != when.last or when.first.day > 12:
        return when
    day = date(when.first.year, when.first.day, when.first.month)
    return When(day, day, when.style)


def _document(path: str, events: dict[str, str], prose: str) -> str:
    if path.endswith(".csv"):
        return as_csv([("event", "date"), *events.items()])
    if path.endswith(".json"):
        return json.dumps([{"event": title, "date": day} for title, day in events.items()], indent=2) + "\n"
    return as_lines([prose, "", *(f"Event: {title} ({day})" for title, day in events.items())])
