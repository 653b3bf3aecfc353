"""Verifier pieces that group and rank."""

from collections.abc import Callable, Collection, Sequence
from itertools import cycle

from synth.composing.checking.running import Lookups, Record, Records


def summarised(rows: Records, by: str, name: str, measure: Callable[[Records], int]) -> Records:
    members = {row[by]: [other for other in rows if other[by] == row[by]] for row in rows}
    return [{by: value, name: measure(each), "_members": each} for value, each in members.items()]


def group_count(rows: Records, lookups: Lookups, by: str, name: str) -> Records:
    return summarised(rows, by, name, len)


def group_total(rows: Records, lookups: Lookups, by: str, name: str, column: str) -> Records:
    return summarised(rows, by, name, lambda members: sum(each[column] for each in members))


def group_spread(rows: Records, lookups: Lookups, by: str, name: str, column: str) -> Records:
    return summarised(
        rows, by, name, lambda members: max(a[column] - b[column] for a in members for b in members)
    )


def group_distinct(rows: Records, lookups: Lookups, by: str, name: str, column: str) -> Records:
    return summarised(rows, by, name, lambda members: len({each[column] for each in members}))


def group_balance(
    rows: Records, lookups: Lookups, by: str, name: str, column: str, category: str, negative: Collection[str]
) -> Records:
    signed = [row | {"_signed": -row[column] if row[category] in negative else row[column]} for row in rows]
    return group_total(signed, lookups, by, name, "_signed")


def back_to_records(rows: Records, lookups: Lookups, order: str) -> Records:
    return in_rank_order([member for row in rows for member in row["_members"]], "", order, 1)


def in_rank_order(rows: Records, column: str, by_key: str, ties: int) -> Records:
    """Highest `column` first, or with no column by key alone. Ties go by key, downwards if `ties` is -1."""

    def rows_ahead(row: Record) -> int:
        level = [other[by_key] for other in rows if other.get(column) == row.get(column)]
        higher = sum(other.get(column, 0) > row.get(column, 0) for other in rows)
        return int(higher + sum(key > row[by_key] if ties < 0 else key < row[by_key] for key in level))

    return sorted(rows, key=rows_ahead)


def highest(rows: Records, lookups: Lookups, column: str, by_key: str, ties: int, count: int) -> Records:
    return in_rank_order(rows, column, by_key, ties)[:count]


def highest_of_each(
    rows: Records, lookups: Lookups, column: str, by_key: str, ties: int, within: str, count: int
) -> Records:
    runs = [group["_members"] for group in group_count(rows, lookups, within, "_size")]
    return [row for run in runs for row in highest(run, lookups, column, by_key, ties, count)]


def fill_budget(rows: Records, lookups: Lookups, column: str, by_key: str, ties: int, budget: int) -> Records:
    kept: Records = []
    for row in in_rank_order(rows, column, by_key, ties):
        if sum(each[column] for each in [*kept, row]) <= budget:
            kept.append(row)
    return kept


def deal_out(
    rows: Records, lookups: Lookups, column: str, by_key: str, ties: int, name: str, hands: Sequence[str]
) -> Records:
    ranked = in_rank_order(rows, column, by_key, ties)
    return [row | {name: hand} for row, hand in zip(ranked, cycle(hands))]


def count_ahead(rows: Records, lookups: Lookups, name: str, column: str, sign: int) -> Records:
    return [row | {name: sum(sign * other[column] > sign * row[column] for other in rows)} for row in rows]
