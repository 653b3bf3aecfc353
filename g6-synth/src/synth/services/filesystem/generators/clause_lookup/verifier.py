"""Clauses are looked up in the version of a contract that is in force, and traced back."""

import re

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.table import table_is

CLAUSE = re.compile(r"^(\d+\.\d+) ([A-Za-z ]+)\. \D*(\d+)", re.MULTILINE)


def expect(inputs: Inputs, rules: Rules) -> Expected:
    signed = {}
    for path, text in inputs.texts(f"{rules['source']}/").items():
        if "Status: signed" in text.splitlines():
            version = int(path.removesuffix(".txt").rpartition("_v")[2])
            signed[version] = {heading: (number, value) for number, heading, value in CLAUSE.findall(text)}
    rows: list[list[object]] = [["heading", "clause", "value", "since"]]
    for heading in rules["headings"]:
        number, value = signed[max(signed)][heading]
        last_different = max((each for each in signed if signed[each][heading][1] != value), default=0)
        rows.append([heading, number, value, min(each for each in signed if each > last_different)])
    return Expected(outputs={rules["answer"]: table_is(rows, any_order=slice(1, None))})
