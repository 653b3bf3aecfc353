"""The `gradebased_score` task."""

import json
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.gradebased_score import verifier
from synth.services.filesystem.material import as_csv, as_lines, quoted_csv, reversed_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe, listed

SUBJECTS = words("Art Biology Chemistry English French Geography History Math Music Physics")
TITLES = ("Grade the class", "Turn scores into grades", "Prepare the end-of-term grades")
OPENINGS = (
    "The school office keeps a folder for each student under `{source}/`.",
    "Term has ended, and the scores under `{source}/` have not been graded yet.",
    "A teacher needs letter grades for the students under `{source}/`.",
)


class Student(NamedTuple):
    id: int
    name: str
    status: str
    scores: dict[str, int]
    retakes: dict[str, int]


class GradebasedScore(RuleGenerator):
    """Turn students' scores into a table of grades and a summary."""

    category = "student_database"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        top, step = rng.choice([85, 88, 90, 92]), rng.choice([8, 10, 12])
        floors = [top - step * index for index in range(4)]
        *subjects, elective = rng.sample(SUBJECTS, self.scale(3, 4, 5))
        rules: dict[str, Any] = {
            "source": rng.choice(["students", "student_database", "class_records"]),
            "record": rng.choice(["basic_info.txt", "record.txt", "profile.txt"]),
            "table": rng.choice(["student_grades.csv", "grades.csv", "results.csv"]),
            "summary": rng.choice(["grade_summary.json", "summary.json"]),
            "subjects": subjects,
            "floors": floors,
            "lowest_pass": rng.choice("CD"),
            "retakes": rng.choice(["higher", "retake"]),
        }
        names = llm.people(rng.randint(*self.scale((5, 7), (10, 14), (18, 24))))
        on_the_edge = [floor - below for floor in floors for below in (0, 1)]
        students = []
        for index, (number, name) in enumerate(
            zip(rng.sample(range(20000, 99999), len(names)), names, strict=True)
        ):
            scores = {subject: rng.randint(40, 100) for subject in sorted([*subjects, elective])}
            scores[rng.choice(subjects)] = on_the_edge[index % len(on_the_edge)]
            retaken = rng.sample(subjects, 1) if index >= len(names) - self.scale(0, 2, 6) else []
            retakes = {subject: min(scores[subject] + (-9, 14)[index % 2], 100) for subject in retaken}
            has_left = 2 <= index < 2 + self.scale(0, 1, 3)
            status = rng.choice(["withdrawn", "transferred"]) if has_left else "enrolled"
            students.append(Student(number, name, status, scores, retakes))
        files = {}
        for student in students:
            folder = f"{rules['source']}/{student.id}_{student.name.replace(' ', '_')}"
            files[f"{folder}/{rules['record']}"] = _record(student)
            if self.difficulty == "hard" and rng.random() < 0.25:
                earlier = {subject: rng.randint(40, 100) for subject in student.scores}
                files[f"{folder}/last_year.txt"] = _record(student._replace(scores=earlier, retakes={}))
        return lay_out(env_dir, rng, files, rules, students=sorted(students))

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        scale = ", ".join(
            f"{grade} from {floor}" for grade, floor in zip("ABCD", rules["floors"], strict=True)
        )
        retake = (
            "the higher of the two scores counts"
            if rules["retakes"] == "higher"
            else "the retake counts, even if lower"
        )
        counts = ", ".join(f'"{key}": <n>' for key in [*"ABCDF", "passed"])
        steps = [
            f"Only `{rules['record']}` matters in each folder under `{rules['source']}/`. Leave "
            "out of everything the students whose status is not `enrolled`.",
            f"Grade {listed(rules['subjects'])} on this scale, in which each bound is included: {scale}, and "
            f"F below {rules['floors'][-1]}. Where a subject has a retake, {retake}.",
            f"Write `{rules['table']}` at the top level, as CSV with the header "
            f"`{','.join(_columns(rules))}` and then one row for each student, in any order. Scores are the "
            "whole numbers that count.",
            f"Write `{rules['summary']}` at the top level, as JSON with any spacing and order of keys: "
            f'`{{"students": <n>, "subjects": {{"<subject>": {{{counts}}}}}}}`, with an entry for each '
            "graded subject, named in lower case. Each `<n>` is a whole number of students, and may be 0. "
            f"`passed` counts the grades from A to {rules['lowest_pass']}.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        enrolled = [student for student in spec["students"] if student.status == "enrolled"]
        rows: list[list[object]] = [[student.id, student.name] for student in enrolled]
        summary = {}
        for subject in rules["subjects"]:
            scores = [_score(student, subject, rules["retakes"]) for student in enrolled]
            grades = [_grade(score, rules["floors"]) for score in scores]
            for row, score, grade in zip(rows, scores, grades, strict=True):
                row += [score, grade]
            passing = "ABCD"[: "ABCD".index(rules["lowest_pass"]) + 1]
            summary[subject.lower()] = {grade: grades.count(grade) for grade in "ABCDF"}
            summary[subject.lower()]["passed"] = sum(map(grades.count, passing))
        document = json.dumps({"students": len(enrolled), "subjects": summary}) + "\n"
        return Changes(writes={rules["table"]: as_csv([_columns(rules), *rows]), rules["summary"]: document})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules = spec["rules"]
        everyone = [student._replace(status="enrolled") for student in spec["students"]]
        misses = {
            "bounds excluded": misread(spec, floors=[floor + 1 for floor in rules["floors"]]),
            "bounds one lower": misread(spec, floors=[floor - 1 for floor in rules["floors"]]),
            "the other pass mark": misread(spec, lowest_pass="C" if rules["lowest_pass"] == "D" else "D"),
            "the other retake rule": misread(
                spec, retakes="retake" if rules["retakes"] == "higher" else "higher"
            ),
            "leavers graded": {**spec, "students": everyone},
        }
        return {name: self.solution(miss) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        solution, table, summary = self.solution(spec), spec["rules"]["table"], spec["rules"]["summary"]
        return {
            "another order": solution.rewritten(lambda text: reversed_lines(text, slice(1, None)), table),
            "quoted fields": solution.rewritten(quoted_csv, table),
            "indented JSON": solution.rewritten(
                lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True), summary
            ),
        }


def _record(student: Student) -> str:
    lines = [f"Name: {student.name}", f"Student ID: {student.id}", f"Status: {student.status}", ""]
    lines += [f"{subject}: {score}" for subject, score in student.scores.items()]
    return as_lines(lines + [f"{subject} retake: {score}" for subject, score in student.retakes.items()])


def _columns(rules: dict[str, Any]) -> list[str]:
    columns = ["student_id", "name"]
    for subject in rules["subjects"]:
        columns += [f"{subject.lower()}_score", f"{subject.lower()}_grade"]
    return columns


def _score(student: Student, subject: str, retakes: str) -> int:
    if subject in student.retakes and (
        retakes == "retake" or student.retakes[subject] > student.scores[subject]
    ):
        return student.retakes[subject]
    return student.scores[subject]


def _grade(score: int, floors: list[int]) -> str:
    return next((grade for grade, floor in zip("ABCD", floors, strict=True) if score >= floor), "F")
