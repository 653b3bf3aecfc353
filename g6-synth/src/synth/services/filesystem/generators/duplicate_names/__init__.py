"""The `duplicate_names` task."""

import json
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.duplicate_names import verifier
from synth.services.filesystem.material import as_csv, as_lines, quoted_csv, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe, listed

COURSES = words("art biology chemistry drama economics french geography history law music physics")
STATUSES = ("enrolled", "on leave", "withdrawn", "graduated")
LAYOUTS = {
    "txt": "with one line for each such name: `<name> (<count>): <ids>`. Join the ids with "
    "`{separator}` alone.",
    "csv": "as CSV with the header `name,count,ids` and one row for each such name. Join the ids with "
    "`{separator}` alone.",
    "json": "as a JSON array with one object for each such name. Its keys are `name`, `count` (an integer) "
    "and `ids` (an array of integers). Spacing and the order of keys are free.",
}
TITLES = ("Find the namesakes", "List the students who share a name", "Check the register for shared names")
OPENINGS = (
    "Letters keep reaching the wrong student, so the registry wants the records in `{source}/` checked.",
    "Each course keeps its own student records under `{source}/`, typed by different people.",
    "Before the exams, the office must know which students in `{source}/` could be mixed up.",
)


class Student(NamedTuple):
    id: int
    first: str
    initial: str
    last: str
    status: str


class DuplicateNames(RuleGenerator):
    """Find the students who share a name, despite how it was typed and records that are repeated."""

    category = "student_database"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        rules: dict[str, Any] = {
            "source": rng.choice(["students", "register", "courses"]),
            "answer": f"{rng.choice(['namesakes', 'shared_names', 'same_name'])}.{rng.choice(list(LAYOUTS))}",
            "statuses": list(STATUSES[: rng.randint(1, 2)]),
            "initials_count": rng.random() < 0.5,
            "least": rng.choice([2, 2, self.scale(2, 3, 3)]),
            "by_count": rng.random() < 0.5,
            "separator": rng.choice([";", "|", "/"]),
        }
        students = self._students(rules["least"], llm, rng)
        courses = rng.sample(COURSES, self.scale(2, 4, 7))
        rosters: dict[str, list[tuple[int, str, str]]] = {}
        files = {}
        for student in sorted(students):
            for course in rng.sample(courses, 2 if rng.random() < self.scale(0.1, 0.15, 0.2) else 1):
                folder, name = f"{rules['source']}/{course}", self._typed(student, rng)
                if courses.index(course) % 2:
                    rosters.setdefault(f"{folder}/roster.csv", []).append((student.id, name, student.status))
                else:
                    lines = [f"id: {student.id}", f"name: {name}", f"status: {student.status}"]
                    # A tutor is no student, but may have the name of one.
                    tutor = rng.choice(students)
                    files[f"{folder}/{student.id}.txt"] = as_lines(
                        [*lines, f"tutor: {tutor.first} {tutor.last}"]
                    )
        files |= {path: as_csv([("id", "name", "status"), *rows]) for path, rows in rosters.items()}
        return lay_out(env_dir, rng, files, rules, students=students)

    def _students(self, least: int, llm: Content, rng: Random) -> list[Student]:
        """Plants one name that `least` enrolled students share, and one that falls short by one."""
        people = [name.split() for name in llm.people(rng.randint(*self.scale((7, 9), (16, 20), (32, 40))))]
        shared = self.scale(3, 6, 10)
        entries = [(people[0], "", "enrolled")] * least
        entries += [(people[1], "", "enrolled")] * (least - 1) + [(people[1], "", "withdrawn")]
        for number, person in enumerate(people[2:], 2):
            for _ in range(rng.randint(2, least + 2) if number < shared else 1):
                initial = rng.choice(["J.", "M."]) if rng.random() < self.scale(0, 0.25, 0.35) else ""
                entries.append((person, initial, rng.choices(STATUSES, weights=[12, 2, 1, 1])[0]))
        for first, last in people[: self.scale(1, 2, 4)]:
            look_alike = rng.choice([[first, f"{last}s"], [last, first], [first, last + last[-1]]])
            entries.append((look_alike, "", "enrolled"))
        ids = rng.sample(range(*self.scale((1000, 9999), (5000, 15000), (5000, 15000))), len(entries))
        return [
            Student(number, first, initial, last, status)
            for number, ((first, last), initial, status) in zip(ids, entries, strict=True)
        ]

    def _typed(self, student: Student, rng: Random) -> str:
        given = f"{student.first} {student.initial}".strip()
        plain = f"{given} {student.last}"
        ways = [plain, plain, plain.upper(), f"{student.last}, {given}", plain.lower()]
        ways += [f"{given}  {student.last}", f"{student.last.upper()}, {given}"]
        return rng.choice(ways[: self.scale(3, 5, 7)])

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        initials = "Disregard a middle initial, and leave it out of the answer."
        if rules["initials_count"]:
            initials = (
                "A middle initial is part of the name: `Ada K. Byron`, `Ada L. Byron` and `Ada Byron` are "
                "three names, each written in the answer as it is here."
            )
        order = "by the name as you write it, in ASCII order"
        if rules["by_count"]:
            order = f"from the highest count to the lowest, and then {order}"
        layout = LAYOUTS[rules["answer"].rpartition(".")[2]].format(**rules)
        steps = [
            f"Read every student's `id`, `name` and `status` from the files under `{rules['source']}/`, at "
            "any depth. Records with the same id are one student, who takes several courses. Tutors are not "
            "students.",
            f"Count only the students whose status is {listed(rules['statuses'], 'or')}.",
            "Compare names ignoring case and extra spaces, and read `Last, First` as `First Last`. Any other "
            f"difference in spelling or word order makes another name. {initials}",
            f"Find each name that at least {rules['least']} of those students have.",
            f"Write `{rules['answer']}` at the top level, {layout}",
            "Give a name as `First Last`, with only the first letter of each word in upper case. The count "
            "is how many of those students have it, and their ids go in ascending numeric order.",
            f"Order the entries {order}.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]

        def name_of(student: Student) -> str:
            initial = student.initial if rules["initials_count"] else ""
            return " ".join(filter(None, [student.first, initial, student.last]))

        counted = [student for student in sorted(spec["students"]) if student.status in rules["statuses"]]
        groups = []
        for name, students in groupby(sorted(counted, key=name_of), key=name_of):
            ids = [student.id for student in students]
            if len(ids) >= rules["least"]:
                groups.append((name, ids))
        if rules["by_count"]:
            groups.sort(key=lambda group: len(group[1]), reverse=True)
        return Changes(writes={rules["answer"]: _report(groups, rules)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, students = spec["rules"], spec["students"]
        look_alike = students[-self.scale(1, 2, 4)]._replace(first=students[0].first, last=students[0].last)
        misses = {
            "former students counted": misread(spec, statuses=STATUSES),
            "the other rule for initials": misread(spec, initials_count=not rules["initials_count"]),
            "the other order": misread(spec, by_count=not rules["by_count"]),
            "one student too few": misread(spec, least=rules["least"] - 1),
            "one student too many": misread(spec, least=rules["least"] + 1),
            "a student counted twice": {**spec, "students": [*students, students[0]]},
            "a look-alike counted": {**spec, "students": [*students, look_alike]},
        }
        return {name: self.solution(miss) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        solution, answer = self.solution(spec), spec["rules"]["answer"]
        if answer.endswith(".json"):
            return {
                "other spacing": solution.rewritten(lambda text: json.dumps(json.loads(text), sort_keys=True))
            }
        return {"quoted fields": solution.rewritten(quoted_csv)} if answer.endswith(".csv") else {}


def _report(groups: list[tuple[str, list[int]]], rules: dict[str, Any]) -> str:
    if rules["answer"].endswith(".json"):
        entries = [{"name": name, "count": len(ids), "ids": ids} for name, ids in groups]
        return json.dumps(entries, indent=2) + "\n"
    rows = [(name, len(ids), rules["separator"].join(map(str, ids))) for name, ids in groups]
    if rules["answer"].endswith(".csv"):
        return as_csv([("name", "count", "ids"), *rows])
    return as_lines(f"{name} ({count}): {ids}" for name, count, ids in rows)
