"""The `structure_analysis` task."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.structure_analysis import verifier
from synth.services.filesystem.material import (
    BINARY_EXTENSIONS,
    as_lines,
    binary_file,
    folder_tree,
    reversed_lines,
    text_of_size,
)
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import folder_of

FIGURES = {
    "files": "the number of files",
    "folders": "the number of folders, empty ones included, but not `{root}` itself",
    "bytes": "the files' exact total size in bytes",
    "depth": "the greatest depth of a folder, where one directly in `{root}` has depth 1",
    "deepest_folder": "the path of the most deeply nested folder, be it empty or not",
    "largest_file": "the path of the file with the most bytes",
    "fullest_folder": "the path of the folder with the most files directly in it, which may be `{root}`",
    "empty_folders": "the number of folders that hold no subfolder and no file that counts",
}
IGNORED = {".*": "starts with a dot", "*.tmp": "ends in `.tmp`", "*.bak": "ends in `.bak`"}
TITLES = ("Measure the folder tree", "Report on the folder structure", "Take stock of the files")
OPENINGS = (
    "Before `{root}/` moves to a new server, its owner wants some figures about it.",
    "Nobody knows what has built up in `{root}/` over the years.",
    "A storage audit needs a summary of `{root}/`.",
)


class File(NamedTuple):
    path: str
    size: int
    extension: str
    ignored: bool = False


class StructureAnalysis(RuleGenerator):
    """Measure a folder tree: counts, sizes, depth and file types, with ties and files to ignore."""

    category = "folder_structure"
    looks_at = ("metadata",)
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        root = rng.choice(["shared_drive", "workspace", "team_files", "storage"])
        # Both of these have a planted tie, so the tie-break always matters.
        tied = rng.choice(["deepest_folder", "largest_file"])
        others = [figure for figure in FIGURES if figure not in ("files", tied)]
        figures = [tied, *rng.sample(others, self.scale(1, 4, 6))]
        rules: dict[str, Any] = {
            "root": root,
            "report": f"{rng.choice(['structure', 'tree_report', 'figures'])}.{rng.choice(['txt', 'json'])}",
            "figures": ["files", *rng.sample(figures, len(figures))],
            "ignored": rng.choice(list(IGNORED)),
            "ties": rng.choice(["first", "last"]),
            "no_extension": rng.choice(["none", "other", "(none)"]),
            "separator": rng.choice([": ", "=", " = "]),
        }
        depth = rng.randint(*self.scale((2, 3), (3, 5), (5, 7)))
        folders = folder_tree(rng, depth + rng.randint(*self.scale((1, 2), (4, 7), (10, 14))), depth, root)
        planted = self._files(folders, rules["ignored"], llm, rng)
        # One ties with the deepest folder, and the other holds only a file to ignore.
        folders += [f"{folder_of(folders[depth])}/{rng.choice(['attic', 'unsorted'])}", f"{root}/cache"]
        planted.append(File(f"{root}/cache/{rules['ignored'].replace('*', 'session')}", 90, "", ignored=True))

        prose = llm.paragraphs(5)
        files: dict[str, str | bytes] = {"about.txt": as_lines(prose[:1])}
        for file in planted:
            if file.extension.lower() in BINARY_EXTENSIONS:
                files[file.path] = binary_file(rng, file.extension.lower(), file.size)
            else:
                files[file.path] = text_of_size(rng, prose, file.size, accented=rng.random() < 0.2)
        return lay_out(env_dir, rng, files, rules, empty_folders=folders, inventory=planted, tree=folders[1:])

    def _files(self, folders: list[str], ignored: str, llm: Content, rng: Random) -> list[File]:
        """Two files tie as the largest, a third is one byte short, and one to ignore is larger still."""
        largest = rng.randint(*self.scale((500, 900), (1100, 1800), (2000, 3000)))
        sizes = [largest, largest, largest - 1]
        sizes += [
            rng.randint(60, largest - 2) for _ in range(rng.randint(*self.scale((4, 6), (13, 18), (28, 36))))
        ]
        extensions = ["txt", *rng.sample(["md", "log", *BINARY_EXTENSIONS], self.scale(2, 3, 5))]
        oddities = [(f".{extensions[1].upper()}", extensions[1].upper()), ("", ""), (".old.txt", "txt")]
        endings = [(f".{each}", each) for each in extensions] * 2 + oddities[: self.scale(0, 2, 3)]
        junk, *names = llm.file_names(len(sizes) + 1)
        files = [File(f"{rng.choice(folders)}/{ignored.replace('*', junk)}", largest + 200, "", ignored=True)]
        for name, size in zip(names, sizes, strict=True):
            ending, extension = rng.choice(endings)
            # A file with no extension gets `-copy`, so that it can't have a folder's name.
            files.append(File(f"{rng.choice(folders)}/{name}{ending or '-copy'}", size, extension))
        return files

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        figures = [f"- `{key}`: {FIGURES[key].format(**rules)}" for key in rules["figures"]]
        paths = (
            f"A path starts with `{rules['root']}` and has no final slash. Where several tie, give the one "
            f"whose whole path comes {rules['ties']} in ASCII order."
        )
        if rules["report"].endswith(".json"):
            layout = (
                "as one JSON object. It has a key for each figure, with numbers as integers, and the key "
                "`extensions`, an object from each extension that occurs to its count. Its spacing and the "
                "order of its keys are free."
            )
        else:
            layout = (
                f"with one line `<figure>{rules['separator']}<value>` for each figure, in the order above. "
                f"Then add one line `<extension>{rules['separator']}<count>` for each extension that occurs, "
                "in any order. Write numbers as digits alone."
            )
        steps = [
            f"Look at everything under `{rules['root']}/`, at any depth, and nothing outside it. Ignore "
            f"every file whose name {IGNORED[rules['ignored']]}: it counts towards nothing below.",
            "\n".join(["Work out these figures:", *figures]),
            paths if any(FIGURES[key].startswith("the path") for key in rules["figures"]) else "",
            "Count the files by extension: what follows the last dot of the name, in lower case and without "
            f"the dot. Files with no dot in their name go under `{rules['no_extension']}`.",
            f"Write `{rules['report']}` at the top level, beside `{rules['root']}/`, {layout}",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, folders = spec["rules"], spec["tree"]
        files = [file for file in spec["inventory"] if not file.ignored]
        sizes = {file.path: file.size for file in files}
        homes = [folder_of(path) for path in sizes]

        def top(paths: Iterable[str], score: Callable[[str], int]) -> str:
            return max(sorted(paths, reverse=rules["ties"] == "last"), key=score)

        deepest = top(folders, lambda folder: folder.count("/"))
        in_use = {*homes, *map(folder_of, folders)}
        figures = {
            "files": len(files),
            "folders": len(folders),
            "bytes": sum(sizes.values()),
            "depth": deepest.count("/"),
            "deepest_folder": deepest,
            "largest_file": top(sizes, lambda path: sizes[path]),
            "fullest_folder": top(homes, homes.count),
            "empty_folders": sum(folder not in in_use for folder in folders),
        }
        report = {key: figures[key] for key in rules["figures"]}
        types = Counter(sorted(file.extension.lower() or rules["no_extension"] for file in files))
        if rules["report"].endswith(".json"):
            text = json.dumps({**report, "extensions": types}, indent=2) + "\n"
        else:
            text = as_lines(f"{key}{rules['separator']}{value}" for key, value in {**report, **types}.items())
        return Changes(writes={rules["report"]: text})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules, files = spec["rules"], spec["inventory"]
        misses = {
            "ignored files counted": {**spec, "inventory": [file._replace(ignored=False) for file in files]},
            "the other tie-break": misread(spec, ties="last" if rules["ties"] == "first" else "first"),
            "the root counted": {**spec, "tree": [rules["root"], *spec["tree"]]},
            "empty folders overlooked": {**spec, "tree": spec["tree"][:-2]},
            "sizes rounded": {
                **spec,
                "inventory": [file._replace(size=round(file.size, -1)) for file in files],
            },
            "files with no extension overlooked": {
                **spec,
                "inventory": [file for file in files if file.extension],
            },
        }
        return {name: self.solution(miss) for name, miss in misses.items()}

    def valid_variants(self, spec: Spec) -> dict[str, Changes]:
        def reordered(text: str) -> str:
            if spec["rules"]["report"].endswith(".json"):
                return json.dumps(json.loads(text), sort_keys=True)
            return reversed_lines(text, slice(len(spec["rules"]["figures"]), None))

        return {"another order": self.solution(spec).rewritten(reordered)}
