"""Write one CSV file of customers for each time zone."""

import json

import fs
import sqlite

ROOT = "/repo"


def select(query):
    text = sqlite.read_query(query=query)["text"]
    if not text.startswith("["):
        raise ValueError(text)
    return json.loads(text.replace("'", '"'))


by_zone = {}
for row in select("SELECT * FROM customers ORDER BY id"):
    by_zone.setdefault(row["zone"], []).append(f"{row['id']},{row['name']},{row['email']}")
fs.create_directory(path=f"{ROOT}/export")
for zone, lines in by_zone.items():
    name = zone.split("/")[1].lower()
    fs.write_file(path=f"{ROOT}/export/{name}.csv", content="\n".join(lines) + "\n")
len(by_zone)
