from datetime import date, timedelta
from random import Random

from g6_synth_postgres.generators import material
from g6_synth_postgres.generators.base import PostgresGenerator, Wording
from g6_synth_postgres.generators.reorganization import verifier
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table
from synth.content import Content

_HANDOVER = """
    CREATE TABLE {archive} (
        id integer PRIMARY KEY, full_name text NOT NULL,
        successor_id integer NOT NULL REFERENCES {staff}, direct_reports integer NOT NULL
    );
    WITH RECURSIVE leavers AS (SELECT * FROM {staff} WHERE leaves_on <= '{cutoff}'),
    above AS (
        SELECT id, manager_id FROM leavers
        UNION ALL SELECT a.id, l.manager_id FROM above a JOIN leavers l ON l.id = a.manager_id
    )
    INSERT INTO {archive}
    SELECT id, full_name, a.manager_id, (SELECT count(*) FROM {staff} s WHERE s.manager_id = l.id)
    FROM leavers l JOIN above a USING (id) WHERE a.manager_id NOT IN (SELECT id FROM leavers);
"""
_RAISES = """
    UPDATE {staff} SET salary_cents = floor(salary_cents * (100 + {percent}) / 100.0) WHERE id IN (
        SELECT successor_id FROM {archive} a JOIN {staff} s ON s.manager_id = a.id
        WHERE s.id NOT IN (SELECT id FROM {archive})
    );
"""
_REMOVAL = """
    UPDATE {staff} s SET manager_id = a.successor_id FROM {archive} a WHERE a.id = s.manager_id;
    UPDATE {person}s p SET contact_id = a.successor_id FROM {archive} a WHERE a.id = p.contact_id;
    DELETE FROM {staff} WHERE id IN (SELECT id FROM {archive});
"""
_CHART = """
    CREATE TABLE {chart} (id integer PRIMARY KEY, depth integer NOT NULL, headcount integer NOT NULL);
    WITH RECURSIVE pairs AS (
        SELECT id, manager_id FROM {staff} WHERE manager_id IS NOT NULL
        UNION ALL SELECT p.id, s.manager_id FROM pairs p JOIN {staff} s ON s.id = p.manager_id
        WHERE s.manager_id IS NOT NULL
    )
    INSERT INTO {chart} SELECT id, {top} + (SELECT count(*) FROM pairs p WHERE p.id = s.id),
        (SELECT count(*) FROM pairs p WHERE p.manager_id = s.id) FROM {staff} s;
"""


class Reorganization(PostgresGenerator):
    """Remove leavers from a hierarchy, and hand over their reports and accounts."""

    key = "pg_reorganization"
    category = "hierarchy"
    verifier = verifier

    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        rules: Rules = {
            **material.business(rng),
            "staff": rng.choice(["employees", "staff", "colleagues"]),
            "archive": rng.choice(["former_staff", "leavers_log", "departures"]),
            "cutoff": material.some_day(rng).isoformat(),
            "percent": self.scale(0, 1, 1) * rng.choice([3, 7, 9, 11]),
            "chart": rng.choice(["org_chart", "team_sizes"]) if self.difficulty == "hard" else None,
            "top": rng.randrange(2),
        }
        staff = _staff(rng, rules, material.names(llm, rng, self.scale(12, 30, 70) + rng.randrange(6)))
        contacts = [*staff, *rng.choices(staff, k=len(staff) // 2), {"id": None}]
        people = [
            {"full_name": " ".join(name), "contact_id": contact["id"]}
            for name, contact in zip(material.names(llm, rng, len(contacts)), contacts, strict=True)
        ]
        name = Column("full_name", "text")
        staff_columns = [
            ID,
            name,
            Column("manager_id", "integer", nullable=True, references=rules["staff"]),
            Column("salary_cents", "integer"),
            Column("leaves_on", "date", nullable=True),
        ]
        contact = Column("contact_id", "integer", nullable=True, references=rules["staff"])
        return [
            Table(rules["staff"], staff_columns, staff),
            Table(f"{rules['person']}s", [ID, name, contact], material.numbered(rng, people)),
        ], rules

    def wording(self, rules: Rules) -> Wording:
        staff, person = rules["staff"], rules["person"]
        steps = [
            f"A leaver is a row of `{staff}` whose `leaves_on` is on or before {rules['cutoff']}. Their "
            "successor is the nearest person above them, following `manager_id`, who is not a leaver.",
            f"Create `{rules['archive']}` with one row for each leaver, and exactly the columns `id` "
            "(integer, primary key: the leaver's id), `full_name` (text, not null), `successor_id` (integer, "
            f"not null, foreign key to `{staff}`) and `direct_reports` (integer, not null: how many people, "
            "leavers included, had them as manager before any change).",
            "Everyone who stays and whose manager is a leaver gets that leaver's successor as manager.",
            f"Each row of `{person}s` whose `contact_id` is a leaver gets that leaver's successor instead.",
            f"Everyone who gains at least one direct report in this way has their `salary_cents` raised "
            f"once, by {rules['percent']}%, rounded down to a whole cent."
            if rules["percent"]
            else "",
            f"Delete the leavers from `{staff}`.",
            f"Create `{rules['chart']}` with one row for each person who stays, and exactly the columns `id` "
            f"(integer, primary key: their id), `depth` (integer, not null: {rules['top']} for someone with "
            "no manager, and otherwise one more than their manager's) and `headcount` (integer, not null: "
            "how many people are under them at any depth, not counting themselves). Both describe the "
            "hierarchy after the changes."
            if rules["chart"]
            else "",
        ]
        openings = [
            f"Several people are leaving our {rules['business']}, and some of them manage others.",
            f"The {rules['business']} is reorganizing. Nobody may be left without a manager, and no {person} "
            "with a contact who has gone.",
        ]
        return Wording(["Hand over from the leavers", f"Reorganize `{staff}`"], openings, steps)

    def solve(self, rules: Rules) -> str:
        parts = [_HANDOVER, _RAISES if rules["percent"] else "", _REMOVAL, _CHART if rules["chart"] else ""]
        return "".join(parts).format(**rules)

    def near_misses(self, rules: Rules) -> dict[str, str]:
        staff, archive = rules["staff"], rules["archive"]
        edits = {
            "the last day left out": ("leaves_on <=", "leaves_on <"),
            "later leavers taken too": (f"leaves_on <= '{rules['cutoff']}'", "leaves_on IS NOT NULL"),
            "leavers not counted as reports": (
                "s.manager_id = l.id",
                "s.manager_id = l.id AND s.id NOT IN (SELECT id FROM leavers)",
            ),
            "everything handed to the top": (
                "full_name, a.manager_id",
                f"full_name, (SELECT min(id) FROM {staff} WHERE manager_id IS NULL)",
            ),
            "reports left without a manager": ("a.id = s.manager_id", "false"),
            "contacts lost": ("a.id = p.contact_id", "false"),
        }
        if rules["percent"]:
            edits["rounded to the nearest cent"] = ("floor(", "round(")
            edits["a raise for every successor"] = (
                f"JOIN {staff} s ON s.manager_id = a.id\n"
                f"        WHERE s.id NOT IN (SELECT id FROM {archive})",
                "",
            )
        if rules["chart"]:
            edits["depths off by one"] = (f"id, {rules['top']} + (", f"id, {1 - rules['top']} + (")
            edits["direct reports as headcount"] = (
                "pairs p WHERE p.manager_id",
                f"{staff} p WHERE p.manager_id",
            )
        return self.edited(rules, edits)

    def valid_variants(self, rules: Rules) -> dict[str, str]:
        edits = {
            "an identity key": ("id integer PRIMARY", "id integer GENERATED BY DEFAULT AS IDENTITY PRIMARY")
        }
        return self.edited(rules, edits)


def _staff(rng: Random, rules: Rules, names: list[tuple[str, str]]) -> list[Row]:
    def day(offset: int) -> str:
        return (date.fromisoformat(rules["cutoff"]) + timedelta(days=offset)).isoformat()

    def salary() -> int:
        """A salary whose raise must be rounded up, so that truncating it gives a wrong cent."""
        cents = rng.randrange(3_000_000, 9_000_000)
        return cents if not rules["percent"] or cents * rules["percent"] % 100 >= 50 else salary()

    rows = material.numbered(
        rng, [{"full_name": " ".join(name), "salary_cents": salary(), "leaves_on": None} for name in names]
    )
    order = rng.sample(rows, len(rows))
    head, heir, first, second, report, other_report, later, bystander, alone, *others = order
    first["leaves_on"], second["leaves_on"] = day(0), day(-rng.randint(1, 60))
    later["leaves_on"], alone["leaves_on"] = day(1), day(-rng.randint(1, 60))
    # Two leavers in a row, one who manages nobody, and one who stays a day longer.
    head["manager_id"] = None
    for row, manager in [
        (heir, head),
        (first, heir),
        (second, first),
        (report, second),
        (other_report, first),
    ]:
        row["manager_id"] = manager["id"]
    later["manager_id"], bystander["manager_id"], alone["manager_id"] = (
        head["id"],
        head["id"],
        bystander["id"],
    )
    managers = [heir, report, other_report, later]
    for row in others:
        row["manager_id"] = rng.choice(managers)["id"]
        row["leaves_on"] = day(rng.randint(-90, 90)) if rng.random() < 0.3 else None
        managers.append(row)
    return rows
