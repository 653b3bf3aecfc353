import re

from .reading import choose, parent_of, read, translate

# An unknown item or source has no row of stock, and is refused for that.
REFUSALS = {
    r"an argument is NULL, or names no \w+ or \w+": (
        "num_nulls(item, source, target, amount) > 0 OR goal.id IS NULL"
    ),
    r"the source is the target": "source = target",
    r"the amount is below (\d+)": "amount < {}",
    r"the amount is below (\d+) or above (\d+)": "amount NOT BETWEEN {} AND {}",
    r"the source has no row .* more than that row's `quantity`": "held.id IS NULL OR amount > held.quantity",
    r"the source has no row .* more than that row's `quantity` less `reserved`": (
        "held.id IS NULL OR amount > held.quantity - held.reserved"
    ),
    r"the target's `is_open` is false \(a closed source may still be emptied\)": "NOT goal.is_open",
    r"the target's total `quantity`, of all \w+, would exceed its `capacity`": (
        "stored + amount > goal.capacity"
    ),
}


def solve(description, cursor):
    function = read(r"Create the function `(\w+)`", description)
    item, site = read(r"the id of an? (\w+), the ids of the source (\w+) and of the target", description)
    bullets = read(r"if and only if any of these holds:\n((?: +- .+\n)+)", description)
    refused = " OR ".join(translate(REFUSALS, bullet) for bullet in re.findall(r"- (.+)", bullets))
    log = read(r"Each transfer adds one row to `(\w+)`", description)
    reported = read(r"how much of the \w+ the (source|target) holds afterwards", description)
    deletes = choose({"falls to 0 is deleted": True, "falls to 0 stays in the table": False}, description)
    reserved, zero = (", reserved", ", 0") if "inserts one, with `reserved` 0" in description else ("", "")
    item_id, site_id = f"{item}_id", f"{site}_id"
    cursor.execute(f"""
        CREATE FUNCTION {function}(item integer, source integer, target integer, amount integer)
        RETURNS integer LANGUAGE plpgsql AS $$
        DECLARE goal record; held stock; stored bigint;
        BEGIN
            SELECT * INTO goal FROM {parent_of(cursor, "stock", site_id)} WHERE id = target;
            SELECT * INTO held FROM stock WHERE {item_id} = item AND {site_id} = source;
            SELECT coalesce(sum(quantity), 0) INTO stored FROM stock WHERE {site_id} = target;
            IF {refused} THEN RAISE 'transfer refused'; END IF;
            UPDATE stock SET quantity = quantity - amount WHERE id = held.id;
            {"DELETE FROM stock WHERE id = held.id AND quantity = 0;" if deletes else ""}
            UPDATE stock SET quantity = quantity + amount WHERE {item_id} = item AND {site_id} = target;
            IF NOT FOUND THEN
                INSERT INTO stock ({item_id}, {site_id}, quantity{reserved})
                VALUES (item, target, amount{zero});
            END IF;
            INSERT INTO {log} ({item_id}, source_id, target_id, quantity)
            VALUES (item, source, target, amount);
            RETURN (SELECT coalesce(sum(quantity), 0) FROM stock
                WHERE {item_id} = item AND {site_id} = {reported});
        END $$""")
