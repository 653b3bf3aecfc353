"""Makes one call after another, to the function and to a model of it, which must agree."""

from collections.abc import Iterator

from g6_synth_postgres.scripts.database import Database, Rejected
from g6_synth_postgres.scripts.structure import require_structure
from g6_synth_postgres.scripts.tables import Row, Rules, Tables

UNKNOWN = 900_001


class Model:
    def __init__(self, tables: Tables, rules: Rules) -> None:
        self.rules = rules
        self.site, self.item = f"{rules['site']}_id", f"{rules['item']}_id"
        self.sites = {row["id"]: row for row in tables[f"{rules['site']}s"].rows}
        self.stock = {(row[self.site], row[self.item]): dict(row) for row in tables["stock"].rows}
        self.log: list[Row] = []

    def free(self, site: int, item: int) -> int:
        row = self.stock.get((site, item), {"quantity": 0})
        return int(row["quantity"] - row.get("reserved", 0))

    def room(self, site: int) -> int:
        held = sum(row["quantity"] for (place, _), row in self.stock.items() if place == site)
        return int(self.sites[site].get("capacity", held + UNKNOWN) - held)

    def refusal(self, item: int, source: int, target: int, amount: int) -> str | None:
        if target not in self.sites or source == target:
            return "the target is unknown, or is the source"
        if not 1 <= amount <= (self.rules["most"] or amount):
            return "the amount is out of range"
        if amount > self.free(source, item):
            return "the source has too little"
        if not self.sites[target].get("is_open", True):
            return "the target is closed"
        return "the target has too little room" if amount > self.room(target) else None

    def transfer(self, item: int, source: int, target: int, amount: int) -> int:
        new = {self.site: target, self.item: item, "quantity": 0, "reserved": 0}
        taken, given = self.stock[source, item], self.stock.setdefault((target, item), new)
        taken["quantity"] -= amount
        given["quantity"] += amount
        if self.rules["drop_empty"] and not taken["quantity"]:
            del self.stock[source, item]
        self.log.append({self.item: item, "source_id": source, "target_id": target, "quantity": amount})
        return int((taken if self.rules["returns"] == "source" else given)["quantity"])


def calls(model: Model, items: list[int]) -> Iterator[list[int | None]]:
    """The arguments of each call to try. Later ones depend on `model`, so apply each to it in turn."""
    (main, roomy, tight, closed), (plenty, scarce, claimed) = list(model.sites)[:4], items[:3]
    usual: list[int | None] = [plenty, main, roomy, 3]
    for place in range(4):
        for odd in (None, UNKNOWN):
            yield [*usual[:place], odd, *usual[place + 1 :]]
    most = model.rules["most"] or 500
    for amount in (-2, 0, 1, 1, most + 1, most):
        yield [plenty, main, roomy, amount]
    yield from ([plenty, *ends, 2] for ends in [(main, main), (main, closed), (closed, main), (roomy, main)])
    yield [scarce, roomy, main, 1]
    for item in (scarce, claimed):
        for extra in (1, 0):
            yield [item, main, roomy, model.free(main, item) + extra]
        yield [item, main, roomy, 1]
        yield [item, roomy, main, 2]
    for extra in (1, 0):
        yield [plenty, main, tight, min(model.room(tight), 30) + extra]


def check(db: Database, tables: Tables, rules: Rules) -> None:
    require_structure(db, tables.values())
    db.require_rows(*tables.values())
    model = Model(tables, rules)
    for arguments in calls(model, [row["id"] for row in tables[f"{rules['item']}s"].rows]):
        shown = (
            f"{rules['function']}({', '.join('NULL' if each is None else str(each) for each in arguments)})"
        )
        numbers = [each for each in arguments if each is not None]
        refusal = model.refusal(*numbers) if len(numbers) == 4 else "an argument is NULL"
        error = db.attempt(f"SELECT set_config('g6.result', to_jsonb({shown})::text, true)")
        if refusal and not error:
            raise Rejected(f"`{shown}` raised no error, although {refusal}")
        if error and not refusal:
            raise Rejected(f"`{shown}` breaks no rule, but was refused: {error}")
        if error:
            continue
        wanted, ((found,),) = model.transfer(*numbers), db.fetch("SELECT current_setting('g6.result')")
        if found != str(wanted):
            raise Rejected(f"`{shown}` returned {found or 'NULL'}, not {wanted}")
        for name, rows in [("stock", list(model.stock.values())), (rules["log"], model.log)]:
            columns = [column.name for column in tables[name].columns[1:]]
            db.require_result(f"after `{shown}`, `{name}`", name, columns, rows)
    db.require_rows(tables[f"{rules['site']}s"], tables[f"{rules['item']}s"], when="after some transfers, ")
