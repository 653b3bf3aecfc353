"""The `duplicate_finder` task."""

from pathlib import Path
from random import Random

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.duplicate_finder import verifier
from synth.services.filesystem.material import folder_tree
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

TARGETS = ("duplicates", "repeated", "copies", "to_review", "redundant")
TITLES = ("Gather the duplicate files", "Find the repeated documents", "Clear out the copies")
OPENINGS = (
    "Some documents here were saved more than once, under different names.",
    "Several people have dropped files into this folder, and some of the files are the same.",
    "After a messy restore from backup, this folder holds repeated files with unrelated names.",
)


class DuplicateFinder(RuleGenerator):
    """Move files with identical content into one folder."""

    category = "file_context"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        sizes = [
            rng.randint(2, self.scale(2, 3, 4))
            for _ in range(rng.randint(*self.scale((2, 3), (3, 5), (5, 7))))
        ]
        singles, lookalikes = rng.randint(*self.scale((3, 5), (5, 8), (9, 13))), self.scale(1, 2, 4)
        texts = [f"{text}\n" for text in llm.paragraphs(len(sizes) + singles, "workplace notes")]
        folders = folder_tree(rng, self.scale(0, 2, 6), depth=self.scale(1, 1, 3))
        names = llm.file_names(sum(sizes) + singles + lookalikes, "workplace notes")
        paths = [join(rng.choice(folders), f"{name}.txt") for name in rng.sample(names, len(names))]

        groups = [[paths.pop() for _ in range(size)] for size in sizes]
        files = {path: text for group, text in zip(groups, texts, strict=False) for path in group}
        decoys = [paths.pop() for _ in range(lookalikes)]
        files |= {path: _almost(text, rng) for path, text in zip(decoys, texts, strict=False)}
        files |= dict(zip(paths, texts[len(sizes) :], strict=True))
        rules = {"target": rng.choice(TARGETS), "keep": rng.choice(["none", "none", "first", "last"])}
        return lay_out(env_dir, rng, files, rules, groups=groups, decoys=decoys)

    def description(self, spec: Spec) -> str:
        target, keep = spec["rules"]["target"], spec["rules"]["keep"]
        which = "Move every file of every group there, leaving none of them behind."
        if keep != "none":
            which = (
                f"In each group, the file whose name (without its folder) comes {keep} in ASCII order "
                "stays where it is. Move all the others of the group there."
            )
        steps = [
            "Look at every file, in subfolders too, and find the groups of two or more whose contents are "
            "identical byte for byte. Files that differ in one character, or only in letter case or "
            "spacing, are not duplicates.",
            f"Create the folder `{target}/` at the top level. {which}",
            f"A moved file keeps its name and goes directly into `{target}/`. Files with no duplicate stay.",
        ]
        return describe(spec, TITLES, OPENINGS, steps, writes=False)

    def solution(self, spec: Spec) -> Changes:
        moved = {"none": slice(None), "first": slice(1, None), "last": slice(-1)}[spec["rules"]["keep"]]
        paths = [path for group in spec["groups"] for path in sorted(group, key=name_of)[moved]]
        return Changes(moves={path: join(spec["rules"]["target"], name_of(path)) for path in paths})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        first, *others = spec["groups"]
        misses = {
            "a lookalike taken": {**spec, "groups": [[*first, spec["decoys"][0]], *others]},
            "a group missed": {**spec, "groups": others},
            **{f"keeps {keep}": misread(spec, keep=keep) for keep in ("none", "first", "last")},
        }
        return {name: self.solution(miss) for name, miss in misses.items()}


def _almost(text: str, rng: Random) -> str:
    """The text with one word's case, one space or two words' order changed."""
    words = text.split(" ")
    at = rng.choice([index for index, word in enumerate(words[:-1]) if word.swapcase() != word])
    changes = [[words[at][0].swapcase() + words[at][1:], words[at + 1]], [f"{words[at]} ", words[at + 1]]]
    changes.append([words[at + 1], words[at]] if at + 2 < len(words) else changes[0])
    words[at : at + 2] = rng.choice([change for change in changes if change != words[at : at + 2]])
    return " ".join(words)
