"""Find the hour, in UTC, that falls in the most customers' working day."""

import json

import sqlite
import time_


def select(query):
    text = sqlite.read_query(query=query)["text"]
    if not text.startswith("["):
        raise ValueError(text)
    return json.loads(text.replace("'", '"'))


zones = select("SELECT zone, count(*) AS people FROM customers GROUP BY zone")
reached = {}
for hour in (3, 6, 9, 12, 15):
    reached[hour] = 0
    for row in zones:
        converted = time_.convert_time(
            source_timezone="UTC", time=f"{hour:02}:00", target_timezone=row["zone"]
        )
        if 9 <= int(converted["target"]["datetime"][11:13]) < 17:
            reached[hour] += row["people"]
max(reached, key=lambda hour: reached[hour])
