"""Verifier pieces that keep some of the rows."""

import calendar
import statistics
from collections import Counter
from collections.abc import Collection
from datetime import date

from synth.composing.checking.running import Lookups, Records


def one_of(rows: Records, lookups: Lookups, column: str, values: Collection[str]) -> Records:
    return [row for value in values for row in rows if row[column] == value]


def none_of(rows: Records, lookups: Lookups, column: str, values: Collection[str]) -> Records:
    return [row for row in rows if all(row[column] != value for value in values)]


def at_least(rows: Records, lookups: Lookups, column: str, bound: int) -> Records:
    return [row for row in rows if not row[column] < bound]


def below(rows: Records, lookups: Lookups, column: str, bound: int) -> Records:
    return [row for row in rows if bound - row[column] > 0]


def date_window(rows: Records, lookups: Lookups, column: str, first: str, last: str) -> Records:
    days = range(date.fromisoformat(first).toordinal(), date.fromisoformat(last).toordinal() + 1)
    return [row for row in rows if date.fromisoformat(row[column]).toordinal() in days]


def working_days(rows: Records, lookups: Lookups, column: str) -> Records:
    weekend = (calendar.SATURDAY, calendar.SUNDAY)
    return [row for row in rows if calendar.weekday(*map(int, row[column].split("-"))) not in weekend]


def any_tag(rows: Records, lookups: Lookups, column: str, tags: Collection[str]) -> Records:
    return [row for row in rows if set(tags) & set(row[column].split(";"))]


def lacks_tag(rows: Records, lookups: Lookups, column: str, tag: str) -> Records:
    return [row for row in rows if f";{tag};" not in f";{row[column]};"]


def lacks_word(rows: Records, lookups: Lookups, column: str, word: str) -> Records:
    return [row for row in rows if f" {word} " not in f" {row[column]} "]


def ended(rows: Records, lookups: Lookups, column: str) -> Records:
    return [row for row in rows if row[column] not in ("", None)]


def open_on(rows: Records, lookups: Lookups, column: str, day: str) -> Records:
    return [row for row in rows if date.fromisoformat(row[column] or "9999-12-31") > date.fromisoformat(day)]


def drop_unless(
    rows: Records, lookups: Lookups, category: str, values: Collection[str], column: str, bound: int
) -> Records:
    excepted = at_least(one_of(rows, lookups, category, values), lookups, column, bound)
    return none_of(rows, lookups, category, values) + excepted


def dated_bound(rows: Records, lookups: Lookups, column: str, day: str, before: int, after: int) -> Records:
    late = date_window(rows, lookups, "date", day, "9999-12-31")
    early = [row for row in rows if row not in late]
    return at_least(early, lookups, column, before) + at_least(late, lookups, column, after)


def above_median(rows: Records, lookups: Lookups, column: str) -> Records:
    median = statistics.median(row[column] for row in rows)
    return [row for row in rows if row[column] > median]


def drop_commonest(rows: Records, lookups: Lookups, column: str) -> Records:
    (commonest,) = statistics.multimode(row[column] for row in rows)
    return none_of(rows, lookups, column, [commonest])


def since_peak(rows: Records, lookups: Lookups, column: str) -> Records:
    (peak,) = at_least(rows, lookups, column, max(row[column] for row in rows))
    return date_window(rows, lookups, "date", peak["date"], "9999-12-31")


def recurring(rows: Records, lookups: Lookups, column: str, times: int) -> Records:
    counts = Counter(row[column] for row in rows)
    return none_of(rows, lookups, column, [value for value in counts if counts[value] < times])


def all_but_first(rows: Records, lookups: Lookups, column: str, order: str) -> Records:
    return [
        row
        for row in rows
        if any(other[column] == row[column] and other[order] < row[order] for other in rows)
    ]


def not_followed(rows: Records, lookups: Lookups, link: str, target: str) -> Records:
    return none_of(rows, lookups, target, [row[link] for row in rows])


def cooling_off(rows: Records, lookups: Lookups, column: str, order: str, days: int) -> Records:
    kept: Records = []
    for row in sorted(rows, key=lambda row: row[order]):
        earlier = [date.fromisoformat(other["date"]) for other in kept if other[column] == row[column]]
        if all((date.fromisoformat(row["date"]) - day).days >= days for day in earlier):
            kept.append(row)
    return kept


def drop_repeats(rows: Records, lookups: Lookups, within: str, order: str, column: str) -> Records:
    latest: dict[str, str] = {}
    kept = []
    for row in sorted(rows, key=lambda row: row[order]):
        if latest.get(row[within]) != row[column]:
            kept.append(row)
        latest[row[within]] = row[column]
    return kept


def pair_off(rows: Records, lookups: Lookups, within: str, order: str, column: str, value: str) -> Records:
    paired: list[str] = []
    for row in sorted(one_of(rows, lookups, column, [value]), key=lambda row: row[order]):
        others = none_of(one_of(rows, lookups, within, [row[within]]), lookups, column, [value])
        if free := [
            other[order] for other in others if other[order] < row[order] and other[order] not in paired
        ]:
            paired += [row[order], max(free)]
    return none_of(rows, lookups, order, paired)
