from .reading import foreign_keys, read

DIRECTIONS = {"earliest": "ASC", "latest": "DESC", "lowest": "ASC", "highest": "DESC"}


def solve(description, cursor):
    people = read(r"Rows of `(\w+)` are duplicates when their `email` is the same", description)
    by_day, by_id = read(
        r"by `joined_on`, (\w+) first, and on the same day by `id`, (\w+) first", description
    )
    log = read(r"Create `(\w+)` with one row for each deleted", description)

    address = "lower(trim(email))"
    if "any `+label` before the `@`" in description:
        address = f"regexp_replace({address}, '[+][^@]*@', '@')"
    ranking = f"joined_on {DIRECTIONS[by_day]}, id {DIRECTIONS[by_id]}"
    cursor.execute(f"""
        CREATE TABLE {log} (id integer PRIMARY KEY, kept_id integer NOT NULL REFERENCES {people});
        INSERT INTO {log} SELECT * FROM (
            SELECT id, first_value(id) OVER (PARTITION BY {address} ORDER BY {ranking}) AS kept_id
            FROM {people} WHERE trim(email) <> '') ranked
        WHERE id <> kept_id""")

    if "`phone` is NULL, give it that of the best-ranked duplicate which has one" in description:
        cursor.execute(f"""
            UPDATE {people} kept SET phone = (
                SELECT phone FROM {people} JOIN {log} USING (id)
                WHERE kept_id = kept.id AND phone IS NOT NULL ORDER BY {ranking} LIMIT 1)
            WHERE phone IS NULL""")

    for table, column, target in foreign_keys(cursor):
        if target == people and table not in (people, log):
            cursor.execute(
                f"UPDATE {table} t SET {column} = kept_id FROM {log} gone WHERE gone.id = t.{column}"
            )
    if "`referred_by` that names a deleted row must name the kept one, or be NULL" in description:
        cursor.execute(f"""
            UPDATE {people} t SET referred_by = nullif(kept_id, t.id)
            FROM {log} gone WHERE gone.id = t.referred_by""")
    cursor.execute(f"DELETE FROM {people} WHERE id IN (SELECT id FROM {log})")
