"""The `uppercase` task."""

from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.uppercase import verifier
from synth.services.filesystem.material import as_lines, folder_tree, reversed_lines
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe, listed
from synth.tree import join

Line = list[str]
"""A line's words, each with the white space that comes before it."""

TITLES = ("Convert the notices to capitals", "Make upper-case copies", "Capitalise and count")
OPENINGS = (
    "An old display board can show only capital letters.",
    "These texts are going to a label printer that needs upper case.",
    "A telex gateway wants its messages in capitals, and charges by the word.",
)


class Uppercase(RuleGenerator):
    """Copy documents in upper case, and count their words."""

    category = "file_context"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        rules: dict[str, Any] = {
            "source": rng.choice(["notices", "messages", "originals", "texts"]),
            "target": rng.choice(["uppercase", "capitals", "converted", "upper"]),
            "report": rng.choice(["word_counts.txt", "counts.txt", "answer.txt"]),
            "separator": rng.choice([":", ",", "=", ";"]),
            "sorted": rng.random() < 0.5,
            "kept": self.scale([], [rng.choice("#>")], rng.sample("#>%", 2)),
        }
        count = rng.randint(*self.scale((3, 4), (6, 9), (11, 14)))
        decoys = self.scale(1, 2, 3)
        prose = llm.paragraphs(count + decoys, "staff notices")
        folders = folder_tree(rng, self.scale(0, 0, 3), depth=2, root=rules["source"])
        stems = [join(rng.choice(folders), name) for name in llm.file_names(count + decoys, "staff notices")]
        paths = [f"{stem}.txt" for stem in stems[:count]] + [f"{stem}.md" for stem in stems[count:]]
        documents = {
            path: self._lines(text, rules["kept"], rng) for path, text in zip(paths, prose, strict=True)
        }
        files = {path: as_lines(map("".join, lines)) for path, lines in documents.items()}
        return lay_out(env_dir, rng, files, rules, documents=documents, suffix=".txt")

    def _lines(self, text: str, marks: list[str], rng: Random) -> list[Line]:
        remaining, width = text.split(), rng.randint(7, 12)
        if self.difficulty != "easy":
            remaining.insert(rng.randrange(1, len(remaining)), "-")
        gaps = self.scale([" "], [" "] * 9 + ["  "], [" "] * 8 + ["  ", "\t"])
        lines = []
        for start in range(0, len(remaining), width):
            first, *others = remaining[start : start + width]
            lines.append([first, *(rng.choice(gaps) + word for word in others)])
        for mark in marks:
            lines.insert(
                rng.randint(0, len(lines)), [mark, " ref", f" {rng.choice('abkx')}-{rng.randint(10, 999)}"]
            )
        return lines

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        order = "in ASCII order of path" if rules["sorted"] else "in any order"
        steps = [
            f"For each file under `{rules['source']}/`, at any depth, whose name ends in `.txt`, write a "
            f"copy at the same relative path under `{rules['target']}/`, with the text in upper case. Keep "
            "the spaces, tabs and line breaks as they are, and don't change the case of file or folder "
            "names.",
            f"Lines that start with {listed(rules['kept'], 'or')} are copied unchanged."
            if rules["kept"]
            else "",
            "Count the words of each of those files, on all its lines. A word is any run of characters other "
            "than white space, so a mark that stands alone is a word and `follow-up` is one word.",
            f"Write `{rules['report']}` at the top level, with one line for each of them, {order}: "
            f"`<path>{rules['separator']}<count>`. The path is relative to `{rules['source']}/`.",
        ]
        return describe(spec, TITLES, OPENINGS, steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        writes, counts = {}, []
        for path, lines in sorted(spec["documents"].items()):
            if path.endswith(spec["suffix"]):
                relative = path.removeprefix(f"{rules['source']}/")
                converted = [
                    "".join(line if line[0] in rules["kept"] else map(str.upper, line)) for line in lines
                ]
                writes[join(rules["target"], relative)] = as_lines(converted)
                counts.append(f"{relative}{rules['separator']}{sum(map(len, lines))}")
        return Changes(writes={**writes, rules["report"]: as_lines(counts)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        solution, report = self.solution(spec), spec["rules"]["report"]
        misses = {
            "marked lines converted": self.solution(misread(spec, kept=[])),
            "other types taken": self.solution({**spec, "suffix": ""}),
            "a count off by one": solution.rewritten(
                lambda text: f"{text[:-2]}{int(text[-2]) ^ 1}\n", report
            ),
            "spacing tidied": solution.rewritten(lambda text: text.replace("  ", " ").replace("\t", " ")),
            "names in capitals": solution.rewritten(str.upper, report),
        }
        if spec["rules"]["sorted"]:
            misses["counts out of order"] = solution.rewritten(reversed_lines, report)
        return misses

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        if spec["rules"]["sorted"]:
            return {}
        return {"another order": self.solution(spec).rewritten(reversed_lines, spec["rules"]["report"])}
