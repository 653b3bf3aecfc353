"""The view must be right for the data as it is, and for quite different data."""

from decimal import ROUND_HALF_UP, Decimal

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.tables import Row, Rules, Tables
from g6_synth_postgres.scripts.views import require_view


def counts(event: Row, rules: Rules) -> bool:
    return bool(
        event["status"] in rules["counted"]
        and event["amount_cents"] >= rules["minimum"]
        and rules["first_day"] <= event[rules["time"]][:10] <= rules["last_day"]
    )


def net_cents(event: Row, tables: Tables) -> int:
    refunds = tables["refunds"].rows if "refunds" in tables else []
    refunded = sum(refund["amount_cents"] for refund in refunds if refund["paid_for"] == event["id"])
    return int(event["amount_cents"] - (event["discount_cents"] or 0) - refunded)


def report(tables: Tables, rules: Rules) -> list[Row]:
    person, group, event = rules["person"], rules["group"], rules["event"]
    group_of = {row["id"]: row[f"{group}_id"] for row in tables[f"{person}s"].rows}
    counted = [row for row in tables[f"{event}s"].rows if counts(row, rules)]
    lines = []
    for row in tables[f"{group}s"].rows:
        events = [each for each in counted if group_of[each[f"{person}_id"]] == row["id"]]
        total = Decimal(sum(net_cents(each, tables) for each in events)) / 100
        line = {
            group: row["name"],
            f"{event}_count": len(events),
            f"{person}_count": len({each[f"{person}_id"] for each in events}),
            rules["total"]: total,
        }
        if rules["ranking"]:
            line["average"] = (
                (total / len(events)).quantize(Decimal("0.01"), ROUND_HALF_UP) if events else None
            )
        if events or rules["show_idle"]:
            lines.append(line)
    if rules["ranking"]:
        totals = [line[rules["total"]] for line in lines]
        for line in lines:
            higher = [total for total in totals if total > line[rules["total"]]]
            line["place"] = 1 + len(set(higher) if rules["ranking"] == "dense_rank" else higher)
    return lines


def check(db: Database, tables: Tables, rules: Rules) -> None:
    require_view(db, tables, rules, report)
