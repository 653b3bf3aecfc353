"""Commit each changed file apart, with the size of its change in the message."""

import re

import git

ROOT = "/repo"

diff = git.git_diff_unstaged(repo_path=ROOT, context_lines=3)["text"]
commits = 0
for part in diff.split("diff --git ")[1:]:
    header = re.match(r"a/(\S+)", part)
    if header is None:
        raise ValueError("a diff has no header")
    changed = len(re.findall(r"\n\+ ", part))
    git.git_add(repo_path=ROOT, files=[header.group(1)])
    git.git_commit(repo_path=ROOT, message=f"fix: change {changed} lines of {header.group(1)}")
    commits += 1
commits
