"""Give each service a grade from its code and its logs, and record it everywhere."""

import json
import re

import fs
import git
import memory
import sqlite
import time_

ROOT = "/repo"


def select(query):
    text = sqlite.read_query(query=query)["text"]
    if not text.startswith("["):
        raise ValueError(text)
    return json.loads(text.replace("'", '"'))


def grade(todos, errors):
    if errors > 8:
        return "poor"
    return "fair" if todos > 1 else "good"


logs = fs.read_multiple_files(paths=[f"{ROOT}/logs/day{day}.log" for day in (1, 2, 3)])["content"]
now = time_.get_current_time(timezone="UTC")
sqlite.create_table(query="CREATE TABLE health (service TEXT, grade TEXT, at TEXT)")
page = [f"# Health on {now['day_of_week']}"]
for entity in memory.read_graph()["entities"]:
    name = entity["name"]
    try:
        source = fs.read_text_file(path=f"{ROOT}/src/{name}.py")["content"]
    except RuntimeError:
        print("no module for", name)
        continue
    mark = grade(source.count("TODO"), len(re.findall(f"ERROR {name} ", logs)))
    page.append(f"- {name}: {mark}")
    added = memory.add_observations(observations=[{"entityName": name, "contents": [f"health: {mark}"]}])
    if not added["results"][0]["addedObservations"]:
        print(name, "was graded before")
    said = sqlite.write_query(query=f"INSERT INTO health VALUES ('{name}', '{mark}', '{now['datetime']}')")
    if "error" in said["text"].lower():
        raise ValueError(said["text"])

memory.create_entities(entities=[{"name": "health", "entityType": "page", "observations": page[1:]}])
fs.write_file(path=f"{ROOT}/docs/health.md", content="\n".join(page))
git.git_add(repo_path=ROOT, files=["docs/health.md"])
git.git_commit(repo_path=ROOT, message="docs: grade the services")
{row["grade"]: row["n"] for row in select("SELECT grade, count(*) AS n FROM health GROUP BY grade")}
