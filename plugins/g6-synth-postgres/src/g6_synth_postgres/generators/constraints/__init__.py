from datetime import timedelta
from random import Random

from g6_synth_postgres.generators import material
from g6_synth_postgres.generators.base import PostgresGenerator, Wording
from g6_synth_postgres.generators.constraints import verifier
from g6_synth_postgres.scripts.tables import ID, Column, Row, Rules, Table
from synth.content import Content

# The names of four statuses: new, under way, done and called off.
_LIFE_CYCLES = (
    ("pending", "confirmed", "completed", "cancelled"),
    ("draft", "approved", "closed", "rejected"),
    ("requested", "scheduled", "fulfilled", "withdrawn"),
)

_CHECKS = """
    CREATE UNIQUE INDEX {item}_code_once ON {item}s (lower(code));
    ALTER TABLE {event}s ADD CHECK (quantity >= {least} AND quantity <= {most});
    ALTER TABLE {event}s ADD CHECK (ends_on {later} starts_on);
    ALTER TABLE {event}s ADD CHECK (status IN {known});
"""
_STATUS_TRIGGER = """
    CREATE FUNCTION guard_status() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'INSERT' AND NEW.status <> '{statuses[0]}' THEN
            RAISE 'a new row must be {statuses[0]}';
        ELSIF TG_OP = 'UPDATE' AND NEW.status <> OLD.status THEN
            IF (OLD.status, NEW.status) NOT IN ({allowed}) THEN
                RAISE 'the status may not go from % to %', OLD.status, NEW.status;
            END IF;
            INSERT INTO {log} ({event}_id, old_status, new_status) VALUES (NEW.id, OLD.status, NEW.status);
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER guard_status BEFORE INSERT OR UPDATE ON {event}s
    FOR EACH ROW EXECUTE FUNCTION guard_status();
"""
_COUNTER_TRIGGER = """
    ALTER TABLE {item}s ADD CHECK (reserved <= capacity);
    CREATE FUNCTION count_reserved() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        UPDATE {item}s i SET reserved = (
            SELECT coalesce(sum(quantity), 0) FROM {event}s WHERE {item}_id = i.id AND status <> '{void}'
        ) WHERE id IN (OLD.{item}_id, NEW.{item}_id);
        RETURN NULL;
    END $$;
    CREATE TRIGGER count_reserved AFTER INSERT OR UPDATE OR DELETE ON {event}s
    FOR EACH ROW EXECUTE FUNCTION count_reserved();
"""


class Constraints(PostgresGenerator):
    """Make the database enforce business rules, with constraints and triggers."""

    key = "pg_constraints"
    category = "integrity"
    verifier = verifier

    def build(self, llm: Content, rng: Random) -> tuple[list[Table], Rules]:
        rules = material.business(rng)
        item, event = rules["item"], rules["event"]
        new, under_way, done, void = statuses = rng.choice(_LIFE_CYCLES)
        optional = [(under_way, void), (under_way, new), (new, done), (void, new)]
        moves = [(new, under_way), (under_way, done), (new, void), *rng.sample(optional, rng.randint(1, 2))]
        rules |= {
            "least": rng.randint(1, 3),
            "most": rng.randint(8, 40),
            "same_day": rng.random() < 0.5,
            "statuses": statuses,
            "void": void,
            "moves": [] if self.difficulty == "easy" else moves,
            "log": rng.choice(["status_log", f"{event}_history", "audit_trail"]),
            "counter": self.difficulty == "hard",
        }
        prefix = item[:3].upper()
        codes = rng.sample(range(100, 1000), self.scale(4, 5, 7))
        items = material.numbered(rng, [{"code": f"{prefix}-{code}"} for code in codes])
        names = material.names(llm, rng, self.scale(8, 12, 18) + rng.randrange(4))
        rows = [_event(rng, rules, " ".join(name), rng.choice(items)) for name in names]
        for row, status in zip(rows, statuses, strict=False):
            row.update({f"{item}_id": items[0]["id"], "status": status})
        rows[len(statuses)]["status"] = new
        events = material.numbered(rng, rows)
        item_columns = [ID, Column("code", "text")]
        if rules["counter"]:
            item_columns += [Column("capacity", "integer"), Column("reserved", "integer")]
            items = verifier.with_reserved(items, events, rules)
            for row in items:
                spare = rules["least"] + 1 if row is items[1] else rules["most"] + rng.randint(5, 60)
                row["capacity"] = row["reserved"] + spare
        event_columns = [
            ID,
            Column(f"{item}_id", "integer", references=f"{item}s"),
            Column(rules["person"], "text"),
            Column("quantity", "integer"),
            Column("status", "text"),
            Column("starts_on", "date"),
            Column("ends_on", "date", nullable=True),
        ]
        tables = [Table(f"{item}s", item_columns, items), Table(f"{event}s", event_columns, events)]
        if rules["moves"]:
            log = [
                ID,
                Column(f"{event}_id", "integer"),
                Column("old_status", "text"),
                Column("new_status", "text"),
            ]
            tables.append(Table(rules["log"], log))
        return tables, rules

    def wording(self, rules: Rules) -> Wording:
        item, event = rules["item"], rules["event"]
        steps = [
            f"No two rows of `{item}s` may have the same `code`, whatever its letter case.",
            f"In `{event}s`, `quantity` must be from {rules['least']} to {rules['most']}, both included.",
            "`ends_on` may be NULL. Otherwise it must be "
            f"{'on or ' if rules['same_day'] else 'strictly '}after `starts_on`.",
            f"`status` must be exactly one of {', '.join(f'`{status}`' for status in rules['statuses'])}.",
        ]
        if rules["moves"]:
            moves = "; ".join(f"`{old}` to `{new}`" for old, new in sorted(rules["moves"]))
            steps += [
                f"A new {event} must have the status `{rules['statuses'][0]}`. The status may change only "
                f"as follows: {moves}. An update that keeps the status is allowed in any status, and so is "
                "a delete.",
                "Whenever an update changes the status of a row, one row must be added to "
                f"`{rules['log']}`, with that {event}'s id and its old and new status. Nothing else adds to "
                "that table.",
            ]
        if rules["counter"]:
            steps += [
                f"`{item}s.reserved` is the total `quantity` of that {item}'s {event}s that are not "
                f"`{rules['void']}`. It must stay so by itself through every insert, update and delete on "
                f"`{event}s`, moves between {item}s included. Nobody else writes to it, and a new {item} "
                "has 0.",
                "`reserved` may reach `capacity` but never exceed it, whichever of the two changes.",
            ]
        steps.append(
            "These rules hold for inserts and updates alike, of one row or many. A statement that breaks "
            "one must fail with an error, and not be skipped or corrected. Every other statement must "
            "succeed, with no effects but those named here. The existing rows already keep the rules."
        )
        openings = [
            f"Several programs write to the {rules['business']}'s database, and each checks different "
            "things. Have the database itself enforce these rules, by any constraints, indexes or triggers.",
            f"Bad {event}s keep reaching our {rules['business']}'s reports. Add constraints, indexes or "
            "triggers so that the database enforces these rules.",
        ]
        return Wording([f"Guard the {event}s", f"Enforce the rules for {event}s"], openings, steps)

    def solve(self, rules: Rules) -> str:
        parts = [
            _CHECKS,
            _STATUS_TRIGGER if rules["moves"] else "",
            _COUNTER_TRIGGER if rules["counter"] else "",
        ]
        return "".join(parts).format(
            **rules,
            later=">=" if rules["same_day"] else ">",
            known=rules["statuses"],
            allowed=", ".join(map(str, rules["moves"])),
        )

    def near_misses(self, rules: Rules) -> dict[str, str]:
        item, statuses = rules["item"], rules["statuses"]
        misreadings: dict[str, Rules] = {
            "one too few allowed": {"least": rules["least"] - 1},
            "one too many allowed": {"most": rules["most"] + 1},
        }
        edits = {
            "letter case counts": ("lower(code)", "code"),
            "the most refused": (f"<= {rules['most']})", f"< {rules['most']}) NOT VALID"),
            "an open end refused": ("CHECK (ends_on", "CHECK (ends_on IS NOT NULL AND ends_on"),
        }
        misreadings["the rule for the same day reversed"] = {"same_day": not rules["same_day"]}
        if rules["moves"]:
            misreadings["a change of status forbidden"] = {"moves": rules["moves"][:-1]}
            misreadings["a finished row reopened"] = {"moves": [*rules["moves"], (statuses[2], statuses[1])]}
            edits |= {
                "inserts unguarded": ("BEFORE INSERT OR UPDATE", "BEFORE UPDATE"),
                "skipped in silence": (f"RAISE 'a new row must be {statuses[0]}'", "RETURN NULL"),
                "an unchanged status refused": (" AND NEW.status <> OLD.status", ""),
                "the log reversed": ("NEW.id, OLD.status, NEW.status", "NEW.id, NEW.status, OLD.status"),
            }
        else:
            edits["any letter case of status"] = ("CHECK (status", "CHECK (lower(status)")
        if rules["counter"]:
            edits |= {
                "deletes not counted": (" OR DELETE", ""),
                "a move counted on one side": (
                    f"(OLD.{item}_id,",
                    f"(coalesce(NEW.{item}_id, OLD.{item}_id),",
                ),
                "called-off rows counted": (f" AND status <> '{rules['void']}'", ""),
                "full capacity refused": ("reserved <= capacity", "reserved < capacity"),
            }
        return self.edited(rules, edits) | {
            name: self.solve(rules | change) for name, change in misreadings.items()
        }

    def valid_variants(self, rules: Rules) -> dict[str, str]:
        item = rules["item"]
        edits = {
            "a deferred exclusion constraint": (
                f"CREATE UNIQUE INDEX {item}_code_once ON {item}s (lower(code))",
                f"ALTER TABLE {item}s ADD EXCLUDE (upper(code) WITH =) DEFERRABLE INITIALLY DEFERRED",
            )
        }
        if rules["moves"]:
            edits["a trigger that runs afterwards"] = ("BEFORE INSERT", "AFTER INSERT")
        return self.edited(rules, edits)


def _event(rng: Random, rules: Rules, name: str, item: Row) -> Row:
    start = material.some_day(rng)
    return {
        f"{rules['item']}_id": item["id"],
        rules["person"]: name,
        "quantity": rng.randint(rules["least"], rules["most"]),
        "status": rng.choice(rules["statuses"]),
        "starts_on": start.isoformat(),
        "ends_on": (start + timedelta(days=rng.randint(1, 21))).isoformat(),
    }
