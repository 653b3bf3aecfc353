"""Find the three services with the most errors in the logs."""

from collections import Counter

import fs

ROOT = "/repo"

errors = Counter()
for entry in fs.list_directory(path=f"{ROOT}/logs")["content"].splitlines():
    name = entry.removeprefix("[FILE] ")
    for line in fs.read_text_file(path=f"{ROOT}/logs/{name}")["content"].splitlines():
        fields = line.split()
        if fields[1] == "ERROR":
            errors[fields[2]] += 1
sorted(errors.items(), key=lambda pair: (-pair[1], pair[0]))[:3]
