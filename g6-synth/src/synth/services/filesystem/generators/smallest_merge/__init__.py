"""The `smallest_merge` task."""

from pathlib import Path
from random import Random

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.smallest_merge import verifier
from synth.services.filesystem.material import folder_tree, text_of_size
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

HEADERS = ("=== <name> ===", "## <name>", "[<name>]", "--- <name> ---", "FILE: <name>")
TITLES = ("Merge the smallest files", "Make a digest of the short notes", "Join the shortest documents")
OPENINGS = (
    "The short notes in this folder would be easier to read as one document.",
    "Someone wants the briefest of these files in a single digest.",
    "This folder is cluttered with small files, which are to be collected in one.",
)


class SmallestMerge(RuleGenerator):
    """Join the smallest files into one, each under a header."""

    category = "file_context"
    looks_at = ("metadata", "contents")
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        count = rng.randint(*self.scale((3, 4), (5, 8), (9, 12)))
        suffix, other = rng.sample([".txt", ".md", ".log"], 2)
        sizes = sorted(rng.sample(range(90, 700), count + rng.randint(*self.scale((3, 5), (6, 9), (12, 16)))))
        cutoff = sizes[count - 1]
        sizes[count] = self.scale(sizes[count], cutoff, cutoff)
        sizes[count + 1] = self.scale(sizes[count + 1], sizes[count + 1], cutoff + 1)
        endings = [suffix] * len(sizes) + self.scale([other], [other] * 2, [other, other, f"{suffix}.bak"])
        sizes += [rng.randint(40, 89) for _ in endings[len(sizes) :]]

        prose = llm.paragraphs(10)
        folders = folder_tree(rng, self.scale(0, 2, 5), depth=self.scale(1, 1, 3))
        files = {}
        for name, ending, size in zip(llm.file_names(len(sizes)), endings, sizes, strict=True):
            accented = self.difficulty == "hard" and rng.random() < 0.5
            files[join(rng.choice(folders), name + ending)] = text_of_size(rng, prose, size, accented)
        rules = {
            "count": count,
            "suffix": suffix,
            "ties": rng.choice(["first", "last"]),
            "order": rng.choice(["name", "size"]),
            "header": rng.choice(HEADERS),
            "output": rng.choice(
                ["MERGED-FILES.txt", "merged-content.txt", "short-notes.txt", "all-in-one.txt"]
            ),
        }
        return lay_out(env_dir, rng, files, rules, texts=files, sizes=dict(zip(files, sizes, strict=True)))

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        order = "in ASCII order of name"
        if rules["order"] == "size":
            order = f"from the smallest to the largest, and those of equal size {order}"
        steps = [
            f"Among the existing files whose names end in `{rules['suffix']}`, in subfolders too, pick the "
            f"{rules['count']} smallest by size in bytes. If files of equal size compete for the last place, "
            f"pick the one whose name comes {rules['ties']} in ASCII order. A file's name excludes its "
            "folder.",
            f"Write `{rules['output']}` at the top level, with the picked files {order}.",
            f"For each of them write the line `{rules['header']}`, with its name (extension included) in "
            "place of `<name>`, and then its lines unchanged. Put no blank line between one file and the "
            "next.",
        ]
        return describe(spec, TITLES, OPENINGS, steps)

    def solution(self, spec: Spec) -> Changes:
        rules, sizes = spec["rules"], spec["sizes"]
        ranked = sorted(
            (size, name_of(path), path) for path, size in sizes.items() if path.endswith(rules["suffix"])
        )
        cutoff = ranked[rules["count"] - 1][0]
        sure = [entry for entry in ranked if entry[0] < cutoff]
        tied = [entry for entry in ranked if entry[0] == cutoff]
        room = rules["count"] - len(sure)
        picked = sure + (tied[:room] if rules["ties"] == "first" else tied[-room:])
        if rules["order"] == "name":
            picked.sort(key=lambda entry: entry[1])
        parts = [
            rules["header"].replace("<name>", name) + "\n" + spec["texts"][path] for _, name, path in picked
        ]
        return Changes(writes={rules["output"]: "".join(parts)})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules = spec["rules"]
        misses = {
            "one file too many": misread(spec, count=rules["count"] + 1),
            "one file too few": misread(spec, count=rules["count"] - 1),
            "the other tie-break": misread(spec, ties="last" if rules["ties"] == "first" else "first"),
            "the other order": misread(spec, order="name" if rules["order"] == "size" else "size"),
            "other types taken": misread(spec, suffix=""),
            "characters counted": {
                **spec,
                "sizes": {path: len(text) for path, text in spec["texts"].items()},
            },
        }
        return {name: self.solution(miss) for name, miss in misses.items()}
