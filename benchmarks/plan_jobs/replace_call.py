"""Replace a deprecated call wherever it is made, and commit the change."""

import fs
import git

ROOT = "/repo"

edited = []
for path in fs.search_files(path=f"{ROOT}/src", pattern="*.py", excludePatterns=["test_*"])["content"].split(
    "\n"
):
    lines = [line for line in fs.read_text_file(path=path)["content"].splitlines() if "legacy_round" in line]
    for line in lines:
        fs.edit_file(
            path=path, edits=[{"oldText": line, "newText": line.replace("legacy_", "")}], dryRun=False
        )
    if lines:
        edited.append(path)
git.git_add(repo_path=ROOT, files=edited)
git.git_commit(repo_path=ROOT, message="fix: drop legacy_round")
len(edited)
