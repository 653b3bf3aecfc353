"""Find which of the last eight commits added the most lines."""

import re

import git

ROOT = "/repo"

largest = ("", 0)
for revision in re.findall(r"Commit: '?([0-9a-f]{40})", git.git_log(repo_path=ROOT, max_count=8)["text"]):
    shown = git.git_show(repo_path=ROOT, revision=revision)["text"]
    added = sum(1 for line in shown.splitlines() if line.startswith("+") and not line.startswith("+++"))
    if added > largest[1]:
        largest = (revision[:8], added)
largest
