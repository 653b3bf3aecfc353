import re

from .reading import read, rows

QUERY = r"^SELECT \* FROM \w+ WHERE (\S+) = \S+(?: AND (\w+) >= \d+)?(?: ORDER BY (.+) LIMIT \d+)?$"


def solve(description, cursor):
    table, most = read(r"`(\w+)` must end with at most (\d+), apart from its primary key's", description)
    # Queries that compare the same thing share an index, whose later keys serve the order or range.
    orders, ranges = {}, {}
    for query in re.findall(r"- `(SELECT .+)`", description):
        first, ranged, order = read(QUERY, query)
        orders[first] = orders.get(first) or order
        ranges[first] = ranges.get(first) or ranged
    if not 0 < len(orders) <= int(most):
        raise ValueError(f"The queries need {len(orders)} indexes, and {most} are allowed")

    existing = (
        "SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = %s::regclass AND NOT indisprimary"
    )
    for (index,) in rows(cursor, existing, table):
        cursor.execute(f"DROP INDEX {index}")
    for first, order in orders.items():
        keys = filter(None, [first, order or ranges[first]])
        cursor.execute(f"CREATE INDEX ON {table} ({', '.join(keys)})")
