"""The `pattern_matching` task."""

from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.content.offline import SENTENCES
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.pattern_matching import verifier
from synth.services.filesystem.material import as_lines, reversed_lines
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join

TITLES = ("Find the copied passages", "Which files quote the reference?", "Trace the borrowed text")
OPENINGS = (
    "Some of the files in `{folder}/` borrow wording from `{reference}`.",
    "An editor suspects that text from `{reference}` was pasted into the files in `{folder}/`.",
    "The files in `{folder}/` quote `{reference}`, some at length and some inexactly.",
)


class PatternMatching(RuleGenerator):
    """List the files that share a long passage with a reference text."""

    category = "file_context"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        shortest = rng.randint(40, 48)
        rules: dict[str, Any] = {
            "reference": rng.choice(
                ["reference.txt", "source_text.txt", "master_copy.txt", "large_file.txt"]
            ),
            "folder": rng.choice(["submissions", "candidates", "letters", "articles"]),
            "answer": rng.choice(["answer.txt", "matches.txt", "findings.txt"]),
            "separator": rng.choice([",", ":", ";"]),
            "unit": rng.choice(self.scale(["line"], ["line", "character"], ["character"])),
            "shortest": shortest,
        }
        # Offline, two sets of sentences keep the files from matching the reference by chance.
        sentences = [sentence for sentence in SENTENCES if "{goal}" not in sentence]
        rng.shuffle(sentences)
        lines = llm.paragraphs(self.scale(5, 8, 12), "an annual report", sentences[::2])
        reference = as_lines(lines)

        def passage(length: int) -> str:
            line = rng.choice([line for line in lines if len(line) >= length] or [max(lines, key=len)])
            starts = [at + 1 for at in range(len(line) - length) if line[at] == " "]
            return line[rng.choice([0, *starts]) :][:length]

        longer = [
            rng.randint(shortest + 1, shortest + 30)
            for _ in range(rng.randint(*self.scale((1, 2), (3, 5), (6, 8))))
        ]
        exact = [passage(length) for length in [shortest, shortest - 1, *longer]]
        exact += [passage(rng.randint(15, shortest - 2)) for _ in range(self.scale(2, 4, 7))]
        inexact = [passage(shortest + 10) for _ in range(self.scale(1, 2, 4))]
        quotations = exact + [_miscopied(text) for text in inexact]
        names = [f"{name}.txt" for name in llm.file_names(len(quotations), "letters to an editor")]
        fillers = llm.paragraphs(len(quotations), "letters to an editor", sentences[1::2])
        # No paragraph has a quotation mark, so a shared passage ends exactly at the marks.
        files = {
            join(
                rules["folder"], name
            ): f'{filler}\n{rng.choice(["It says", "I noted", "See"])} "{quotation}" there.\n'
            for name, filler, quotation in zip(names, fillers, quotations, strict=True)
        }
        return lay_out(
            env_dir,
            rng,
            {**files, rules["reference"]: reference},
            rules,
            reference=reference,
            passages=dict(zip(names, exact, strict=False)),
            miscopied=dict(zip(names[len(exact) :], inexact, strict=True)),
            counted_from=1,
        )

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        place = "the number of the line on which it starts. The first line is 1"
        if rules["unit"] == "character":
            place = (
                "the position of its first character. The file's first character is 1, and a line break "
                "counts as one"
            )
        steps = [
            f"A file in `{rules['folder']}/` matches if {rules['shortest']} or more consecutive characters "
            f"of it also appear in `{rules['reference']}`. The comparison is exact: letter case, spaces and "
            "punctuation all count.",
            "For each matching file, take the longest passage that it shares with the reference (there is "
            f"only one), find where that first appears in `{rules['reference']}`, and note {place}.",
            f"Write `{rules['answer']}` at the top level, with one line for each matching file, in any "
            f"order: `<name>{rules['separator']}<number>`. The name has its extension and no folder.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, lines = spec["rules"], []
        for name, passage in sorted(spec["passages"].items()):
            if len(passage) >= rules["shortest"]:
                before = spec["reference"].partition(passage)[0]
                place = len(before) if rules["unit"] == "character" else before.count("\n")
                lines.append(f"{name}{rules['separator']}{place + spec['counted_from']}")
        return Changes(writes={rules["answer"]: as_lines(lines)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        shortest = spec["rules"]["shortest"]
        misses = {
            "threshold one higher": misread(spec, shortest=shortest + 1),
            "threshold one lower": misread(spec, shortest=shortest - 1),
            "counted from zero": {**spec, "counted_from": 0},
            "letter case ignored": {**spec, "passages": spec["passages"] | spec["miscopied"]},
        }
        return {name: self.solution(miss) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        return {"another order": self.solution(spec).rewritten(reversed_lines)}


def _miscopied(passage: str) -> str:
    """With the case of one letter near the middle changed, so that neither half is long enough."""
    letters = [at for at in range(1, len(passage)) if passage[at - 1 : at + 1].isalpha()]
    at = min(letters, key=lambda at: abs(at - len(passage) // 2))
    return passage[:at] + passage[at].swapcase() + passage[at + 1 :]
