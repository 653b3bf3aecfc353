"""Import the orders of known customers from a CSV file."""

import csv
import json

import fs
import sqlite

ROOT = "/repo"


def select(query):
    text = sqlite.read_query(query=query)["text"]
    if not text.startswith("["):
        raise ValueError(text)
    return json.loads(text.replace("'", '"'))


known = {row["id"] for row in select("SELECT id FROM customers")}
lines = fs.read_text_file(path=f"{ROOT}/data/orders.csv")["content"].splitlines()
values, skipped = [], []
for order in csv.DictReader(lines):
    if int(order["customer"]) in known:
        values.append(f"({order['id']}, {order['customer']}, '{order['item']}', {order['cents']})")
    else:
        skipped.append(int(order["id"]))
for start in range(0, len(values), 50):
    sqlite.write_query(query=f"INSERT INTO orders VALUES {', '.join(values[start : start + 50])}")
{"imported": select("SELECT count(*) AS n FROM orders")[0]["n"], "skipped": skipped}
