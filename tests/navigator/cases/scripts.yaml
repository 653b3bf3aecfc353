# Each script gets `import depot` as its first line. `issues` and `unproved` are [line, code] and lines;
# a script with neither must pass and run, and give `value` if the case has one.
loops and templates:
  script: |
    total = 0
    for item in ["tea", "rice"]:
        total += depot.look(item=f"green {item}")["count"]
    {"total": total, "sorted": {2, 1}, 3: (1, 2)}
  value: {total: 19, sorted: [1, 2], "3": [1, 2]}
a caught refusal:
  script: |
    try:
        depot.look(item="nothing")
    except RuntimeError as error:
        said = str(error)
    said
  value: "G6_E_DEPOT_NO_STOCK: There is none."
a computed argument is validated before its call:
  script: |
    try:
        depot.quote(code="a" * 4)
    except RuntimeError as error:
        code = str(error).split(":")[0]
    code
  unproved: [3]
  value: G6_E_INPUT_VALIDATION
other ways to import:
  script: |
    import depot as d
    from depot import look as count
    [d.look(item="a")["count"], count(item="ab")["count"]]
  value: [1, 2]
a local of the same name is not the module:
  script: |
    def size(depot):
        return len(depot)
    [size("abc"), [depot.upper() for depot in "a"], depot.look(item="a")["item"]]
  value: [3, [A], a]
keywords from a dict:
  script: |
    options = {"item": "tea"}
    [depot.look(**options)["count"], depot.look(**{"item": "a"})["count"]]
  value: [3, 1]
a reply is a plain dict:
  script: |
    def count(reply: dict) -> int:
        return reply["count"]
    reply = depot.look(item="tea")
    reply["mine"] = 1
    reply.pop("tags")
    [count(reply), [reply[key] for key in "item count".split()]]
  value: [3, [tea, 3]]
builtins that the type checker lacks:
  script: 'list(map(str, filter(None, [0, 1]))) + [format(2, "02d")]'
  value: ["1", "02"]
lists and tuples that may fit:
  script: |
    tags = depot.look(item="a")["tags"]
    depot.quote(tags=tuple(tags), sizes=[len(tags)], weight=len(tags))["asked"]["tags"]
  value: [dry]
what may be None is only a doubt:
  script: |
    import re
    re.match("a", "a").group(0)
    re.match("a", "a")[0]
    note = depot.look(item="a")["note"]
    False if note is None and re.match("a", "a") else depot.look(item=note)
  unproved: [3, 4, 6]
a seeded generator is no chance:
  script: |
    import random
    random.Random(1).randrange(1)
  value: 0

every problem at once:
  script: |
    depot.lok(item="a")
    depot.look(iten="a")
    depot.look(item="a", shelf="botom")["cuont"]
    import depott
    totl
  issues: [[2, NAV_UNKNOWN_OP], [3, INPUT_VALIDATION], [3, INPUT_VALIDATION], [4, INPUT_VALIDATION],
    [4, NAV_BAD_REFERENCE], [5, UNKNOWN_COMPONENT], [6, NAV_SCRIPT_INVALID]]
  says: ["`look`?", "`item`?", "`bottom`?", "`count`?", "`depot`?"]
on a branch that never runs:
  script: |
    if False:
        depot.look(item=3)
    def unused():
        return [depot.quote(least=2, most=1) for _ in ()]
  issues: [[3, INPUT_VALIDATION], [5, INPUT_VALIDATION]]
a comment does not switch the contract off:
  script: "depot.look(item=3)  # type: ignore"
  issues: [[2, INPUT_VALIDATION]]
a constant is a literal:
  script: |
    SHELF = "middle"
    depot.look(item="a", shelf=SHELF)
  issues: [[3, INPUT_VALIDATION]]
a name that is bound twice is not a constant:
  script: |
    shelf = "middle"
    shelf = "top"
    depot.look(item="a", shelf=shelf)["count"]
  value: 1
literal parts beside computed ones:
  script: 'depot.quote(to={"stret": str(1)}, tags=[1, str(2)])'
  issues: [[2, INPUT_VALIDATION], [2, INPUT_VALIDATION], [2, INPUT_VALIDATION]]
computed values that can't fit:
  script: |
    stock = depot.look(item="é")
    "é" and depot.look(item=stock["count"])
    depot.quote(tags=stock["item"])
    depot.quote(sizes=stock["tags"])
    depot.look(item=stock)
  issues: [[3, NAV_TYPE_MISMATCH], [4, NAV_TYPE_MISMATCH], [5, NAV_TYPE_MISMATCH], [6, NAV_TYPE_MISMATCH]]
  says: [Pick a key]
keys of a reply:
  script: |
    stock = depot.look(item="a")
    stock["crates"][0]["wieght"]
    stock.count
    depot.pack(destination="box")["folder"]
  issues: [[3, NAV_BAD_REFERENCE], [4, NAV_TYPE_MISMATCH], [5, NAV_BAD_REFERENCE]]
  says: ['write `["count"]`', "dry_run=False"]
arguments by position:
  script: depot.look("tea")
  issues: [[2, INPUT_VALIDATION]]
  says: ["keyword arguments only: item, shelf"]
a rule on which arguments are given:
  script: 'depot.quote(to={"street": f"{1}"}, either="x")'
  issues: [[2, INPUT_VALIDATION]]
an op that is imported and does not exist:
  script: |
    from depot import lok
    lok()
  issues: [[2, NAV_UNKNOWN_OP]]
ways to hide a call:
  script: |
    alias = depot.pack
    getattr(depot, "pack")()
    modules = [depot]
    eval("1")
    locals()
    from depot import *
    from depot import look
    sorted([], key=look)
  issues: [[2, NAV_HIDDEN_CALL], [3, NAV_HIDDEN_CALL], [4, NAV_HIDDEN_CALL], [5, NAV_HIDDEN_CALL],
    [6, NAV_HIDDEN_CALL], [7, NAV_HIDDEN_CALL], [9, NAV_HIDDEN_CALL]]
rebinding a module:
  script: |
    def swap():
        global depot
        depot = None
  issues: [[4, NAV_HIDDEN_CALL]]
files and clocks:
  script: |
    import datetime, os, time
    from pathlib import Path
    open("a")
    Path("a").read_text()
    datetime.datetime.now()
    time.sleep(1)
    os.environ
    Path("a/b.c").suffix, os.path.join("a", "b")
  issues: [[4, NAV_OUTSIDE_SCRIPT], [5, NAV_OUTSIDE_SCRIPT], [6, NAV_OUTSIDE_SCRIPT], [7, NAV_OUTSIDE_SCRIPT],
    [8, NAV_OUTSIDE_SCRIPT]]
Python that Monty lacks:
  script: |
    import subprocess
    import io
    from typing import TypedDict
    class Stop(Exception): pass
    del {1: 2}[1]
  issues: [[2, NAV_SCRIPT_INVALID], [3, NAV_SCRIPT_INVALID], [4, NAV_SCRIPT_INVALID], [5, NAV_SCRIPT_INVALID],
    [6, NAV_SCRIPT_INVALID]]
  says: ["text.splitlines()", ".pop(key)"]
a syntax error:
  script: "for x in:"
  issues: [[2, NAV_SCRIPT_INVALID]]
awaiting an op:
  script: await depot.look(item="a")
  issues: [[2, NAV_TYPE_MISMATCH]]
idioms that would stop Monty halfway:
  script: |
    import json, re
    sorted(["a"], key=str.lower)
    max({}, key={}.get)
    re.findall("(a", "a")
    re.sub("a", lambda found: "b", "a")
    "a".translate({})
    exit()
  issues: [[3, NAV_SCRIPT_INVALID], [4, NAV_SCRIPT_INVALID], [5, NAV_SCRIPT_INVALID], [6, NAV_SCRIPT_INVALID],
    [7, NAV_SCRIPT_INVALID], [8, NAV_SCRIPT_INVALID]]
attributes of the script's own classes:
  script: |
    import datetime, os
    from collections import namedtuple
    class Box:
        def __init__(self):
            self.items, self.now = [1], 2
    Row = namedtuple("Row", "title count")
    [Box().items, Box().now, Row("a", 1).title, list(map(os.path.split, ["a/b"])), type(1).__name__]
  value: [[1], 2, a, [[a, b]], int]
slips on parsed data:
  script: |
    import json, re
    stock = depot.look(item="a")
    json.loads(stock)
    re.findall("a", depot.look(item="a"))
    json.loads("1").startwith("a")
    re.match("a", "a").start(), json.dumps(stock)
  issues: [[4, NAV_TYPE_MISMATCH], [5, NAV_TYPE_MISMATCH], [6, NAV_TYPE_MISMATCH]]
values of several types in one dict:
  script: |
    sizes = {name: {"count": 0, "names": []} for name in "a"}
    for row in [{"name": "tea", "size": 1, "pair": ["a", "b"]}]:
        sizes["a"]["count"] += 1
        first, second = row["pair"]
        short = f"é{row['name'][:2]}"
    [sizes["a"]["count"], second, short]
  unproved: [4, 5, 6]
  value: [1, b, éte]
a value of one type is still judged:
  script: |
    total = 0
    total += depot.look(item="a")["item"]
    depot.look(item="a")["item"]["version"]
    depot.look(item="a")["count"][0]
  issues: [[3, NAV_TYPE_MISMATCH], [4, NAV_TYPE_MISMATCH], [5, NAV_TYPE_MISMATCH]]
what the script stores, it can read:
  script: |
    state, stock = {"last": None}, depot.look(item="a")
    def note(): state["last"] = "a"
    note()
    stock["score"] = 2
    [state["last"].upper(), stock["score"]]
  unproved: [6]
  value: [A, 2]
a key that the script tests for may be absent:
  script: |
    stock = depot.look(item="a")
    if "error" in stock:
        raise ValueError(stock["error"])
    stock.get("items") or stock["item"]
  unproved: [4, 5]
  value: a
annotations of the script's own functions bind nothing:
  script: |
    def size(items: list[str] = ()):
        return len(items)
    size({"a"})
  unproved: [2, 4]
  value: 1
replies through get and through a helper:
  script: |
    def look(item):
        stock = depot.look(item=item)
        return stock
    look("a")["cuont"]
    look("a").get("conut")
    look("a")[0]
  issues: [[5, NAV_BAD_REFERENCE], [6, NAV_BAD_REFERENCE], [7, NAV_TYPE_MISMATCH]]
arguments that are built first:
  script: |
    options = dict(iten="a")
    depot.look(**options)
    to = {"street": "a", "flor": 1}
    depot.quote(to=to)
    depot.quote(tags=[len(word) for word in "ab"])
  issues: [[3, INPUT_VALIDATION], [3, INPUT_VALIDATION], [5, INPUT_VALIDATION], [6, NAV_TYPE_MISMATCH]]
arguments that change after they are built:
  script: |
    options, tags = {"item": None}, []
    options["item"] = "tea"
    for word in "ab":
        tags.append(f"{word}!")
    [depot.look(**options)["count"], depot.quote(tags=tags)["asked"]["tags"]]
  value: [3, [a!, b!]]
a match is not text:
  script: |
    import re
    depot.look(item=re.match("a", "a"))
  issues: [[3, NAV_TYPE_MISMATCH]]
next takes what Python's does:
  script: |
    letters = (letter for letter in "abc")
    [next(letters), next(letters), list(letters), next((n for n in [1] if n > 1), None)]
  value: [a, b, [c], null]
a repr can be parsed:
  script: |
    import ast
    try:
        ast.literal_eval("depot.pack(destination='box')")
    except ValueError:
        rows = ast.literal_eval("[{'name': \"O'Neil\", 'zone': None}]")
    rows
  value: [{name: O'Neil, zone: null}]
return ends a script:
  script: |
    if depot.look(item="a")["count"]:
        return "early"
    "late"
  value: early
calls that Monty can't make, or would make too often:
  script: |
    def count(item):
        return depot.look(item=item)["count"]
    max(["a"], key=count)
    list(map(lambda item: count(item), "a"))
    all(depot.pack(destination=name) for name in "ab")
    [any(count(item) for item in "a"), [n for n in map(count, "a")], list(depot.pack(destination=n) for n in "a")]
  issues: [[4, NAV_SCRIPT_INVALID], [5, NAV_SCRIPT_INVALID], [6, NAV_SCRIPT_INVALID]]
a refusal is not an OSError:
  script: |
    try:
        depot.look(item="a")
    except FileNotFoundError:
        pass
  unproved: [4]
