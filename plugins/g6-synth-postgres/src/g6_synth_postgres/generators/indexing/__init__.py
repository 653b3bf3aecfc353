from random import Random
from typing import NamedTuple

from g6_synth_postgres.generators import material
from g6_synth_postgres.generators.base import PostgresGenerator, Wording
from g6_synth_postgres.generators.indexing import verifier
from g6_synth_postgres.scripts.tables import ID, Column, Rules, Table
from synth.content import Content

_STATUSES = ("open", "paid", "sent", "closed")
_CHANNELS = ("web", "phone", "counter", "app")


class _Need(NamedTuple):
    """Queries that one index serves. `rest` is what follows `WHERE equal = value` in each."""

    equal: str
    value: str
    rests: list[str]
    keys: str
    wrong_keys: dict[str, str]


def _needs(rules: Rules) -> list[_Need]:
    day, order = rules["day"], rules["order"]
    needs = {
        "history": _Need(
            "account_id",
            str(rules["account"]),
            [f" ORDER BY {day} {order} LIMIT 10", ""],
            f"account_id, {day}",
            {"no key to sort by": "account_id", "the keys in the wrong order": f"{day}, account_id"},
        ),
        "address": _Need(
            f"{rules['fold']}(email)",
            f"{rules['fold']}('Ann@example.com')",
            [""],
            f"{rules['fold']}(email)",
            {"the column for the expression": "email"},
        ),
        "large": _Need(
            "status",
            f"'{rules['status']}'",
            [f" AND amount_cents >= {rules['least']}", " ORDER BY amount_cents DESC LIMIT 5"],
            "status, amount_cents",
            {"a condition left to a filter": "status", "the range first": "amount_cents, status"},
        ),
        "league": _Need(
            "channel",
            f"'{rules['channel']}'",
            [f" ORDER BY amount_cents DESC, {day} LIMIT 20"],
            f"channel, amount_cents DESC, {day}",
            {"both keys one way": f"channel, amount_cents, {day}"},
        ),
        "finished": _Need(
            "country",
            "'NO'",
            [" ORDER BY closed_on DESC NULLS LAST LIMIT 10"],
            "country, closed_on DESC NULLS LAST",
            {"NULLs at the wrong end": "country, closed_on DESC"},
        ),
    }
    return [needs[name] for name in rules["needs"]]


class Indexing(PostgresGenerator):
    """Give slow queries the indexes that they need, within a budget."""

    key = "pg_indexing"
    category = "performance"
    verifier = verifier

    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        business = material.business(rng)
        accounts = material.numbered(
            rng, [{"full_name": " ".join(name)} for name in material.names(llm, rng, self.scale(8, 15, 25))]
        )
        choices = self.scale(["address", "large"], ["address", "large", "league"], ["address", "large"])
        needs = [
            "history",
            *rng.sample(choices, self.scale(1, 2, 2)),
            *self.scale([], [], ["league", "finished"]),
        ]
        rules: Rules = {
            "business": business["business"],
            "table": f"{business['event']}s",
            "day": rng.choice(["made_on", "created_on", "placed_on"]),
            "order": rng.choice(["ASC", "DESC"]),
            "fold": rng.choice(["lower", "upper"]),
            "account": rng.choice(accounts)["id"],
            "status": rng.choice(_STATUSES),
            "channel": rng.choice(_CHANNELS),
            "least": rng.randrange(20_000, 80_000, 5000),
            "needs": needs,
        }
        queries = [
            (need.equal, f"SELECT * FROM {rules['table']} WHERE {need.equal} = {need.value}{rest}")
            for need in _needs(rules)
            for rest in need.rests
        ]
        rules |= {"queries": rng.sample(queries, len(queries)), "budget": len(needs)}
        rows = [
            {
                "account_id": rng.choice(accounts)["id"],
                "email": rng.choice([str.title, str.lower])(material.email(rng, "user", rng.randrange(99))),
                "status": rng.choice(_STATUSES),
                "channel": rng.choice(_CHANNELS),
                "country": rng.choice(["NO", "PT", "IE", "NZ"]),
                "amount_cents": rng.randint(500, 90_000),
                rules["day"]: material.some_day(rng).isoformat(),
                "closed_on": rng.choice([None, material.some_day(rng).isoformat()]),
            }
            for _ in range(self.scale(40, 80, 150))
        ]
        columns = [
            ID,
            Column("account_id", "integer", references="accounts"),
            *(Column(name, "text") for name in ("email", "status", "channel", "country")),
            Column("amount_cents", "integer"),
            Column(rules["day"], "date"),
            Column("closed_on", "date", nullable=True),
        ]
        # The self-check adds an index to the first table by name, which must not be the one with a budget.
        return [
            Table("accounts", [ID, Column("full_name", "text")], accounts),
            Table(rules["table"], columns, material.numbered(rng, rows)),
        ], rules

    def furnishings(self, rules: Rules) -> str:
        """The table's initial indexes, each of which nearly serves one of the queries."""
        keys = [list(need.wrong_keys.values())[-1] for need in _needs(rules)]
        return "".join(
            f"CREATE INDEX ix_{n} ON {rules['table']} ({each});\n" for n, each in enumerate(keys, 1)
        )

    def wording(self, rules: Rules) -> Wording:
        table = rules["table"]
        steps = [
            "Each of these queries, and others like it with other values, must be served by an index:"
            + "".join(f"\n   - `{query}`" for _, query in rules["queries"]),
            "An index serves a query if its first key is the column or expression that the query compares "
            "with `=`, and a scan of it alone finds the rows, in the order asked for. That is, with "
            "sequential and bitmap scans off and no other index to choose, the plan has no Sort and no "
            "Filter.",
            f"Indexes slow every write, so `{table}` must end with at most {rules['budget']}, apart from its "
            "primary key's. Those that it has now count, and you may drop them.",
            "Each of them must be an ordinary, valid B-tree index: neither unique nor partial.",
        ]
        openings = [
            f"The `{table}` table of our {rules['business']} is about to grow a thousandfold, and its "
            "indexes were added by guesswork.",
            f"The {rules['business']}'s busiest screens are slow, although `{table}` has several indexes.",
        ]
        return Wording([f"Index `{table}`", "Make the slow queries fast"], openings, steps)

    def solve(self, rules: Rules) -> str:
        needs = _needs(rules)
        drop = f"DROP INDEX {', '.join(f'ix_{number}' for number in range(1, len(needs) + 1))};\n"
        return drop + "".join(f"CREATE INDEX ON {rules['table']} ({need.keys});\n" for need in needs)

    def near_misses(self, rules: Rules) -> dict[str, str]:
        first = f"({_needs(rules)[0].keys})"
        edits = {
            mistake: (f"({need.keys})", f"({keys})")
            for need in _needs(rules)
            for mistake, keys in need.wrong_keys.items()
        }
        edits["an old index kept"] = ("ix_1, ", "")
        edits["an index for one value"] = (first, f"{first} WHERE account_id = {rules['account']}")
        edits["another kind of index"] = (first, f"USING brin {first}")
        return self.edited(rules, edits)

    def valid_variants(self, rules: Rules) -> dict[str, str]:
        keys = _needs(rules)[0].keys
        edits = {
            "a descending key": (f"({keys})", f"({keys} DESC)"),
            "more keys and columns": (f"({keys})", f"({keys}, id) INCLUDE (status)"),
        }
        return self.edited(rules, edits) | {"with statistics": f"{self.solve(rules)}ANALYZE {rules['table']}"}
