"""Expenses of one category are added up, by file and in all."""

import csv
from decimal import Decimal

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def read_expenses(path: str, text: str) -> list[dict[str, str]]:
    lines = text.splitlines()
    if path.endswith(".csv"):
        return list(csv.DictReader(lines)) if lines[0] == "item,category,quantity,unit_price,status" else []
    return [dict(line.split(": ", 1) for line in lines[1:])] if lines[0] == "RECEIPT" else []


def expect(inputs: Inputs, rules: Rules) -> Expected:
    subtotals: dict[str, Decimal] = {}
    for path, text in inputs.texts().items():
        for expense in read_expenses(path, text):
            if expense["category"].lower() == rules["category"] and expense["status"].lower() == "paid":
                cost = int(expense["quantity"]) * Decimal(expense["unit_price"])
                subtotals[path] = subtotals.get(path, Decimal(0)) + cost
    amounts = [*subtotals.items(), (rules["total"], sum(subtotals.values()))]
    lines = [f"{label}{rules['separator']}{amount:.2f}" for label, amount in amounts]
    return Expected(outputs={rules["report"]: lines_are(lines, any_order=slice(-1))})
