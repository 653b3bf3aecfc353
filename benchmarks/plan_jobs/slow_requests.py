"""Load the logs' slow requests into a new table."""

import re

import fs
import sqlite

ROOT = "/repo"

sqlite.create_table(query="CREATE TABLE slow (at TEXT, service TEXT, ms INTEGER)")
total = 0
for day in range(1, 4):
    log = fs.read_text_file(path=f"{ROOT}/logs/day{day}.log")["content"]
    requests = re.findall(r"(\S+) \w+ (\w+) (\d+)ms", log)
    values = [f"('{at}', '{service}', {ms})" for at, service, ms in requests if int(ms) > 800]
    reply = sqlite.write_query(query="INSERT INTO slow VALUES " + ", ".join(values))
    if "error" in reply["text"].lower():
        raise ValueError(reply["text"])
    total += len(values)
total
