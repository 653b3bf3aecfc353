from collections.abc import Iterable
from datetime import datetime, timedelta
from random import Random

from g6_synth_postgres.generators import material
from g6_synth_postgres.generators.base import PostgresGenerator, Wording
from g6_synth_postgres.generators.query_repair import verifier
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table
from synth.content import Content

_VIEW = """
    CREATE OR REPLACE VIEW {view} AS
    SELECT p.id AS {person}_id, count(e.id) AS {event}_count,
        coalesce(sum(e.amount_cents - coalesce(e.discount_cents, 0)), 0)::bigint AS billed_cents,
        coalesce(sum(y.cents), 0)::bigint AS paid_cents
    FROM {person}s p
    LEFT JOIN {event}s e ON e.{person}_id = p.id AND e.status IS DISTINCT FROM '{void}'
        AND e.made_at >= '{year}-01-01' AND e.made_at < '{next_year}-01-01'
    LEFT JOIN (
        SELECT {event}_id, sum(amount_cents) AS cents FROM payments WHERE NOT reversed GROUP BY {event}_id
    ) y ON y.{event}_id = e.id
    WHERE NOT p.is_test
    GROUP BY p.id;
"""
# Each is a piece of the right view, and what a careless author would write there.
_BUGS = {
    "people with nothing billed are lost": ("LEFT JOIN {event}s", "JOIN {event}s"),
    "unpaid rows are lost": ("LEFT JOIN (", "JOIN ("),
    "nothing is counted as one": ("count(e.id)", "count(*)"),
    "a NULL status is left out": ("IS DISTINCT FROM", "<>"),
    "a NULL discount voids the amount": ("coalesce(e.discount_cents, 0)", "e.discount_cents"),
    "the last day is cut short": ("< '{next_year}-01-01'", "<= '{year}-12-31'"),
    "the first moment is left out": (">= '{year}", "> '{year}"),
    "each payment repeats its row": ("GROUP BY {event}_id", "GROUP BY {event}_id, id"),
    "equal payments count once": ("sum(amount_cents)", "sum(DISTINCT amount_cents)"),
    "reversed payments count": (" WHERE NOT reversed", ""),
    "test accounts are shown": ("WHERE NOT p.is_test", ""),
}


class QueryRepair(PostgresGenerator):
    """Find and mend the bugs in a view that gives wrong figures."""

    key = "pg_query_repair"
    category = "debugging"
    verifier = verifier

    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        rules = material.business(rng)
        rules |= {
            "view": rng.choice([f"{rules['person']}_balances", "yearly_statements", "billing_summary"]),
            "void": rng.choice(["cancelled", "void", "withdrawn"]),
            "year": rng.randint(2021, 2025),
            "bugs": sorted(rng.sample(list(_BUGS), self.scale(2, 4, 6))),
        }
        size = self.scale(8, 20, 45)
        rules["later"] = _tables(llm, rng, rules, 8)
        return _tables(llm, rng, rules, size + rng.randrange(5)), rules

    def furnishings(self, rules: Rules) -> str:
        return _view(rules, rules["bugs"])

    def wording(self, rules: Rules) -> Wording:
        view, person, event = rules["view"], rules["person"], rules["event"]
        steps = [
            f"The view `{view}` has {len(rules['bugs'])} bugs. Mend or replace it, so that it follows the "
            "rules below. Keep its name, and the names and order of its columns.",
            f"It has one row for each {person} whose `is_test` is false, even one with nothing to count, "
            f"whose figures are then 0. `{person}_id` is their id.",
            f"A row of `{event}s` counts if its `made_at` is at any time in the year {rules['year']}, unless "
            f"its `status` is `{rules['void']}`. One with no status counts.",
            f"`{event}_count` is how many of the {person}'s {event}s count.",
            "`billed_cents` is the sum, over those, of `amount_cents` less `discount_cents`. A NULL discount "
            "is none.",
            f"`paid_cents` is the sum of `amount_cents` of the `payments` for those {event}s, leaving out "
            "payments that are `reversed`.",
            "It must stay a plain view, and be right whatever rows the tables hold later.",
        ]
        openings = [
            f"The accountant of our {rules['business']} says that `{view}` doesn't match the books.",
            f"Some {person}s of the {rules['business']} have complained about their yearly statements.",
        ]
        return Wording([f"Repair `{view}`", "The figures are wrong"], openings, steps)

    def solve(self, rules: Rules) -> str:
        return _view(rules, [])

    def near_misses(self, rules: Rules) -> dict[str, str]:
        frozen = (
            f"{self.solve(rules)} DO $$ BEGIN EXECUTE (SELECT format("
            f"'CREATE OR REPLACE VIEW {rules['view']} AS SELECT * FROM jsonb_to_recordset(%L) AS t"
            f"({rules['person']}_id integer, {rules['event']}_count bigint, billed_cents bigint, "
            f"paid_cents bigint)', jsonb_agg(v)) FROM {rules['view']} v); END $$"
        )
        return {bug: _view(rules, [bug]) for bug in _BUGS} | {"today's figures written in": frozen}

    def valid_variants(self, rules: Rules) -> dict[str, str]:
        remade = self.solve(rules).replace("::bigint", "::numeric")
        return {"dropped, and made again with other types": f"DROP VIEW {rules['view']}; {remade}"}


def _view(rules: Rules, bugs: Iterable[str]) -> str:
    text = _VIEW
    for bug in bugs:
        text = text.replace(*_BUGS[bug])
    return text.format(**rules, next_year=rules["year"] + 1)


def _tables(llm: Content, rng: Random, rules: Rules, size: int) -> list[Table]:
    person, event = rules["person"], rules["event"]
    names = material.names(llm, rng, size)
    people = material.numbered(
        rng, [{"full_name": " ".join(name), "is_test": number == 0} for number, name in enumerate(names)]
    )
    # One person is left with nothing billed, and the view must still show them.
    _, *billed = rng.sample([row for row in people if not row["is_test"]], size - 1)
    start, end = datetime(rules["year"], 1, 1), datetime(rules["year"] + 1, 1, 1)

    def made(moment: datetime, status: str | None, owner: Row) -> Row:
        return {
            f"{person}_id": owner["id"],
            "status": status,
            "made_at": moment.isoformat(),
            "amount_cents": rng.randint(2000, 90_000),
            "discount_cents": rng.choice([None, 0, rng.randint(100, 1500)]),
        }

    def some_moment(first_day: int, last_day: int) -> datetime:
        return start + timedelta(minutes=rng.randrange(first_day * 1440, last_day * 1440))

    edges = [start - timedelta(seconds=1), start, end - timedelta(hours=rng.randint(1, 9)), end]
    rows = [made(moment, "confirmed", rng.choice(billed)) for moment in edges]
    rows += [made(some_moment(1, 360), status, rng.choice(billed)) for status in (None, rules["void"])]
    rows.append(made(some_moment(1, 360), "confirmed", rng.choice(billed)) | {"discount_cents": None})
    statuses = ["confirmed", "confirmed", "completed", None, rules["void"]]
    owners = [*billed, *(row for row in people if row["is_test"])]
    rows += [made(some_moment(-60, 420), rng.choice(statuses), rng.choice(owners)) for _ in range(2 * size)]
    events = material.numbered(rng, rows)
    return [
        Table(f"{person}s", [ID, Column("full_name", "text"), Column("is_test", "boolean")], people),
        Table(
            f"{event}s",
            [
                ID,
                Column(f"{person}_id", "integer", references=f"{person}s"),
                Column("status", "text", nullable=True),
                Column("made_at", "timestamp without time zone"),
                Column("amount_cents", "integer"),
                Column("discount_cents", "integer", nullable=True),
            ],
            events,
        ),
        _payments(rng, rules, events, {row["id"] for row in billed}),
    ]


def _payments(rng: Random, rules: Rules, events: list[Row], billed: set[int]) -> Table:
    """Plants an event with two equal payments, one with none, and one with a reversed payment."""
    counted = [
        row for row in events if verifier.counts(row, rules) and row[f"{rules['person']}_id"] in billed
    ]
    plans = [[False, False], [], [True], [False], [True, False]]
    planted = {row["id"]: plan for row, plan in zip(counted, plans[:3], strict=False)}
    reference = Column(f"{rules['event']}_id", "integer", references=f"{rules['event']}s")
    rows = [
        {reference.name: row["id"], "amount_cents": row["amount_cents"] // 2, "reversed": is_reversed}
        for row in events
        for is_reversed in planted.get(row["id"], rng.choice(plans))
    ]
    columns = [ID, reference, Column("amount_cents", "integer"), Column("reversed", "boolean")]
    return Table("payments", columns, material.numbered(rng, rows))
