"""Works out from the handbook and the notices which clauses are in force."""

import csv
import re
from collections.abc import Mapping


def clauses_in_force(texts: Mapping[str, str], procedure: str, today: str) -> list[str]:
    (printed,) = [text for path, text in texts.items() if path.startswith(f"handbook/{procedure}-")]
    clauses = dict(re.findall(r"^(\d+)\. (.*)$", printed, re.MULTILINE))
    terms = list(csv.DictReader(texts["handbook/owners.csv"].splitlines()))
    notices = [
        dict(re.findall(r"^([A-Z][a-z ]+): (.*)$", text, re.MULTILINE))
        for path, text in texts.items()
        if path.startswith("notices/")
    ]

    def counts(notice: Mapping[str, str]) -> bool:
        begun = [
            term for term in terms if term["procedure"] == procedure and term["since"] <= notice["Signed on"]
        ]
        owner = max(begun, key=lambda term: term["since"])["owner"]
        withdrawals = [other for other in notices if other["Decision"] == f"{notice['Notice']} is withdrawn."]
        return (
            notice["Signed by"] == owner
            and notice["In force from"] <= today <= notice.get("Last day", today)
            and not any(map(counts, withdrawals))
        )

    for notice in sorted(filter(counts, notices), key=lambda notice: notice["In force from"]):
        if found := re.fullmatch(
            rf"Clause (\w+) of {procedure} (?:reads: (.*)|is struck out\.)", notice["Decision"]
        ):
            clauses[found[1]] = found[2]
    in_order = sorted(clauses, key=lambda number: (int(number.rstrip("a")), number))
    return [clauses[number] for number in in_order if clauses[number]]
