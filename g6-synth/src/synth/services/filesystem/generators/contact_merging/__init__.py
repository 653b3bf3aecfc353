"""The `contact_merging` task."""

import json
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.contact_merging import verifier
from synth.services.filesystem.material import as_csv, as_lines, quoted_csv, reversed_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe, listed

Record = dict[str, str]

BOOKS = words("crm_export old_phone webmail conference newsletter front_desk laptop trade_fair")
ROLES = words("Accountant Analyst Architect Buyer Designer Director Editor Engineer Lawyer Nurse Recruiter")
DOMAINS = ("example.com", "example.org", "example.net")
PHONES = ("{}-{}-{}", "({}) {}-{}", "{}.{}.{}", "+1 {} {} {}", "{}{}{}")
TITLES = ("Merge the address books", "Make one contact list", "Consolidate the contacts")
OPENINGS = (
    "The address books in `{source}/` overlap, and don't always agree.",
    "Before a mailing, the contact exports in `{source}/` have to become one table.",
    "Years of contacts have piled up in `{source}/`, exported from different programs.",
)


class ContactMerging(RuleGenerator):
    """Merge address books in several formats into one table, settling their conflicts by a rule."""

    category = "desktop_template"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        source = rng.choice(["contacts", "address_books", "exports"])
        formats = rng.sample(["csv", "json", "txt", "vcf"], self.scale(2, 3, 4))
        books = [
            f"{source}/{name}.{formats[number % len(formats)]}"
            for number, name in enumerate(rng.sample(BOOKS, self.scale(2, 4, 6)))
        ]
        details = ["phone", *rng.sample(["company", "role"], self.scale(1, 2, 2))]
        rules: dict[str, Any] = {
            "source": source,
            "books": books,
            "opt_outs": rng.choice(["opt_outs.txt", "unsubscribed.txt", "do_not_contact.txt"]),
            "answer": rng.choice(["contacts.csv", "merged.csv", "people.csv"]),
            "columns": [*rng.sample(["name", "email"], 2), *rng.sample(details, len(details))],
            "winner": rng.choice(["newest", "most trusted"]),
            "phone": rng.choice(PHONES),
            "unknown": rng.choice(["", "", "unknown", "n/a"]),
            "sorted": rng.random() < 0.5,
        }
        names = llm.people(rng.randint(*self.scale((6, 7), (10, 13), (18, 23))))
        names += rng.sample(names, self.scale(1, 2, 3))
        records = []
        for number, name in enumerate(names):
            # The number keeps namesakes' addresses apart.
            email = f"{name.lower().replace(' ', rng.choice('._'))}{number + 10}@{rng.choice(DOMAINS)}"
            home = books[number % len(books)]
            holders = [book for book in books if book == home or rng.random() < self.scale(0.6, 0.35, 0.3)]
            records += _history({"name": name, "email": email}, holders, details, llm, rng)
        rng.shuffle(records)
        opted_out = rng.sample(sorted({record["email"] for record in records}), self.scale(1, 2, 3))

        files = {rules["opt_outs"]: as_lines(self._in_any_case(email, rng) for email in opted_out)}
        for book in books:
            entries = [self._entry(record, rng) for record in records if record["book"] == book]
            files[book] = _address_book(book, entries, [*rules["columns"], "updated"], rng)
        return lay_out(env_dir, rng, files, rules, records=records, opted_out=opted_out)

    def _in_any_case(self, email: str, rng: Random) -> str:
        return rng.choice([email.upper(), email.capitalize()]) if rng.random() < 0.3 else email

    def _entry(self, record: Record, rng: Random) -> Record:
        """The record as somebody typed it."""
        entry = {**record, "email": self._in_any_case(record["email"], rng)}
        if "phone" in record:
            entry["phone"] = rng.choice(PHONES).format(*record["phone"].split())
        # In a vCard, the comma would need an escape.
        if rng.random() < self.scale(0, 0.2, 0.4) and not record["book"].endswith(".vcf"):
            entry["name"] = ", ".join(reversed(record["name"].split()))
        return entry

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        labels = [
            f"- {field}: {listed(verifier.LABELS[field], 'or')}" for field in [*rules["columns"], "updated"]
        ]
        winner = "the one with the latest `updated` date"
        if rules["winner"] == "most trusted":
            winner = (
                "the one in the most trusted file, whatever its date. From most to least trusted, the files "
                f"are {listed(rules['books'])}"
            )
        unknown = f"write `{rules['unknown']}`" if rules["unknown"] else "leave the cell empty"
        order = "in ASCII order of their lower-case email address" if rules["sorted"] else "in any order"
        steps = [
            "\n".join(
                [f"Read the records in every file in `{rules['source']}/`. Their labels vary:", *labels]
            ),
            "Records are of the same person exactly when their email addresses match, ignoring case. Two "
            "people may have the same name.",
            f"Leave out everyone whose address is in `{rules['opt_outs']}`, again ignoring case.",
            f"Merge each person's records field by field. Of those that have a value for the field, use "
            f"{winner}. If none has a value, {unknown}.",
            "Give names as `First Last`, though some are stored as `Last, First`, and email addresses in "
            "lower case. A phone number is ten digits, after any `+1`: give it in the form "
            f"`{rules['phone'].format(212, 555, '0100')}`. Copy other values as they are.",
            f"Write `{rules['answer']}` at the top level, as CSV with the header "
            f"`{','.join(rules['columns'])}` and one row for each person, {order}.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        if rules["winner"] == "newest":
            records = sorted(spec["records"], key=lambda record: record["updated"], reverse=True)
        else:
            records = sorted(spec["records"], key=lambda record: rules["books"].index(record["book"]))
        rows = [rules["columns"]]
        for email in sorted({record["email"] for record in records}.difference(spec["opted_out"])):
            own = [record for record in records if record["email"] == email]
            rows.append([_cell(own, column, rules) for column in rules["columns"]])
        return Changes(writes={rules["answer"]: as_csv(rows)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, records = spec["rules"], spec["records"]
        address_of = {record["name"]: record["email"] for record in records}
        misses = {
            "opt-outs kept": {**spec, "opted_out": []},
            "the other record preferred": misread(
                spec, winner="newest" if rules["winner"] == "most trusted" else "most trusted"
            ),
            "namesakes merged": {
                **spec,
                "records": [{**record, "email": address_of[record["name"]]} for record in records],
            },
            "one record for each person": {
                **spec,
                "records": list({record["email"]: record for record in records}.values()),
            },
            "another phone format": misread(spec, phone=PHONES[PHONES.index(rules["phone"]) - 1]),
        }
        changes = {name: self.solution(miss) for name, miss in misses.items()}
        return changes | ({"rows out of order": self._reordered(spec)} if rules["sorted"] else {})

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        variants = {"quoted fields": self.solution(spec).rewritten(quoted_csv)}
        return variants | ({} if spec["rules"]["sorted"] else {"another order": self._reordered(spec)})

    def _reordered(self, spec: Spec) -> Changes:
        return self.solution(spec).rewritten(lambda text: reversed_lines(text, slice(1, None)))


def _history(person: Record, books: list[str], details: list[str], llm: Content, rng: Random) -> list[Record]:
    """One record for each book, on different days. Details change over time, and each record has gaps."""
    records: list[Record] = []
    current: Record = {}
    for book, day in zip(
        rng.sample(books, len(books)), sorted(rng.sample(range(2000), len(books))), strict=True
    ):
        for field in details:
            if field not in current or rng.random() < 0.5:
                current[field] = _detail(field, llm, rng)
        known = {field: value for field, value in current.items() if rng.random() < 0.75}
        updated = date(2019, 1, 1) + timedelta(days=day)
        records.append({**person, **known, "updated": updated.isoformat(), "book": book})
    return records


def _detail(field: str, llm: Content, rng: Random) -> str:
    if field == "phone":
        return f"{rng.randint(201, 989)} 555 01{rng.randrange(100):02}"
    if field == "company":
        return f"{llm.fake.last_name()} {llm.fake.company_suffix()}"
    return rng.choice(ROLES)


def _cell(records: list[Record], column: str, rules: dict[str, Any]) -> str:
    for record in records:
        if column in record:
            return (
                str(rules["phone"].format(*record[column].split())) if column == "phone" else record[column]
            )
    return str(rules["unknown"])


def _address_book(path: str, entries: list[Record], fields: list[str], rng: Random) -> str:
    style = 0 if path.endswith(".vcf") else rng.randint(1, 3)
    labels = {field: verifier.LABELS[field][style] for field in rng.sample(fields, len(fields))}
    if path.endswith(".csv"):
        return as_csv([labels.values(), *([entry.get(field, "") for field in labels] for entry in entries)])
    cards = [{labels[field]: entry[field] for field in labels if field in entry} for entry in entries]
    if path.endswith(".json"):
        return json.dumps(cards, indent=2) + "\n"
    separator = ": "
    if path.endswith(".vcf"):
        cards = [{"BEGIN": "VCARD", "VERSION": "3.0", **card, "END": "VCARD"} for card in cards]
        separator = ":"
    return "\n".join(as_lines(map(separator.join, card.items())) for card in cards)
