"""Tries writes on the database and on a model of the rules, which must agree."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import Row, Rules, Table, Tables

NEW_ID = 900_001


class Write(NamedTuple):
    """An insert if it has no `ids`, a delete if it has no `values`, and otherwise an update."""

    table: str
    ids: list[int]
    values: Row

    def statement(self) -> tuple[str, list[object]]:
        values = list(self.values.values())
        if not self.ids:
            return f"INSERT INTO {self.table} ({', '.join(self.values)}) VALUES %s", [tuple(values)]
        if not values:
            return f"DELETE FROM {self.table} WHERE id IN %s", [tuple(self.ids)]
        assignments = ", ".join(f"{name} = %s" for name in self.values)
        return f"UPDATE {self.table} SET {assignments} WHERE id IN %s", [*values, tuple(self.ids)]

    def applied_to(self, table: Table) -> list[Row]:
        if table.name != self.table:
            return list(table.rows)
        if not self.ids:
            return [*table.rows, self.values]
        untouched = [row for row in table.rows if row["id"] not in self.ids]
        return untouched + [row | self.values for row in table.rows if self.values and row["id"] in self.ids]


def with_reserved(items: list[Row], events: list[Row], rules: Rules) -> list[Row]:
    live = [row for row in events if row["status"] != rules["void"]]
    reference = f"{rules['item']}_id"
    return [
        item | {"reserved": sum(row["quantity"] for row in live if row[reference] == item["id"])}
        for item in items
    ]


def broken_rule(items: list[Row], events: list[Row], old_status: dict[int, str], rules: Rules) -> str | None:
    if len({row["code"].lower() for row in items}) < len(items):
        return "repeats a code"
    if rules["counter"] and any(row["reserved"] > row["capacity"] for row in items):
        return "takes `reserved` past `capacity`"
    for row in events:
        if not rules["least"] <= row["quantity"] <= rules["most"]:
            return "has a quantity out of range"
        if row["ends_on"] and row["ends_on"] < days_after(row["starts_on"], 0 if rules["same_day"] else 1):
            return "ends too early"
        if row["status"] not in rules["statuses"]:
            return "has an unknown status"
        old = old_status.get(row["id"])
        if rules["moves"] and old != row["status"]:
            if old is None and row["status"] != rules["statuses"][0]:
                return "starts in the wrong status"
            if old is not None and (old, row["status"]) not in rules["moves"]:
                return "makes a forbidden change of status"
    return None


def days_after(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days=days)).isoformat()


def writes(items: Table, events: Table, rules: Rules) -> Iterator[Write]:
    """The writes to try. The first item is far below its limit, and the second is `least + 1` below it."""
    roomy, tight = items.rows[:2]
    reference, least, most, start = f"{rules['item']}_id", rules["least"], rules["most"], rules["statuses"][0]
    on_roomy = {row["status"]: row for row in events.rows if row[reference] == roomy["id"]}
    sample = on_roomy[start]
    changes: list[Row] = [
        *({"quantity": quantity} for quantity in (-1, least - 1, least, (least + most) // 2, most, most + 1)),
        *({"ends_on": days_after(sample["starts_on"], days)} for days in (-1, 0, 1, 400)),
        {"ends_on": None},
        {"starts_on": "2031-05-02", "ends_on": "2031-05-01"},
        {"starts_on": days_after(sample["ends_on"], 1)},
        *({"status": status} for status in [*rules["statuses"], "lost", start.upper()]),
        *({reference: tight["id"], "quantity": least + extra} for extra in (1, 2)),
        {reference: items.rows[-1]["id"]},
    ]
    for change in changes:
        yield Write(events.name, [], sample | {"id": NEW_ID} | change)
        yield Write(events.name, [sample["id"]], change)
    for row in on_roomy.values():
        yield Write(events.name, [row["id"]], {})
        yield Write(events.name, [row["id"]], {"quantity": least + (row["quantity"] == least)})
        if row is not sample:
            yield from (Write(events.name, [row["id"]], {"status": status}) for status in rules["statuses"])
    fresh = [row["id"] for row in events.rows if row["status"] == start]
    yield Write(events.name, fresh, {"status": rules["void"]})
    yield Write(events.name, fresh, {})
    blank = roomy | {"id": NEW_ID} | ({"reserved": 0} if rules["counter"] else {})
    for code in (tight["code"], tight["code"].lower(), "Zz-new"):
        yield Write(items.name, [], blank | {"code": code})
        yield Write(items.name, [roomy["id"]], {"code": code})
    yield Write(items.name, [roomy["id"]], {"code": roomy["code"].lower()})
    if rules["counter"]:
        yield from (
            Write(items.name, [roomy["id"]], {"capacity": roomy["reserved"] - less}) for less in (0, 1)
        )


def try_write(db: Database, write: Write, items: Table, events: Table, rules: Rules) -> None:
    old_status = {row["id"]: row["status"] for row in events.rows}
    new_items, new_events = write.applied_to(items), write.applied_to(events)
    if rules["counter"]:
        new_items = with_reserved(new_items, new_events, rules)
    fault = broken_rule(new_items, new_events, old_status, rules)
    shown = db.cursor.mogrify(*write.statement()).decode()
    error = db.attempt(*write.statement())
    if fault and not error:
        raise Rejected(f"`{shown}` raised no error, although it {fault}")
    if error and not fault:
        raise Rejected(f"`{shown}` breaks no rule, but was refused: {error}")
    if error:
        return
    when = f"after `{shown}`, "
    db.require_rows(items._replace(rows=new_items), events._replace(rows=new_events), when=when)
    if rules["moves"]:
        columns = [f"{rules['event']}_id", "old_status", "new_status"]
        changed = [row for row in new_events if old_status.get(row["id"], row["status"]) != row["status"]]
        log = [
            dict(zip(columns, (row["id"], old_status[row["id"]], row["status"]), strict=True))
            for row in changed
        ]
        db.require_result(f"{when}`{rules['log']}`", rules["log"], columns, log)


def check(db: Database, tables: Tables, rules: Rules) -> None:
    require_structure(db, tables.values())
    db.require_rows(*tables.values())
    items, events = tables[f"{rules['item']}s"], tables[f"{rules['event']}s"]
    for write in writes(items, events, rules):
        with db.trial():
            try_write(db, write, items, events, rules)
