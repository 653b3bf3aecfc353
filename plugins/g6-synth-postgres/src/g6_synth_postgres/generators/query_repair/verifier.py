"""The view must be right for the data as it is, and for quite different data."""

from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.tables import Row, Rules, Tables
from g6_synth_postgres.scripts.views import require_view


def counts(event: Row, rules: Rules) -> bool:
    return bool(event["status"] != rules["void"] and event["made_at"].startswith(str(rules["year"])))


def statements(tables: Tables, rules: Rules) -> list[Row]:
    person, event = rules["person"], rules["event"]
    counted = [row for row in tables[f"{event}s"].rows if counts(row, rules)]
    payments = [row for row in tables["payments"].rows if not row["reversed"]]
    lines = []
    for owner in (row for row in tables[f"{person}s"].rows if not row["is_test"]):
        own = {row["id"]: row for row in counted if row[f"{person}_id"] == owner["id"]}
        line = {
            f"{person}_id": owner["id"],
            f"{event}_count": len(own),
            "billed_cents": sum(row["amount_cents"] - (row["discount_cents"] or 0) for row in own.values()),
            "paid_cents": sum(row["amount_cents"] for row in payments if row[f"{event}_id"] in own),
        }
        lines.append(line)
    return lines


def check(db: Database, tables: Tables, rules: Rules) -> None:
    require_view(db, tables, rules, statements)
