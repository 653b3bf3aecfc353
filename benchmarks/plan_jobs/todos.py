"""Count the TODO comments in each module."""

import fs

ROOT = "/repo"

counts = {}
for path in fs.search_files(path=f"{ROOT}/src", pattern="*.py")["content"].splitlines():
    text = fs.read_text_file(path=path)["content"]
    if found := text.count("# TODO"):
        counts[path.split("/")[-1]] = found
counts
