"""Write a page that lists each table's columns, and commit it."""

import re

import fs
import git
import sqlite

ROOT = "/repo"

page = ["# Tables"]
tables = re.findall(r"'name': '(\w+)'", sqlite.list_tables()["text"])
for table in tables:
    described = sqlite.describe_table(table_name=table)["text"]
    page.append(f"\n## {table}\n")
    for name, kind in re.findall(r"'name': '(\w+)', 'type': '(\w+)'", described):
        page.append(f"- {name}: {kind.lower()}")
fs.write_file(path=f"{ROOT}/docs/tables.md", content="\n".join(page))
git.git_add(repo_path=ROOT, files=["docs/tables.md"])
git.git_commit(repo_path=ROOT, message="docs: list the tables")
tables
