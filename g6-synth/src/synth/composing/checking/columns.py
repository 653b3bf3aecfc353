"""Verifier pieces that add a column, or consult a register."""

import math
from bisect import bisect_right
from collections.abc import Collection, Sequence
from datetime import date, timedelta

from synth.composing.checking.running import Lookups, Record, Records


def only_line(lines: Records, column: str, value: str) -> Record:
    (line,) = [line for line in lines if line[column] == value]
    return line


def day_number(day: str) -> int:
    return date.fromisoformat(day).toordinal()


def look_up_category(rows: Records, lookups: Lookups, name: str, reference: str, on: str) -> Records:
    return [row | {name: only_line(lookups[reference], on, row[on])[name]} for row in rows]


def look_up_number(rows: Records, lookups: Lookups, name: str, reference: str, on: str) -> Records:
    return [row | {name: int(only_line(lookups[reference], on, row[on])[name])} for row in rows]


def within_limit(
    rows: Records, lookups: Lookups, column: str, limit: str, reference: str, on: str
) -> Records:
    return [row for row in rows if not row[column] > int(only_line(lookups[reference], on, row[on])[limit])]


def look_up_as_of(rows: Records, lookups: Lookups, name: str, reference: str, on: str) -> Records:
    result = []
    for row in rows:
        begun = [line for line in lookups[reference] if line[on] == row[on] and line["since"] <= row["date"]]
        result.append(row | {name: only_line(begun, "since", max(line["since"] for line in begun))[name]})
    return result


def end_of_links(lines: Records, on: str, link: str, start: str) -> Record:
    line = only_line(lines, on, start)
    while line[link]:
        line = only_line(lines, on, line[link])
    return line


def top_parent(rows: Records, lookups: Lookups, name: str, reference: str, on: str) -> Records:
    return [row | {name: end_of_links(lookups[reference], on, "parent", row[on])[on]} for row in rows]


def from_origin(rows: Records, lookups: Lookups, name: str, reference: str, on: str, field: str) -> Records:
    return [row | {name: end_of_links(lookups[reference], on, "follows", row[on])[field]} for row in rows]


def multiply(rows: Records, lookups: Lookups, name: str, factors: Sequence[str]) -> Records:
    return [row | {name: math.prod(row[factor] for factor in factors)} for row in rows]


def excess(rows: Records, lookups: Lookups, name: str, column: str, allowance: int) -> Records:
    return [row | {name: row[column] - allowance if row[column] >= allowance else 0} for row in rows]


def capped(rows: Records, lookups: Lookups, name: str, column: str, cap: int) -> Records:
    return [row | {name: cap if row[column] > cap else row[column]} for row in rows]


def doubled_for(
    rows: Records, lookups: Lookups, name: str, column: str, category: str, values: Collection[str]
) -> Records:
    return [row | {name: row[column] + (row[column] if row[category] in values else 0)} for row in rows]


def days_open(rows: Records, lookups: Lookups, name: str, end: str, if_empty: int) -> Records:
    return [
        row | {name: day_number(row[end]) - day_number(row["date"]) if row[end] else if_empty} for row in rows
    ]


def band(
    rows: Records, lookups: Lookups, name: str, column: str, bounds: Sequence[int], labels: Sequence[str]
) -> Records:
    return [row | {name: labels[bisect_right(bounds, row[column])]} for row in rows]


def period(rows: Records, lookups: Lookups, name: str, first_day: int) -> Records:
    shift = timedelta(days=first_day - 1)
    return [row | {name: f"{date.fromisoformat(row['date']) - shift:%Y-%m}"} for row in rows]


def tag_points(
    rows: Records, lookups: Lookups, name: str, column: str, points: Sequence[tuple[str, int]]
) -> Records:
    return [row | {name: sum(dict(points).get(tag, 0) for tag in row[column].split(";"))} for row in rows]


def rows_before(rows: Records, row: Record, within: str, order: str) -> Records:
    return [other for other in rows if other[within] == row[within] and other[order] < row[order]]


def running_total(
    rows: Records, lookups: Lookups, name: str, within: str, order: str, column: str
) -> Records:
    return [
        row | {name: sum(each[column] for each in [row, *rows_before(rows, row, within, order)])}
        for row in rows
    ]


def days_since_last(
    rows: Records, lookups: Lookups, name: str, within: str, order: str, if_first: int
) -> Records:
    def gap(row: Record) -> int:
        earlier = rows_before(rows, row, within, order)
        return min((day_number(row["date"]) - day_number(each["date"]) for each in earlier), default=if_first)

    return [row | {name: gap(row)} for row in rows]


def backlog(rows: Records, lookups: Lookups, name: str, within: str, order: str, end: str) -> Records:
    def still_open(row: Record) -> int:
        earlier = rows_before(rows, row, within, order)
        return len(earlier) - sum(each[end] <= row["date"] for each in earlier if each[end])

    return [row | {name: still_open(row)} for row in rows]


def hand_over(rows: Records, lookups: Lookups, on: str, column: str) -> Records:
    return [{on: row[on], "figure": row[column]} for row in rows]


def from_procedure(rows: Records, lookups: Lookups, name: str, on: str, code: str) -> Records:
    return [
        row | {name: sum(line["figure"] for line in lookups[code] if line[on] == row[on])} for row in rows
    ]
