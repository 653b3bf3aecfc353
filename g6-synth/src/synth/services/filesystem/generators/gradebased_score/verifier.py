"""Students' scores become a table of grades and a summary."""

from synth.services.filesystem.judging.document import json_is
from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.table import table_is


def counted_score(record: dict[str, str], subject: str, retakes: str) -> int:
    first = int(record[subject])
    retake = int(record.get(f"{subject} retake", first))
    return max(first, retake) if retakes == "higher" else retake


def expect(inputs: Inputs, rules: Rules) -> Expected:
    subjects = rules["subjects"]
    rows: list[list[object]] = [["student_id", "name"]]
    rows[0] += [f"{subject.lower()}_{column}" for subject in subjects for column in ("score", "grade")]
    summary = {subject.lower(): dict.fromkeys([*"ABCDF", "passed"], 0) for subject in subjects}
    for text in inputs.texts(f"{rules['source']}/", f"/{rules['record']}").values():
        record = dict(line.split(": ", 1) for line in text.splitlines() if line)
        if record["Status"] != "enrolled":
            continue
        rows.append([record["Student ID"], record["Name"]])
        for subject in subjects:
            score = counted_score(record, subject, rules["retakes"])
            grade = "ABCDF"[sum(score < floor for floor in rules["floors"])]
            rows[-1] += [score, grade]
            summary[subject.lower()][grade] += 1
            summary[subject.lower()]["passed"] += grade <= rules["lowest_pass"]
    outputs = {
        rules["table"]: table_is(rows, any_order=slice(1, None)),
        rules["summary"]: json_is({"students": len(rows) - 1, "subjects": summary}),
    }
    return Expected(outputs=outputs)
