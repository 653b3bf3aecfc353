"""The `extension_grouping` task."""

import json
from collections.abc import Callable
from pathlib import Path
from random import Random

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.extension_grouping import verifier
from synth.services.filesystem.material import BINARY_EXTENSIONS, as_csv, binary_file, folder_tree
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

EXTENSIONS = ("txt", "md", "csv", "json", "log", "html", *BINARY_EXTENSIONS)
FOLDERS = (
    ("<ext>_files", "other_files"),
    ("by_type/<ext>", "by_type/other"),
    ("type_<ext>", "unsorted"),
    ("sorted/<ext>_files", "sorted/leftovers"),
)
TITLES = ("Group the files by extension", "Sort by file type", "One folder for each file type")
OPENINGS = (
    "This download folder has never been tidied.",
    "A colleague left behind a folder with files of every type in it.",
    "These files are to be archived by type.",
)


class ExtensionGrouping(RuleGenerator):
    """Move every file into the folder for its extension."""

    category = "file_property"
    looks_at = ("names",)
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        fewest = self.scale(1, 2, rng.randint(2, 3))
        common = self.scale(2, 3, 5)
        counts = [rng.randint(fewest + 1, fewest + 3) for _ in range(common)] + [fewest, max(fewest - 1, 1)]
        kinds = rng.sample(EXTENSIONS, len(counts))
        extensions = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
        stems = llm.file_names(len(extensions))
        names = {f"{stem}.{extension}": extension for stem, extension in zip(stems, extensions, strict=True)}
        if self.difficulty != "easy":
            for name, extension in rng.sample(sorted(names.items()), self.scale(0, 3, 6)):
                stem = name.partition(".")[0]
                disguises = [f"{stem}.{extension.upper()}", f"{stem}.{rng.choice(kinds)}.{extension}"]
                names[rng.choice(disguises)] = names.pop(name)
        bare = rng.sample(["README", "LICENSE", "CHANGELOG", "TODO", "AUTHORS"], self.scale(1, 2, 3))
        names |= dict.fromkeys(bare + self.scale([], [], [f".{kinds[0]}"]), "")

        prose = llm.paragraphs(8)
        folders = folder_tree(rng, self.scale(0, 2, 6), depth=self.scale(1, 1, 3))
        planted = {join(rng.choice(folders), name): extension for name, extension in names.items()}
        files = {
            path: _content(path, extension, rng.choice(prose), rng) for path, extension in planted.items()
        }
        pattern, rest = rng.choice(FOLDERS)
        rules = {"pattern": pattern, "rest": rest, "fewest": fewest}
        return lay_out(env_dir, rng, files, rules, extensions=planted)

    def description(self, spec: Spec) -> str:
        pattern, rest, fewest = (spec["rules"][rule] for rule in ("pattern", "rest", "fewest"))
        which = "each extension" if fewest == 1 else f"each extension that at least {fewest} files have"
        rarer = "" if fewest == 1 else ", and those whose extension is rarer than that,"
        steps = [
            "Find the extension of every file, in subfolders too and hidden ones included. It is what "
            "follows the last dot of the name, in lower case. A name with no dot, or whose only dot comes "
            "first, has no extension.",
            f"For {which}, create `{pattern}/` (for example `{pattern.replace('<ext>', 'rtf')}/`) and "
            "move the files with that extension into it.",
            f"Move the files with no extension{rarer} into `{rest}/`.",
            "Each file goes directly into its new folder, and keeps its name exactly, letter case included.",
        ]
        return describe(spec, TITLES, OPENINGS, steps, writes=False)

    def solution(self, spec: Spec) -> Changes:
        rules, extensions = spec["rules"], list(spec["extensions"].values())
        moves = {}
        for path, extension in spec["extensions"].items():
            is_rare = not extension or extensions.count(extension) < rules["fewest"]
            folder = rules["rest"] if is_rare else rules["pattern"].replace("<ext>", extension)
            moves[path] = join(folder, name_of(path))
        return Changes(moves=moves)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        def read_as(extension_of: Callable[[str], str]) -> Spec:
            return {**spec, "extensions": {path: extension_of(name_of(path)) for path in spec["extensions"]}}

        misses = {
            "letter case kept": read_as(lambda name: name[1:].rpartition(".")[2] if "." in name[1:] else ""),
            "split at the first dot": read_as(lambda name: name.partition(".")[2].lower()),
            "threshold one higher": misread(spec, fewest=spec["rules"]["fewest"] + 1),
            "threshold one lower": misread(spec, fewest=spec["rules"]["fewest"] - 1),
        }
        return {name: self.solution(miss) for name, miss in misses.items()}


def _content(path: str, extension: str, paragraph: str, rng: Random) -> str | bytes:
    if extension in BINARY_EXTENSIONS:
        return binary_file(rng, extension, rng.randint(200, 900))
    title = name_of(path).partition(".")[0].replace("_", " ").capitalize()
    forms = {
        "md": f"# {title}\n\n{paragraph}\n",
        "csv": as_csv([("subject", "note"), (title, paragraph)]),
        "json": json.dumps({"subject": title, "note": paragraph}) + "\n",
        "html": f"<h1>{title}</h1>\n<p>{paragraph}</p>\n",
    }
    return forms.get(extension, f"{title}\n{paragraph}\n".lstrip())
