"""The `dispute_review` task."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.clause_lookup import CLAUSES
from synth.services.filesystem.generators.dispute_review import verifier
from synth.services.filesystem.material import as_csv, as_lines, quoted_csv
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe

REMARKS = {
    "objects": (
        "We can't go beyond {}.",
        "Our board will only approve {}.",
        "I would accept {}, but not this.",
        "The market standard is nearer {}.",
    ),
    "accepts": ("Fine as drafted.", "We no longer object.", "We had hoped for {}, but can live with this."),
    "asks": ("Where does this figure come from?", "Would anyone object to {}?", "Did we not discuss {}?"),
}
TITLES = ("Review the disputed clauses", "List the open objections", "Prepare the next negotiation")
OPENINGS = (
    "Two companies are negotiating the contract whose drafts are in `{source}/`.",
    "Counsel wants to know what is still in dispute in the drafts under `{source}/`.",
    "The drafts in `{source}/` carry the comments from each round of talks.",
)


class Comment(NamedTuple):
    version: int
    heading: str
    author: str
    stance: str


class DisputeReview(RuleGenerator):
    """Follow objections and acceptances through a contract's drafts, and list the clauses in dispute."""

    category = "legal_document"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        first = rng.randint(2, self.scale(2, 3, 6))
        rules: dict[str, Any] = {
            "source": rng.choice(["drafts", "negotiation", "legal_files"]),
            "stem": rng.choice(["supply_agreement", "services_contract", "framework_terms"]),
            "people": rng.choice(["people.csv", "participants.csv", "reviewers.csv"]),
            "answer": rng.choice(["disputes.csv", "open_points.csv", "objections.csv"]),
            "first": first,
            "last": first + rng.randint(*self.scale((1, 2), (3, 4), (5, 6))),
            "voice": rng.choice(["name", "side"]),
            "least": rng.randint(1, self.scale(1, 2, 3)),
            "by_count": rng.random() < 0.5,
            "separator": rng.choice([";", "|", "+"]),
        }
        teams = ["Supplier", "Customer"] * self.scale(2, 2, 3) + ["Observer"] * self.scale(0, 1, 2)
        sides = dict(zip(llm.people(len(teams)), teams, strict=True))
        headings = rng.sample(list(CLAUSES), self.scale(6, 9, 14))
        comments = self._comments(headings, list(sides), rules, rng)
        numbering = self._numbering(headings, rules["last"] + 1, rng)

        values = {heading: rng.randint(5, 60) for heading in headings}
        background = llm.paragraphs(1, "the recitals of a contract")[0]
        files = {rules["people"]: as_csv([("name", "side"), *sorted(sides.items())])}
        for version, numbers in numbering.items():
            lines = [
                rules["stem"].replace("_", " ").upper(),
                f"Version: {version}",
                f"Background: {background}",
                "",
            ]
            for heading, (section, item) in numbers.items():
                lines.append(f"{section}.{item} {heading}. {CLAUSES[heading].format(values[heading])}")
                lines += [_written(each, rng) for each in comments if each[:2] == (version, heading)]
            files[f"{rules['source']}/{rules['stem']}_v{version}.txt"] = as_lines(lines)
            values[rng.choice(headings)] = rng.randint(5, 60)
        return lay_out(env_dir, rng, files, rules, sides=sides, comments=comments, numbering=numbering)

    def _comments(
        self, headings: list[str], people: list[str], rules: dict[str, Any], rng: Random
    ) -> list[Comment]:
        """In the order written. Three clauses have set histories, so that each rule decides something."""
        first, last, least = rules["first"], rules["last"], rules["least"]
        supplier, customer, colleague = people[:3]
        standing, withdrawn, overruled, *others = headings
        comments = [
            *(Comment(first - 1 + number, standing, customer, "objects") for number in range(least + 1)),
            Comment(last, standing, customer, "asks"),
            Comment(last + 1, standing, customer, "accepts"),
            *(Comment(first + number, withdrawn, customer, "objects") for number in range(least)),
            Comment(last, withdrawn, customer, "accepts"),
            *(Comment(first + number, overruled, supplier, "objects") for number in range(least)),
            Comment(last, overruled, colleague, "accepts"),
        ]
        for version in range(1, last + 2):
            for _ in range(rng.randint(*self.scale((2, 3), (3, 6), (5, 9)))):
                stance = rng.choice(["objects", "objects", "objects", "accepts", "accepts", "asks"])
                comments.append(Comment(version, rng.choice(others), rng.choice(people), stance))
        return sorted(comments, key=lambda comment: comment.version)

    def _numbering(
        self, headings: list[str], versions: int, rng: Random
    ) -> dict[int, dict[str, tuple[int, int]]]:
        """For each version, each heading's section and item. In a hard task, sections pass 9."""
        order, opening = (
            rng.sample(headings, len(headings)),
            self.scale(1, rng.randint(1, 8), rng.randint(7, 9)),
        )
        numbering = {}
        for version in range(1, versions + 1):
            if self.difficulty != "easy":
                order.insert(rng.randrange(len(order)), order.pop())
            numbering[version] = {
                heading: (at // 3 + opening, at % 3 + 1) for at, heading in enumerate(order)
            }
        return numbering

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        whose, objectors = "that same person; nobody can withdraw a colleague's", "full names of the people"
        if rules["voice"] == "side":
            whose, objectors = (
                "anyone on that person's side, and none by the other side",
                "sides (`Customer`, `Supplier`)",
            )
        enough = f" and at least {rules['least']} were made, withdrawn or not" if rules["least"] > 1 else ""
        order = "by clause number, comparing its parts as numbers (9.3 comes before 10.1)"
        if rules["by_count"]:
            order = f"from the most objections to the fewest, and then {order}"
        steps = [
            f"Read versions {rules['first']} to {rules['last']} in `{rules['source']}/`, both included and "
            "in that order, each from top to bottom. Disregard all other versions. Follow a clause by its "
            "heading, as its number may change.",
            "A comment is a line `[<name> <stance>: <text>]`, and is about the nearest clause above it. Go "
            f"by its stance, not its text. `{rules['people']}` gives each person's side: disregard all "
            "comments by anyone whose side is `Observer`.",
            "Each `objects` comment is one objection, even if it repeats another. An `accepts` comment "
            f"withdraws all earlier objections to that clause by {whose}. An `asks` comment changes nothing.",
            f"A clause is in dispute if an objection to it still stands at the end{enough}.",
            f"Write `{rules['answer']}` at the top level, as CSV with the header "
            "`clause,heading,objections,objectors` and one row for each clause in dispute. `clause` is its "
            f"number in version {rules['last']}, and `heading` has no full stop. `objections` counts all "
            f"objections to it, withdrawn ones too. `objectors` holds the {objectors} with an objection "
            f"that still stands, each once, in ASCII order, joined by `{rules['separator']}` alone.",
            f"Order the rows {order}.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, sides = spec["rules"], spec["sides"]
        counted = [
            comment
            for comment in spec["comments"]
            if rules["first"] <= comment.version <= rules["last"]
            and comment.stance != "asks"
            and sides[comment.author] != "Observer"
        ]
        rows = []
        for heading, (section, item) in spec["numbering"][rules["last"]].items():
            own = [comment for comment in counted if comment.heading == heading]
            last_word = {
                sides[each.author] if rules["voice"] == "side" else each.author: each.stance for each in own
            }
            objectors = sorted(voice for voice, stance in last_word.items() if stance == "objects")
            objections = sum(comment.stance == "objects" for comment in own)
            if objectors and objections >= rules["least"]:
                rows.append((f"{section}.{item}", heading, objections, rules["separator"].join(objectors)))
        if rules["by_count"]:
            rows.sort(key=lambda row: row[2], reverse=True)
        header = ("clause", "heading", "objections", "objectors")
        return Changes(writes={rules["answer"]: as_csv([header, *rows])})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, numbering = spec["rules"], spec["numbering"]
        as_text = sorted(numbering[rules["last"]].items(), key=lambda clause: str(clause[1]))
        misses = {
            "acceptances overlooked": {
                **spec,
                "comments": [c for c in spec["comments"] if c.stance != "accepts"],
            },
            "observers counted": {
                **spec,
                "sides": {name: side.replace("Observer", "Customer") for name, side in spec["sides"].items()},
            },
            "the newest numbers taken": {**spec, "numbering": {rules["last"]: numbering[rules["last"] + 1]}},
            "numbers ordered as text": {**spec, "numbering": {rules["last"]: dict(as_text)}},
            "people and sides confused": misread(spec, voice="side" if rules["voice"] == "name" else "name"),
            "the other order": misread(spec, by_count=not rules["by_count"]),
        }
        for rule in ("first", "last", "least"):
            for step in (-1, 1):
                misses[f"{rule} off by {step}"] = misread(spec, **{rule: rules[rule] + step})
        return {name: self.solution(miss) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        return {"quoted fields": self.solution(spec).rewritten(quoted_csv)}


def _written(comment: Comment, rng: Random) -> str:
    remark = rng.choice(REMARKS[comment.stance]).format(rng.randint(5, 90))
    return f"[{comment.author} {comment.stance}: {remark}]"
