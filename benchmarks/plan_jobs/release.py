"""Stage each changed file, name a branch from the version, and stop if an insert reports an error."""

import json

import fs
import git
import sqlite

ROOT = "/repo"

version = json.loads(fs.read_text_file(path=f"{ROOT}/package.json")["content"])["version"]
branch = f"release/{version}"
git.git_create_branch(repo_path=ROOT, branch_name=branch)
git.git_checkout(repo_path=ROOT, branch_name=branch)

status = git.git_status(repo_path=ROOT)["text"]
changed = [line.split(":")[1].strip() for line in status.splitlines() if "modified:" in line]
for path in changed:
    git.git_add(repo_path=ROOT, files=[path])
    quoted = path.replace("'", "''")
    said = sqlite.write_query(query=f"INSERT INTO staged VALUES ('{quoted}', '{branch}')")["text"]
    if "error" in said.lower():
        raise ValueError(f"{path}: {said}")
{"branch": branch, "staged": len(changed)}
