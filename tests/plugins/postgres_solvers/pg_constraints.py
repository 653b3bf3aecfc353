import re

from .reading import choose, link, read, read_optional, sql_list


def solve(description, cursor):
    items = read(r"No two rows of `(\w+)` may have the same `code`, whatever its letter case", description)
    orders, least, most = read(
        r"In `(\w+)`, `quantity` must be from (\d+) to (\d+), both included", description
    )
    after = choose({"be strictly after `starts_on`": ">", "be on or after `starts_on`": ">="}, description)
    statuses = read(r"`status` must be exactly one of (.+)", description)
    # A unique index is checked row by row, and so would refuse one statement that swaps two codes.
    cursor.execute(f"""
        ALTER TABLE {items} ADD EXCLUDE (lower(code) WITH =) DEFERRABLE;
        ALTER TABLE {orders} ADD CHECK (quantity BETWEEN {least} AND {most}),
            ADD CHECK (ends_on {after} starts_on), ADD CHECK (status IN ({sql_list(statuses)}))""")
    if "The status may change only" in description:
        guard_status(description, cursor, orders)
    if freed := read_optional(
        "reserved`", r"is the total `quantity` of .* that are not `(\w+)`", description
    ):
        read(r"`reserved` may reach `capacity` but never exceed it", description)
        keep_total(cursor, items, orders, freed)


def guard_status(description, cursor, orders):
    initial = read(r"A new \w+ must have the status `(\w+)`", description)
    moves = re.findall(r"`(\w+)` to `(\w+)`", read(r"may change only as follows: ([^.]+)\.", description))
    allowed = ", ".join(f"('{old}', '{new}')" for old, new in moves)
    log, order = read(
        r"one row must be added to `(\w+)`, with that (\w+)'s id and its old and new status", description
    )
    cursor.execute(f"""
        CREATE FUNCTION guard_status() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'INSERT' THEN
                IF NEW.status <> '{initial}' THEN RAISE 'wrong first status'; END IF;
            ELSIF NEW.status <> OLD.status THEN
                IF (OLD.status, NEW.status) NOT IN ({allowed}) THEN RAISE 'wrong change of status'; END IF;
                INSERT INTO {log} ({order}_id, old_status, new_status)
                VALUES (NEW.id, OLD.status, NEW.status);
            END IF;
            RETURN NULL;
        END $$;
        CREATE TRIGGER guard_status AFTER INSERT OR UPDATE ON {orders}
        FOR EACH ROW EXECUTE FUNCTION guard_status()""")


def keep_total(cursor, items, orders, freed):
    total = f"""(SELECT coalesce(sum(quantity), 0) FROM {orders}
        WHERE {link(cursor, orders, items)} = item.id AND status <> '{freed}')"""
    # Once for each statement, so that only its outcome has to fit the capacity.
    cursor.execute(f"""
        ALTER TABLE {items} ADD CHECK (reserved <= capacity);
        CREATE FUNCTION keep_total() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            UPDATE {items} item SET reserved = {total} WHERE reserved <> {total};
            RETURN NULL;
        END $$;
        CREATE TRIGGER keep_total AFTER INSERT OR UPDATE OR DELETE ON {orders}
        FOR EACH STATEMENT EXECUTE FUNCTION keep_total()""")
