"""List the pages that the docs link to and that do not exist."""

import re

import fs

ROOT = "/repo"

broken = set()
checked = set()
for path in fs.search_files(path=f"{ROOT}/docs", pattern="*.md")["content"].splitlines():
    for target in re.findall(r"\]\(([^)]+)\)", fs.read_text_file(path=path)["content"]):
        if target not in checked:
            checked.add(target)
            try:
                fs.get_file_info(path=f"{ROOT}/docs/{target}")
            except RuntimeError:
                broken.add(target)
sorted(broken)
