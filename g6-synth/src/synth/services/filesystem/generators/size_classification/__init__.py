"""The `size_classification` task."""

from pathlib import Path
from random import Random

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.size_classification import verifier
from synth.services.filesystem.material import (
    BINARY_EXTENSIONS,
    binary_file,
    folder_tree,
    text_of_size,
)
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

BANDS = (
    ("tiny_files", "small_files", "medium_files", "large_files"),
    ("size_xs", "size_s", "size_m", "size_l"),
    ("by_size/tiny", "by_size/light", "by_size/middling", "by_size/heavy"),
)
TITLES = ("Sort the files by size", "Classify files by their size", "File everything by size")
OPENINGS = (
    "The storage team wants this folder split up by file size.",
    "Before an upload, the files here have to be put into size bands.",
    "This folder holds documents and media of all sizes, mixed together.",
)


class SizeClassification(RuleGenerator):
    """Move every file into the folder for its size."""

    category = "file_property"
    looks_at = ("metadata",)
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        ranges = self.scale(
            [(200, 400), (600, 950)], [(250, 700), (1100, 1900)], [(200, 600), (1100, 1600), (2100, 2900)]
        )
        limits = [rng.randrange(low, high, self.scale(50, 10, 1)) for low, high in ranges]
        sizes = [limit + step for limit in limits for step in (-1, 0, 1)]
        sizes += [
            rng.randint(40, limits[-1] + 600)
            for _ in range(rng.randint(*self.scale((2, 4), (7, 12), (14, 22))))
        ]
        prose = llm.paragraphs(6)
        folders = folder_tree(rng, self.scale(0, 2, 6), depth=self.scale(1, 1, 3))
        files: dict[str, str | bytes] = {}
        for name, size in zip(llm.file_names(len(sizes)), sizes, strict=True):
            extension = rng.choice(["txt", "txt", "md", "log", rng.choice(BINARY_EXTENSIONS)])
            path = join(rng.choice(folders), f"{name}.{extension}")
            if extension in BINARY_EXTENSIONS:
                files[path] = binary_file(rng, extension, size)
            else:
                files[path] = text_of_size(rng, prose, size, accented=rng.random() < self.scale(0, 0.2, 0.5))
        planted = dict(zip(files, sizes, strict=True))
        if self.difficulty == "hard":
            hidden = join(rng.choice(folders), ".keep")
            files[hidden], planted[hidden] = "", 0
        rules = {
            "limits": limits,
            "bands": list(rng.choice(BANDS)[-len(limits) - 1 :]),
            "limit_belongs_to": rng.choice(["smaller", "larger"]),
        }
        return lay_out(env_dir, rng, files, rules, sizes=planted)

    def description(self, spec: Spec) -> str:
        limits, bands = spec["rules"]["limits"], spec["rules"]["bands"]
        above, below = ("at least", "less than")
        if spec["rules"]["limit_belongs_to"] == "smaller":
            above, below = ("more than", "at most")
        rows = []
        for band, low, high in zip(bands, [None, *limits], [*limits, None], strict=True):
            bounds = [f"{word} {limit} bytes" for word, limit in [(above, low), (below, high)] if limit]
            rows.append(f"- `{band}/`: {' and '.join(bounds)}")
        steps = [
            "\n".join(["Create these folders, each for the files of its size:", *rows]),
            "Move every file directly into its folder, under the same name. That includes files in "
            "subfolders, hidden files and empty ones, whatever their type.",
            "Go by the exact size in bytes, not by a rounded size or a count of characters.",
        ]
        return describe(spec, TITLES, OPENINGS, steps, writes=False)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        first_sizes = [limit + (rules["limit_belongs_to"] == "smaller") for limit in rules["limits"]]
        moves = {}
        for path, size in spec["sizes"].items():
            band = rules["bands"][sum(size >= first for first in first_sizes)]
            moves[path] = join(band, name_of(path))
        return Changes(moves=moves)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        limits = spec["rules"]["limits"]
        misses = {
            "subfolders skipped": {**spec, "sizes": {p: n for p, n in spec["sizes"].items() if "/" not in p}}
        }
        for index, limit in enumerate(limits):
            for step in (-1, 1):
                shifted = [*limits[:index], limit + step, *limits[index + 1 :]]
                misses[f"limit {index + 1} off by {step}"] = misread(spec, limits=shifted)
        return {name: self.solution(miss) for name, miss in misses.items()}
