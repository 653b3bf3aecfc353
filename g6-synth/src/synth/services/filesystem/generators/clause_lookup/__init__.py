"""The `clause_lookup` task."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.clause_lookup import verifier
from synth.services.filesystem.material import as_csv, as_lines, quoted_csv, reversed_lines
from synth.services.filesystem.rules import RuleGenerator, lay_out
from synth.services.filesystem.wording import describe, listed

CLAUSES = {
    "Payment Term": "The Customer shall pay each invoice within {} days of receipt.",
    "Late Payment": "Overdue sums bear interest at {} percent a year.",
    "Termination Notice": "Either party may end this agreement on {} days' written notice.",
    "Renewal Notice": "The Supplier shall offer renewal terms {} days before expiry.",
    "Warranty Period": "The Supplier warrants the goods for {} months from delivery.",
    "Cure Period": "A party in breach has {} days in which to remedy it.",
    "Liability Cap": "Liability is limited to {} percent of the yearly fees.",
    "Confidentiality": "Each party shall keep the other's secrets for {} months after expiry.",
    "Audit Notice": "The Customer may inspect the records on {} days' notice.",
    "Delivery Time": "Orders shall be delivered within {} working days.",
    "Price Review": "Prices may rise by at most {} percent at each renewal.",
    "Data Retention": "The Supplier shall erase the Customer's data within {} days of expiry.",
    "Acceptance": "Goods are deemed accepted {} days after delivery.",
    "Dispute Escalation": "Senior managers shall meet within {} days of a notice of dispute.",
}
COMMENTS = (
    "We would prefer {} here.",
    "Our last contract said {}.",
    "Can we agree on {}?",
    "The board suggested {}.",
)
TITLES = ("Look up the terms in force", "Summarise the current contract terms", "Check the agreed figures")
OPENINGS = (
    "`{source}/` holds every version of a supply agreement, signed or not.",
    "An auditor has questions about the contract whose versions are in `{source}/`.",
    "The agreement in `{source}/` has been renegotiated several times.",
)


class Version(NamedTuple):
    number: int
    status: str
    clauses: dict[str, tuple[str, int]]
    """Each heading's clause number and value."""


class ClauseLookup(RuleGenerator):
    """Look up clauses in the contract version that is in force, and say since when they have stood."""

    category = "legal_document"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        headings = rng.sample(list(CLAUSES), self.scale(5, 8, 12))
        asked = headings[: self.scale(2, 4, 6)]
        rules: dict[str, Any] = {
            "source": rng.choice(["legal_files", "contract", "agreements"]),
            "answer": rng.choice(["clauses.csv", "terms.csv", "lookup.csv"]),
            "headings": sorted(asked),
        }
        versions = self._history(headings, rng)
        stem = rng.choice(["supply_agreement", "master_agreement", "framework_contract"])
        parties = f"Parties: {llm.fake.company()} (Supplier) and {llm.fake.company()} (Customer)"
        background, reviewers = llm.paragraphs(1, "the recitals of a contract")[0], llm.people(3)
        files = {}
        for version in versions:
            lines = [
                stem.replace("_", " ").upper(),
                f"Version: {version.number}",
                f"Status: {version.status}",
            ]
            lines += [parties, f"Background: {background}", ""]
            for heading, (number, value) in version.clauses.items():
                lines.append(f"{number} {heading}. {CLAUSES[heading].format(value)}")
                if rng.random() < self.scale(0.1, 0.2, 0.3):
                    lines.append(
                        f"[{rng.choice(reviewers)}: {rng.choice(COMMENTS).format(rng.randint(5, 90))}]"
                    )
            files[f"{rules['source']}/{stem}_v{version.number}.txt"] = as_lines(lines)
        return lay_out(env_dir, rng, files, rules, versions=versions)

    def _history(self, headings: list[str], rng: Random) -> list[Version]:
        """Ends with an unsigned version. The first heading's value changes and later changes back."""
        count = rng.randint(*self.scale((4, 5), (6, 8), (11, 13)))
        signed = {1, count - 1, *rng.sample(range(2, count - 1), self.scale(1, 2, 5))}
        agreed = {heading: rng.randint(5, 60) for heading in headings}
        original, order = agreed[headings[0]], rng.sample(headings, len(headings))
        versions = []
        for number in range(1, count + 1):
            values = agreed | {heading: rng.randint(5, 60) for heading in rng.sample(headings, 2)}
            values[headings[0]] = original if number in (1, count - 1) else original + number
            if number in signed:
                agreed = values
            if self.difficulty != "easy":
                order.insert(rng.randrange(len(order)), order.pop())
            clauses = {
                heading: (f"{at // 3 + 1}.{at % 3 + 1}", values[heading]) for at, heading in enumerate(order)
            }
            status = "signed" if number in signed else rng.choice(["draft", "unsigned", "rejected"])
            versions.append(Version(number, status, clauses))
        return versions

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        steps = [
            f"Each file in `{rules['source']}/` is one version. Only those whose status is exactly `signed` "
            "count, and of those, the one with the highest version number is in force.",
            f"In that version, find the clauses headed {listed(rules['headings'])}. Note each one's clause "
            "number, and its value: the one number in its sentence. Comments in square brackets are not part "
            "of any clause.",
            "For each of them, go back through the signed versions, and find the earliest from which the "
            "clause has had that value without a break. Follow a clause by its heading, as its number may "
            "change.",
            f"Write `{rules['answer']}` at the top level, as CSV with the header "
            "`heading,clause,value,since` and one row for each of those headings, in any order. `value` has "
            "no unit, and `since` is that earliest version's number alone. A row looks like `Governing "
            "Law,7.2,30,4`.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        signed = [version for version in spec["versions"] if version.status == "signed"]
        rows: list[tuple[object, ...]] = [("heading", "clause", "value", "since")]
        for heading in spec["rules"]["headings"]:
            since, standing = 0, None
            for version in signed:
                if version.clauses[heading][1] != standing:
                    since, standing = version.number, version.clauses[heading][1]
            rows.append((heading, *signed[-1].clauses[heading], since))
        return Changes(writes={spec["rules"]["answer"]: as_csv(rows)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        versions = spec["versions"]
        misses = {
            "the last draft taken": [*versions[:-1], versions[-1]._replace(status="signed")],
            "an earlier version taken": versions[:-2],
            "versions in order of name": sorted(versions, key=lambda version: str(version.number)),
            "breaks overlooked": [versions[0], versions[-2]],
            "drafts traced too": [version._replace(status="signed") for version in versions[:-1]],
        }
        return {name: self.solution({**spec, "versions": miss}) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        return {
            "another order": self.solution(spec).rewritten(lambda text: reversed_lines(text, slice(1, None))),
            "quoted fields": self.solution(spec).rewritten(quoted_csv),
        }
