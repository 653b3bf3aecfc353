"""Group the commit messages by kind into a changelog."""

import re

import fs
import git

ROOT = "/repo"

log = git.git_log(repo_path=ROOT, max_count=100)["text"]
sections: dict[str, list[str]] = {}
for kind, subject in re.findall(r"Message: '?(\w+): (.+)", log):
    sections.setdefault(kind, []).append(f"- {subject.strip()}")
parts = [f"## {kind}\n" + "\n".join(entries) for kind, entries in sorted(sections.items())]
fs.write_file(path=f"{ROOT}/CHANGELOG.md", content="\n\n".join(parts))
{kind: len(entries) for kind, entries in sections.items()}
