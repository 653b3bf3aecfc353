"""Record in the knowledge graph which module imports which."""

import re

import fs
import memory

ROOT = "/repo"

relations = []
for entity in memory.read_graph()["entities"]:
    try:
        head = fs.read_text_file(path=f"{ROOT}/src/{entity['name']}.py", head=3)["content"]
    except RuntimeError:
        continue
    for imported in re.findall(r"import (\w+)", head):
        relations.append({"from": entity["name"], "to": imported, "relationType": "imports"})
len(memory.create_relations(relations=relations)["relations"])
