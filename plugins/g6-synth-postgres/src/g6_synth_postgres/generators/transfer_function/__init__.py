from random import Random

from g6_synth_postgres.generators import material
from g6_synth_postgres.generators.base import PostgresGenerator, Wording
from g6_synth_postgres.generators.transfer_function import verifier
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table
from synth.content import Content

_ORACLE = """
    CREATE FUNCTION {function}(wanted integer, source integer, target integer, amount integer)
    RETURNS integer LANGUAGE plpgsql AS $$
    DECLARE
        held stock;
        place {site}s;
        left_there integer;
        now_here integer;
    BEGIN
        SELECT * INTO held FROM stock WHERE {item}_id = wanted AND {site}_id = source FOR UPDATE;
        SELECT * INTO place FROM {site}s WHERE id = target FOR UPDATE;
        IF ({conditions}) IS NOT TRUE THEN
            RAISE EXCEPTION 'cannot move % of % from % to %', amount, wanted, source, target;
        END IF;
        UPDATE stock SET quantity = quantity - amount WHERE id = held.id RETURNING quantity INTO left_there;
        {emptied}
        UPDATE stock SET quantity = quantity + amount WHERE {item}_id = wanted AND {site}_id = target
        RETURNING quantity INTO now_here;
        IF NOT FOUND THEN
            INSERT INTO stock ({item}_id, {site}_id, quantity{new_columns})
            VALUES (wanted, target, amount{new_values}) RETURNING quantity INTO now_here;
        END IF;
        INSERT INTO {log} ({item}_id, source_id, target_id, quantity) VALUES (wanted, source, target, amount);
        RETURN {result};
    END $$;
"""
_ROOM = "amount + (SELECT coalesce(sum(quantity), 0) FROM stock WHERE {site}_id = target) <= place.capacity"


class TransferFunction(PostgresGenerator):
    """Write a function that moves stock, checks its arguments and keeps a log."""

    key = "pg_transfer_function"
    category = "functions"
    verifier = verifier

    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        rules: Rules = {
            "business": material.business(rng)["business"],
            "site": rng.choice(["warehouse", "depot", "storeroom", "site"]),
            "item": rng.choice(["part", "product", "component", "material"]),
            "function": rng.choice(["transfer_stock", "move_stock", "relocate"]),
            "log": rng.choice(["stock_moves", "transfers", "movement_log"]),
            "returns": rng.choice(["source", "target"]),
            "drop_empty": rng.random() < 0.5,
            "most": None if self.difficulty == "easy" else rng.choice([100, 150, 250, 400]),
            "closed": self.difficulty != "easy",
            "reserving": self.difficulty == "hard",
        }
        site, item = rules["site"], rules["item"]
        towns = material.places(llm, self.scale(4, 5, 7))
        goods = llm.phrases(self.scale(4, 8, 14), "names of things kept in stock", llm.fake.catch_phrase)
        sites = material.numbered(rng, [{"name": name} for name in towns])
        items = material.numbered(rng, [{"name": name} for name in goods])
        stock = material.numbered(rng, _stock(rng, rules, sites, items))
        site_columns = [ID, Column("name", "text")]
        moved = Column(f"{item}_id", "integer", references=f"{item}s")
        quantity = Column("quantity", "integer")
        stock_columns = [ID, moved, Column(f"{site}_id", "integer", references=f"{site}s"), quantity]
        if rules["closed"]:
            site_columns.append(Column("is_open", "boolean"))
        if rules["reserving"]:
            site_columns.append(Column("capacity", "integer"))
            stock_columns.append(Column("reserved", "integer"))
        ends = [Column(name, "integer", references=f"{site}s") for name in ("source_id", "target_id")]
        return [
            Table(f"{site}s", site_columns, sites),
            Table(f"{item}s", [ID, Column("name", "text")], items),
            Table("stock", stock_columns, stock),
            Table(rules["log"], [ID, moved, *ends, quantity]),
        ], rules

    def wording(self, rules: Rules) -> Wording:
        site, item = rules["site"], rules["item"]
        free = "`quantity` less `reserved`" if rules["reserving"] else "`quantity`"
        refusals = [
            f"an argument is NULL, or names no {item} or {site}",
            "the source is the target",
            f"the amount is below 1{f' or above {most}' if (most := rules['most']) else ''}",
            f"the source has no row of `stock` for the {item}, or the amount is more than that row's {free}",
        ]
        if rules["closed"]:
            refusals.append("the target's `is_open` is false (a closed source may still be emptied)")
        if rules["reserving"]:
            refusals.append(f"the target's total `quantity`, of all {item}s, would exceed its `capacity`")
        steps = [
            f"Create the function `{rules['function']}`. It takes four integers, in this order: the id of a "
            f"{item}, the ids of the source {site} and of the target {site}, and an amount.",
            "It raises an error, and changes nothing, if and only if any of these holds:"
            + "".join(f"\n   - {refusal}" for refusal in refusals),
            "Otherwise it takes the amount from the `quantity` of the source's row of `stock` for the "
            f"{item}, and adds it to the target's. If the target has no such row, it inserts one"
            f"{', with `reserved` 0' if rules['reserving'] else ''}.",
            "A source row whose `quantity` falls to 0 "
            + ("is deleted." if rules["drop_empty"] else "stays in the table."),
            f"Each transfer adds one row to `{rules['log']}`, with the {item}, the source, the target and "
            "the amount.",
            f"It returns, as an integer, how much of the {item} the {rules['returns']} holds afterwards.",
            f"Make no transfer yourself: `stock` and `{rules['log']}` must end as they are now.",
        ]
        openings = [
            f"Staff of our {rules['business']} move {item}s with two separate updates, and sometimes forget "
            "one.",
            f"The {rules['business']}'s stock figures drift whenever {item}s go from one {site} to another.",
        ]
        return Wording([f"Move {item}s safely", f"A function to transfer {item}s"], openings, steps)

    def solve(self, rules: Rules) -> str:
        conditions = ["source <> target", "place.id IS NOT NULL", "amount >= 1"]
        conditions.append(f"amount <= held.quantity{' - held.reserved' if rules['reserving'] else ''}")
        if rules["most"]:
            conditions.append(f"amount <= {rules['most']}")
        if rules["closed"]:
            conditions.append("place.is_open")
        if rules["reserving"]:
            conditions.append(_ROOM.format(**rules))
        return _ORACLE.format(
            **rules,
            conditions="\n            AND ".join(conditions),
            emptied="DELETE FROM stock WHERE id = held.id AND quantity = 0;" if rules["drop_empty"] else "",
            new_columns=", reserved" if rules["reserving"] else "",
            new_values=", 0" if rules["reserving"] else "",
            result="left_there" if rules["returns"] == "source" else "now_here",
        )

    def near_misses(self, rules: Rules) -> dict[str, str]:
        edits = {
            "a transfer to the same place": ("source <> target", "true"),
            "an amount of 0": ("amount >= 1", "amount >= 0"),
            "NULLs passed over in silence": ("LANGUAGE plpgsql", "STRICT LANGUAGE plpgsql"),
            "the last unit can't be moved": ("amount <= held.quantity", "amount < held.quantity"),
            "one more than there is": ("amount <= held.quantity", "amount <= 1 + held.quantity"),
            "refused without an error": ("RAISE EXCEPTION", "RETURN -1; RAISE EXCEPTION"),
            "no new row for the target": ("IF NOT FOUND", "IF false"),
            "source and target swapped in the log": ("(wanted, source, target,", "(wanted, target, source,"),
        }
        misreadings: dict[str, Rules] = {
            "the other side's quantity": {"returns": "source" if rules["returns"] == "target" else "target"},
            "the rule for empty rows reversed": {"drop_empty": not rules["drop_empty"]},
        }
        if rules["most"]:
            misreadings["the limit one too low"] = {"most": rules["most"] - 1}
            misreadings["the limit one too high"] = {"most": rules["most"] + 1}
        if rules["closed"]:
            misreadings["a closed target"] = {"closed": False}
            edits["a closed source refused"] = (
                "place.is_open",
                f"place.is_open AND (SELECT is_open FROM {rules['site']}s WHERE id = source)",
            )
        if rules["reserving"]:
            edits["reserved stock moved"] = (" - held.reserved", "")
            edits["a target can't be filled"] = ("<= place.capacity", "< place.capacity")
            edits["capacity for each thing"] = (
                "= target) <=",
                f"= target AND {rules['item']}_id = wanted) <=",
            )
        misread = {name: self.solve(rules | change) for name, change in misreadings.items()}
        return self.edited(rules, edits) | misread

    def valid_variants(self, rules: Rules) -> dict[str, str]:
        edits = {
            "another error code": ("source, target;", "source, target USING ERRCODE = '22023';"),
            "no locks": (" FOR UPDATE", ""),
        }
        return self.edited(rules, edits)


def _stock(rng: Random, rules: Rules, sites: list[Row], items: list[Row]) -> list[Row]:
    """Plants what `verifier.calls` relies on, among the first four sites and the first three items."""
    (main, roomy, tight, closed), (plenty, scarce, claimed) = sites[:4], items[:3]
    amounts = {
        (site["id"], item["id"]): rng.randint(20, 60)
        for site in sites
        for item in items[3:]
        if rng.random() < 0.6
    }
    amounts |= {(site["id"], plenty["id"]): rng.randint(900, 2000) for site in (main, roomy, closed)}
    amounts |= {(site["id"], claimed["id"]): rng.randint(20, 60) for site in (main, tight)}
    amounts[main["id"], scarce["id"]] = rng.randint(5, 40)
    rows = [
        {f"{rules['site']}_id": site, f"{rules['item']}_id": item, "quantity": quantity}
        for (site, item), quantity in amounts.items()
    ]
    for site in sites:
        if rules["closed"]:
            site["is_open"] = site is not closed
        if rules["reserving"]:
            held = sum(quantity for (place, _), quantity in amounts.items() if place == site["id"])
            site["capacity"] = held + (rng.randint(5, 15) if site is tight else rng.randint(3000, 5000))
    for row in rows if rules["reserving"] else ():
        row["reserved"] = 0 if row[f"{rules['item']}_id"] == scarce["id"] else rng.randint(1, 9)
    return rows
