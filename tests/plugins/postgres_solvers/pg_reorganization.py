from .reading import read, read_optional


def solve(description, cursor):
    staff, last_day = read(
        r"A leaver is a row of `(\w+)` whose `leaves_on` is on or before ([\d-]+)\.", description
    )
    leavers = read(r"Create `(\w+)` with one row for each leaver", description)
    clients = read(
        r"Each row of `(\w+)` whose `contact_id` is a leaver gets that leaver's successor", description
    )
    cursor.execute(f"""
        CREATE TABLE {leavers} (
            id integer PRIMARY KEY, full_name text NOT NULL, successor_id integer NOT NULL REFERENCES {staff},
            direct_reports integer NOT NULL);
        INSERT INTO {leavers}
        WITH RECURSIVE leaving AS (SELECT * FROM {staff} WHERE leaves_on <= '{last_day}'),
        climb AS (
            SELECT id, full_name, manager_id AS above FROM leaving
            UNION ALL
            SELECT climb.id, climb.full_name, leaving.manager_id
            FROM climb JOIN leaving ON leaving.id = above)
        SELECT *, (SELECT count(*) FROM {staff} WHERE manager_id = climb.id)
        FROM climb WHERE above NOT IN (SELECT id FROM leaving)""")

    # The raise comes first, while it can still be seen who is about to move.
    if percent := read_optional("`salary_cents`", r"raised once, by (\d+)%, rounded down", description):
        cursor.execute(f"""
            UPDATE {staff} SET salary_cents = salary_cents::bigint * (100 + {percent}) / 100
            WHERE id IN (
                SELECT successor_id FROM {leavers} gone JOIN {staff} report ON report.manager_id = gone.id
                WHERE report.id NOT IN (SELECT id FROM {leavers}))""")
    cursor.execute(f"""
        UPDATE {staff} SET manager_id = successor_id FROM {leavers} gone WHERE gone.id = manager_id;
        UPDATE {clients} SET contact_id = successor_id FROM {leavers} gone WHERE gone.id = contact_id;
        DELETE FROM {staff} WHERE id IN (SELECT id FROM {leavers})""")

    pattern = r"Create `(\w+)` with one row for each person who stays.* (\d+) for someone with no manager"
    if summary := read_optional("`headcount`", pattern, description):
        sizes, top = summary
        cursor.execute(f"""
            CREATE TABLE {sizes} (id integer PRIMARY KEY, depth integer NOT NULL, headcount integer NOT NULL);
            INSERT INTO {sizes}
            WITH RECURSIVE chain AS (
                SELECT id, ARRAY[]::integer[] AS above FROM {staff} WHERE manager_id IS NULL
                UNION ALL
                SELECT s.id, above || chain.id FROM {staff} s JOIN chain ON s.manager_id = chain.id)
            SELECT id, {top} + cardinality(above),
                (SELECT count(*) FROM chain under WHERE chain.id = ANY(under.above))
            FROM chain""")
