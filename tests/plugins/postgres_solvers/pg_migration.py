from .reading import choose, read, read_optional, sql_list

SPLITS = {
    "`First Last`: split at the first space": (
        "split_part(full_name, ' ', 1), substr(full_name, strpos(full_name, ' ') + 1)"
    ),
    "`Last, First`: split at the comma and the space": (
        "split_part(full_name, ', ', 2), split_part(full_name, ', ', 1)"
    ),
}


def solve(description, cursor):
    legacy, skipped = read(
        r"every row of `(\w+)` except those whose `status` is exactly `(\w+)`", description
    )
    places = read(r"Create `(\w+)` with exactly the columns `id` [^`]* and `name`", description)
    place, case = read(
        r"A name is the legacy `(\w+)` without surrounding spaces, in (lower|upper) case", description
    )
    people = read(r"Create `(\w+)`, with one row for each migrated row", description)
    place_id = read(rf"`(\w+)` \(integer\): the row's \w+, with a foreign key to `{places}`", description)
    no_email = read(r"NULL if it is then empty or (.+), or was NULL", description)
    layout, other = read(r"which is written `([DMY/.]+)`( or `YYYY-MM-DD`)?\.", description)

    migrated = f"(SELECT * FROM {legacy} WHERE status IS DISTINCT FROM '{skipped}') AS old"
    joined = f"to_date(joined, '{layout}')"
    if other:
        joined = f"CASE WHEN joined LIKE '%-%' THEN to_date(joined, 'YYYY-MM-DD') ELSE {joined} END"
    cents = "translate(balance, '$,()', '')::numeric * 100"
    if "An amount in parentheses is negative" in description:
        cents += " * CASE WHEN balance LIKE '%(%' THEN -1 ELSE 1 END"
    cursor.execute(f"""
        CREATE TABLE {places} (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
        INSERT INTO {places} (name) SELECT DISTINCT {case}(trim({place})) FROM {migrated};
        CREATE TABLE {people} (
            id integer PRIMARY KEY, first_name text NOT NULL, last_name text NOT NULL, email text,
            joined_on date NOT NULL, balance_cents integer NOT NULL,
            {place_id} integer NOT NULL REFERENCES {places});
        INSERT INTO {people}
        SELECT old.id, {choose(SPLITS, description)},
            CASE WHEN lower(trim(email)) NOT IN ('', {sql_list(no_email)}) THEN lower(trim(email)) END,
            {joined}, {cents}, place.id
        FROM {migrated} JOIN {places} place ON place.name = {case}(trim(old.{place}))""")

    pattern = r"Create `(\w+)` with .*`(\w+)` \(integer, not null, foreign key.* `tags` at `(.)`"
    if tagging := read_optional("`tags`", pattern, description):
        tags, person_id, separator = tagging
        cursor.execute(f"""
            CREATE TABLE {tags} (
                id serial PRIMARY KEY, {person_id} integer NOT NULL REFERENCES {people}, tag text NOT NULL);
            INSERT INTO {tags} ({person_id}, tag)
            SELECT DISTINCT old.id, lower(trim(piece))
            FROM {migrated}, unnest(string_to_array(old.tags, '{separator}')) piece
            WHERE trim(piece) <> ''""")

    if choose({f"drop `{legacy}`": True, f"Keep `{legacy}` as it is": False}, description):
        cursor.execute(f"DROP TABLE {legacy}")
