from .reading import link, parent_of, read


def solve(description, cursor):
    view = read(r"The view `(\w+)` has \d+ bugs?", description)
    person_id = read(
        r"whose `is_test` is false, even one with nothing to count.* `(\w+)` is their id", description
    )
    sales, year, ignored = read(
        r"A row of `(\w+)` counts if its `made_at` is at any time in the year (\d+), "
        r"unless its `status` is `(\w+)`\. One with no status counts",
        description,
    )
    count = read(r"`(\w+)` is how many of the", description)
    billed = read(r"`(\w+)` is the sum, over those, of `amount_cents` less `discount_cents`", description)
    paid, payments = read(
        r"`(\w+)` is the sum of `amount_cents` of the `(\w+)` .* that are `reversed`", description
    )
    meanings = {
        person_id: "person.id",
        count: "count(sale.id)",
        billed: "coalesce(sum(sale.amount_cents - coalesce(sale.discount_cents, 0)), 0)",
        paid: "coalesce(sum(payment.cents), 0)",
    }
    cursor.execute(f"SELECT * FROM {view} LIMIT 0")
    columns = ", ".join(f"{meanings[column.name]} AS {column.name}" for column in cursor.description)
    cursor.execute(f"""
        DROP VIEW {view};
        CREATE VIEW {view} AS SELECT {columns}
        FROM {parent_of(cursor, sales, person_id)} person
        LEFT JOIN {sales} sale ON sale.{person_id} = person.id
            AND extract(year FROM made_at) = {year} AND status IS DISTINCT FROM '{ignored}'
        LEFT JOIN LATERAL (
            SELECT sum(amount_cents) AS cents FROM {payments}
            WHERE {link(cursor, payments, sales)} = sale.id AND NOT reversed) payment ON true
        WHERE NOT person.is_test GROUP BY person.id""")
