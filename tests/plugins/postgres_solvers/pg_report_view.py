from .reading import choose, link, parent_of, read, read_optional, sql_list


def solve(description, cursor):
    sales, statuses, least = read(
        r"A row of `(\w+)` counts if its `status` is (.+), its `amount_cents` is at least (\d+)", description
    )
    day, in_utc, first, last = read(
        r"its `(\w+)` (\(as a day in UTC.*\) )?is from (\S+) to (\S+), both days included", description
    )
    person, place = read(r"It belongs to its (\w+)'s (\w+)\.", description)
    view = read(r"Create the view `(\w+)`", description)
    name = read(rf"`(\w+)`: the {place}'s name", description)
    count = read(r"`(\w+)`: how many of its \w+ count", description)
    different = read(r"`(\w+)`: how many different", description)
    total = read(r"`(\w+)`: the sum of their net values, as a number of dollars", description)
    join = choose(
        {"nothing counts still has a row": "LEFT JOIN", "nothing counts has no row": "JOIN"}, description
    )
    people = parent_of(cursor, sales, f"{person}_id")
    places = parent_of(cursor, people, f"{place}_id")

    day = f"(s.{day} AT TIME ZONE 'UTC')::date" if in_utc else f"s.{day}"
    net = "s.amount_cents::bigint - coalesce(s.discount_cents, 0)"
    if refunds := read_optional("less all", r"less all of its `(\w+)`", description):
        sale_id = link(cursor, refunds, sales)
        net += f" - (SELECT coalesce(sum(amount_cents), 0) FROM {refunds} WHERE {sale_id} = s.id)"
    dollars = "coalesce(sum(net), 0) / 100.0"
    columns = [
        f"place.name AS {name}",
        f"count(net) AS {count}",
        f"count(DISTINCT person) AS {different}",
        f"round({dollars}, 2) AS {total}",
    ]
    if average := read_optional(
        "divided by", r"`(\w+)`: .* rounded to two decimals with halves going up", description
    ):
        # round() would take a negative half down.
        columns.append(f"round(floor(sum(net) / nullif(count(net), 0) + 0.5) / 100, 2) AS {average}")
    if rank := read_optional("rank", rf"`(\w+)`: the row's rank by `{total}`, highest first", description):
        function = choose({"1, 2, 2, 4": "rank", "1, 2, 2, 3": "dense_rank"}, description)
        columns.append(f"{function}() OVER (ORDER BY {dollars} DESC) AS {rank}")
    cursor.execute(f"""
        CREATE VIEW {view} AS SELECT {", ".join(columns)}
        FROM {places} place {join} (
            SELECT p.{place}_id AS place_id, p.id AS person, {net} AS net
            FROM {sales} s JOIN {people} p ON p.id = s.{person}_id
            WHERE s.status IN ({sql_list(statuses)}) AND s.amount_cents >= {least}
                AND {day} BETWEEN '{first}' AND '{last}'
        ) counted ON place_id = place.id
        GROUP BY place.id, place.name""")
