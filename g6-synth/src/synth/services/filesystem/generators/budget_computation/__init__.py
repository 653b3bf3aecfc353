"""The `budget_computation` task."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.budget_computation import verifier
from synth.services.filesystem.material import as_csv, as_lines, folder_tree, reversed_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out
from synth.services.filesystem.wording import describe
from synth.tree import join

COLUMNS = ("item", "category", "quantity", "unit_price", "status")
GOODS = words("""
    backpack batteries books cables chair coffee envelopes folders headphones lamp lunch markers monitor
    notebooks parking plants postage sandwiches stamps taxi tea tickets toner umbrella
""")
QUALITIES = words("Airport Bulk Discounted Express Extra Large Monthly New Online Replacement Spare Weekend")
TITLES = ("Add up the expenses", "Work out the budget", "Total the spending")
OPENINGS = (
    "Personal and work expenses are mixed together all over this desktop.",
    "It is time for the tax return, and the receipts are scattered across these folders.",
    "A freelancer has kept private and business spending in the same files.",
)


class Expense(NamedTuple):
    item: str
    category: str
    quantity: int
    cents: int
    status: str


class BudgetComputation(RuleGenerator):
    """Find the expenses of one category among mixed files, and add them up."""

    category = "desktop_template"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        wanted, other = rng.sample(["personal", "work"], 2)
        rules = {
            "category": wanted,
            "report": rng.choice(["total-budget.txt", "expense-summary.txt", "spending-report.txt"]),
            "separator": rng.choice([";", ",", "|", "="]),
            "total": rng.choice(["TOTAL", "Total", "sum"]),
        }
        items = llm.phrases(
            16, "things bought, two words each", lambda: f"{rng.choice(QUALITIES)} {rng.choice(GOODS)}"
        )

        def expense(category: str = "", status: str = "") -> Expense:
            category = category or rng.choice([wanted, other])
            status = status or rng.choice(
                ["paid"] * 4 + self.scale([], ["refunded"], ["refunded", "pending"])
            )
            return Expense(
                rng.choice(items),
                category,
                rng.randint(1, self.scale(2, 4, 9)),
                rng.randint(150, 19999),
                status,
            )

        ledgers = [
            [expense() for _ in range(rng.randint(2, self.scale(3, 5, 7)))]
            for _ in range(self.scale(2, 4, 7))
        ]
        ledgers[0] += [expense(wanted, "paid"), expense(wanted, self.scale("paid", "refunded", "refunded"))]
        receipts = [
            expense(wanted, "paid"),
            expense(other, "paid"),
            *(expense() for _ in range(self.scale(1, 3, 7))),
        ]
        voids = [expense(wanted, "paid") for _ in range(self.scale(1, 2, 3))]
        notes = llm.paragraphs(self.scale(1, 3, 5))
        names = llm.file_names(len(ledgers) + len(receipts) + len(voids) + len(notes), "a home office")
        folders = folder_tree(rng, self.scale(1, 4, 7), depth=self.scale(1, 2, 3)) + self.scale(
            [], [], [other]
        )

        def new_path(extension: str) -> str:
            return join(rng.choice(folders), f"{names.pop()}.{extension}")

        expenses = {new_path("csv"): rng.sample(ledger, len(ledger)) for ledger in ledgers}
        expenses |= {new_path("txt"): [receipt] for receipt in receipts}
        voided = {new_path("txt"): [void] for void in voids}
        files = {path: self._document(path, "RECEIPT", entries, rng) for path, entries in expenses.items()}
        files |= {
            path: self._document(path, "VOID RECEIPT", entries, rng) for path, entries in voided.items()
        }
        files |= {new_path("txt"): f"{note}\n" for note in notes}
        return lay_out(env_dir, rng, files, rules, expenses=expenses, voided=voided)

    def _document(self, path: str, heading: str, expenses: list[Expense], rng: Random) -> str:
        rows = []
        for item, category, quantity, cents, status in expenses:
            spell = rng.choice(self.scale([str.lower], [str.lower], [str.lower, str.title, str.upper]))
            rows.append((item, spell(category), quantity, _money(cents), spell(status)))
        if path.endswith(".csv"):
            return as_csv([COLUMNS, *rows])
        return as_lines(
            [heading, *(f"{column}: {value}" for column, value in zip(COLUMNS, rows[0], strict=True))]
        )

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        steps = [
            "Find the expenses, in every folder. Each row of a `.csv` file with the header "
            f"`{','.join(COLUMNS)}` is one, and so is each `.txt` file whose first line is just `RECEIPT`. "
            "Nothing else is.",
            f"An expense counts if its category is `{rules['category']}` and its status is `paid`, both in "
            "any letter case. Names of files and folders don't matter. Its cost is `quantity` times "
            "`unit_price`.",
            f"Write `{rules['report']}` at the top level, with one line for each file that has an expense "
            f"that counts, in any order: `<path>{rules['separator']}<amount>`. The path runs from the top "
            "level, with no leading `./` or `/`, and the amount is the sum of the file's costs that count.",
            f"End with the line `{rules['total']}{rules['separator']}<amount>`, the sum over all files. "
            "Write amounts with exactly two decimals and no other marks, such as `1204.50`.",
        ]
        return describe(spec, TITLES, OPENINGS, steps)

    def solution(self, spec: Spec) -> Changes:
        rules, subtotals = spec["rules"], {}
        for path, expenses in sorted(spec["expenses"].items()):
            counted = [
                each for each in expenses if (each.category, each.status) == (rules["category"], "paid")
            ]
            if counted:
                subtotals[path] = sum(each.quantity * each.cents for each in counted)
        subtotals[rules["total"]] = sum(subtotals.values())
        lines = [f"{label}{rules['separator']}{_money(cents)}" for label, cents in subtotals.items()]
        return Changes(writes={rules["report"]: as_lines(lines)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        def all_with(**fields: Any) -> Spec:
            changed = {
                path: [each._replace(**fields) for each in entries]
                for path, entries in spec["expenses"].items()
            }
            return {**spec, "expenses": changed}

        misses = {
            "both categories counted": all_with(category=spec["rules"]["category"]),
            "refunds counted": all_with(status="paid"),
            "quantities ignored": all_with(quantity=1),
            "void receipts counted": {**spec, "expenses": spec["expenses"] | spec["voided"]},
        }
        total_first = self.solution(spec).rewritten(reversed_lines)
        return {
            "the total first": total_first,
            **{name: self.solution(miss) for name, miss in misses.items()},
        }

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        return {"another order": self.solution(spec).rewritten(lambda text: reversed_lines(text, slice(-1)))}


def _money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"
