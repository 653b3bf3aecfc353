"""Cap every timeout at 30 seconds, and name the files that are not JSON."""

import json

import fs

ROOT = "/repo"

invalid = []
for entry in json.loads(fs.directory_tree(path=f"{ROOT}/config")["content"]):
    path = f"{ROOT}/config/{entry['name']}"
    try:
        settings = json.loads(fs.read_text_file(path=path)["content"])
    except ValueError:
        invalid.append(entry["name"])
        continue
    if settings["timeout"] > 30:
        settings["timeout"] = 30
        fs.write_file(path=path, content=json.dumps(settings, indent=2))
invalid
