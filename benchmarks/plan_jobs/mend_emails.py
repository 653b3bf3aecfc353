"""Mend the addresses that lack an @."""

import json

import sqlite


def select(query):
    text = sqlite.read_query(query=query)["text"]
    if not text.startswith("["):
        raise ValueError(text)
    return json.loads(text.replace("'", '"'))


mended = []
for row in select("SELECT * FROM customers"):
    if "@" not in row["email"]:
        email = row["email"].replace(".", "@", 1)
        said = sqlite.write_query(query=f"UPDATE customers SET email = '{email}' WHERE id = {row['id']}")
        if "error" in said["text"].lower():
            print("could not mend", row["id"])
        else:
            mended.append(row["id"])
mended
