"""The `structure_mirror` task."""

from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.structure_mirror import verifier
from synth.services.filesystem.material import folder_tree
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import folder_of, join, name_of

TITLES = (
    "Mirror the folder structure",
    "Make an empty skeleton of the tree",
    "Copy the layout, not the files",
)
OPENINGS = (
    "Next year's work needs the same folders as `{source}/`, without its files.",
    "A new team wants to start from the layout of `{source}/`.",
    "The layout of `{source}/` is to become a template.",
)


class StructureMirror(RuleGenerator):
    """Mirror a tree's folders without its files, leaving some out and renaming others."""

    category = "folder_structure"
    looks_at = ("names",)
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        source = rng.choice(["workspace", "records", "company_share", "project_tree"])
        most = rng.randint(2, 3)
        rules: dict[str, Any] = {
            "source": source,
            "target": rng.choice([f"{source}_mirror", "skeleton", "template"]),
            "most_files": most,
            "suffix": rng.choice(["_processed", "_dated", "-old"]),
            "marker": rng.choice(["placeholder.txt", "origin.txt", "ABOUT.txt"]),
        }
        plain = folder_tree(
            rng, rng.randint(*self.scale((4, 6), (9, 12), (16, 20))), self.scale(2, 3, 5), source
        )
        endings = {
            name_of(folder): rng.choice(["", "", f"_{rng.randint(2015, 2025)}", "_v2"])
            for folder in plain[2:]
        }
        endings[name_of(plain[1])] = f"_{rng.randint(2015, 2025)}"
        folders = ["/".join(name + endings.get(name, "") for name in folder.split("/")) for folder in plain]
        inner = set(map(folder_of, folders))
        counts = {folder: rng.randint(0 if folder in inner else 1, 2) for folder in folders}
        counts[folders[1]] = most
        counts |= dict.fromkeys(rng.sample(folders[2:], self.scale(1, 2, 3)), most + 1)

        names, prose = llm.file_names(sum(counts.values())), llm.paragraphs(6)
        files = {}
        for folder, count in counts.items():
            for _ in range(count):
                dot = "." if self.difficulty == "hard" and rng.random() < 0.2 else ""
                files[f"{folder}/{dot}{names.pop()}.{rng.choice(['txt', 'md'])}"] = f"{rng.choice(prose)}\n"
        return lay_out(env_dir, rng, files, rules, counts=counts)

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        source, target = rules["source"], rules["target"]
        steps = [
            f"Create `{target}/` at the top level, and inside it recreate the folders that are inside "
            f"`{source}/`, at every depth. Copy no files.",
            f"Leave out any folder that directly holds more than {rules['most_files']} files, together with "
            "everything below it. Hidden files count; subfolders and their files don't.",
            f"Where a folder's own name contains a digit, add `{rules['suffix']}` to the end of its name in "
            "the mirror.",
            f"In each mirrored folder that has no subfolder in the mirror, write `{rules['marker']}`. Its "
            f"one line is the path of the original folder, with no slash at either end, like `{source}/a/b`.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, counts = spec["rules"], spec["counts"]
        writes = {}

        def mirror(folder: str, copy: str) -> None:
            children = [
                each for each in counts if folder_of(each) == folder and counts[each] <= rules["most_files"]
            ]
            for child in children:
                has_digit = set(name_of(child)) & set("0123456789")
                mirror(child, join(copy, name_of(child) + (rules["suffix"] if has_digit else "")))
            if not children:
                writes[join(copy, rules["marker"])] = f"{folder}\n"

        mirror(rules["source"], rules["target"])
        return Changes(writes=writes)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, solution = spec["rules"], self.solution(spec)
        return {
            "threshold one higher": self.solution(misread(spec, most_files=rules["most_files"] + 1)),
            "threshold one lower": self.solution(misread(spec, most_files=rules["most_files"] - 1)),
            "nothing renamed": self.solution(misread(spec, suffix="")),
            "the mirror's path given": Changes(
                writes={path: f"{folder_of(path)}\n" for path in solution.writes}
            ),
            "no markers": Changes(folders=[folder_of(path) for path in solution.writes]),
        }
