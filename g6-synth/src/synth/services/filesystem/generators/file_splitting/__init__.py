"""The `file_splitting` task."""

from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.file_splitting import verifier
from synth.services.filesystem.material import ACCENTED
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join

SPARE_RULES = {
    "first": "the first `r` parts get one extra {unit} each",
    "last": "the last `r` parts get one extra {unit} each",
    "final": "the last part gets all `r` extra {unit}s",
}
TITLES = ("Split the large file", "Cut one file into parts", "Prepare the file for a size-limited upload")
OPENINGS = (
    "`{source}` is too large for the system that has to import it.",
    "Several people will each review one part of `{source}`.",
    "A mail gateway rejects `{source}` in one piece.",
)


class FileSplitting(RuleGenerator):
    """Split a text or a table into numbered parts of nearly equal size."""

    category = "file_context"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        parts = rng.randint(*self.scale((3, 4), (5, 8), (9, 12)))
        unit = rng.choice(["row", "character"])
        spare = self.scale(0, rng.randint(2, parts - 1), rng.randint(2, parts - 1))
        if unit == "row":
            header, units = _table(llm, rng, parts * rng.randint(3, 6) + spare)
        else:
            size = parts * rng.randint(60, 140) + spare
            prose = [*llm.paragraphs(size // 100 + 1), *rng.sample(ACCENTED, self.scale(0, 0, 2))]
            text = " ".join(rng.sample(prose, len(prose)))
            header, units = "", [*(f"{text} " * 3)[: size - 1], "."]
        extension = "csv" if unit == "row" else "txt"
        stem = llm.file_names(1)[0]
        folder, prefix = (
            rng.choice(["split", "parts", "chunks", "pieces"]),
            rng.choice(["part", "split", "chunk"]),
        )
        rules: dict[str, Any] = {
            "source": join(
                rng.choice(self.scale([""], ["", "exports"], ["exports/latest"])), f"{stem}.{extension}"
            ),
            "unit": unit,
            "parts": parts,
            "spare": rng.choice(list(SPARE_RULES)),
            "pattern": f"{folder}/{prefix}_NN.{extension}",
            "first_number": self.scale(1, 1, rng.randint(0, 1)),
        }
        older = units[len(units) // 3 :]
        files = {rules["source"]: header + "".join(units), f"{stem}_old.{extension}": header + "".join(older)}
        return lay_out(env_dir, rng, files, rules, header=header, units=units, older=older)

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        unit, parts, first = rules["unit"], rules["parts"], rules["first_number"]
        what = (
            f"`{rules['source']}` is one line of text, with no line break at its end. Cut it, in order, into "
            f"{parts} parts by characters (not bytes), even in the middle of a word. Spaces count, and a "
            "part keeps any space at its start or end."
        )
        if unit == "row":
            what = (
                f"`{rules['source']}` has a header line and then one row on each line. Divide the rows, in "
                f"order and unchanged, into {parts} parts. Every part starts with the header line, which is "
                "not a row."
            )
        names = [rules["pattern"].replace("NN", f"{number:02d}") for number in (first, first + parts - 1)]
        steps = [
            what,
            f"Every part gets the same number of {unit}s. If dividing by {parts} leaves a remainder `r`, "
            f"{SPARE_RULES[rules['spare']].format(unit=unit)}.",
            f"Write the parts as `{names[0]}` to `{names[1]}`, numbered with two digits.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, units = spec["rules"], spec["units"]
        sizes = [len(units) // rules["parts"]] * rules["parts"]
        for extra in range(len(units) % rules["parts"]):
            sizes[{"first": extra, "last": -1 - extra, "final": -1}[rules["spare"]]] += 1
        writes = {}
        for number, size in enumerate(sizes, rules["first_number"]):
            writes[rules["pattern"].replace("NN", f"{number:02d}")] = spec["header"] + "".join(units[:size])
            units = units[size:]
        return Changes(writes=writes)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, units = spec["rules"], spec["units"]
        misses = {
            **{f"remainder to the {spare}": misread(spec, spare=spare) for spare in SPARE_RULES},
            "remainder dropped": {**spec, "units": units[: len(units) - len(units) % rules["parts"]]},
            "numbered from the other start": misread(spec, first_number=1 - rules["first_number"]),
            "header left out": {**spec, "header": ""},
            "the older file split": {**spec, "units": spec["older"]},
        }
        trimmed = self.solution(spec).rewritten(lambda text: text.strip(" "))
        return {"spaces trimmed": trimmed, **{name: self.solution(miss) for name, miss in misses.items()}}


def _table(llm: Content, rng: Random, count: int) -> tuple[str, list[str]]:
    """A header line and the rows' lines."""
    customers, first = llm.people(8), rng.randint(1000, 8000)
    rows = [
        f"{first + index},{rng.choice(customers)},{rng.randint(1, 40)},{rng.randint(300, 90000) / 100:.2f}\n"
        for index in range(count)
    ]
    return "order,customer,quantity,amount\n", rows
