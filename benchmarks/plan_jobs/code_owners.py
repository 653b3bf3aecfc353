"""Write a CODEOWNERS file from the graph's observations, on a new branch."""

import fs
import git
import memory

ROOT = "/repo"

rules = []
for entity in memory.read_graph()["entities"]:
    owners = [note.split(": ")[1] for note in entity["observations"] if note.startswith("owner:")]
    if owners:
        rules.append(f"src/{entity['name']}.py @{owners[0]}")
if "owners" not in git.git_branch(repo_path=ROOT, branch_type="local")["text"].split():
    git.git_create_branch(repo_path=ROOT, branch_name="owners", base_branch="main")
git.git_checkout(repo_path=ROOT, branch_name="owners")
fs.write_file(path=f"{ROOT}/CODEOWNERS", content="\n".join(sorted(rules)) + "\n")
git.git_add(repo_path=ROOT, files=["CODEOWNERS"])
git.git_commit(repo_path=ROOT, message="docs: name the owners")
len(rules)
