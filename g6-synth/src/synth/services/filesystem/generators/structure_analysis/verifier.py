"""A folder tree is measured, and the figures are reported."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from synth.services.filesystem.judging.document import json_is
from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def leader(scores: Mapping[str, int], rules: Rules) -> str:
    best = max(scores.values())
    tied = sorted(path for path, score in scores.items() if score == best)
    return tied[0 if rules["ties"] == "first" else -1]


def expect(inputs: Inputs, rules: Rules) -> Expected:
    inside = f"{rules['root']}/"
    sizes = {
        path: len(data)
        for path, data in inputs.files.items()
        if path.startswith(inside) and not PurePosixPath(path).match(rules["ignored"])
    }
    depths = {path: path.count("/") for path in inputs.folders if path.startswith(inside)}
    held = Counter(path.rpartition("/")[0] for path in sizes)
    occupied = {path.rpartition("/")[0] for path in [*sizes, *depths]}
    figures = {
        "files": len(sizes),
        "folders": len(depths),
        "bytes": sum(sizes.values()),
        "depth": max(depths.values()),
        "deepest_folder": leader(depths, rules),
        "largest_file": leader(sizes, rules),
        "fullest_folder": leader(held, rules),
        "empty_folders": len(depths.keys() - occupied),
    }
    asked = {key: figures[key] for key in rules["figures"]}
    types = Counter(PurePosixPath(path).suffix[1:].lower() or rules["no_extension"] for path in sizes)
    if rules["report"].endswith(".json"):
        return Expected(outputs={rules["report"]: json_is({**asked, "extensions": types})})
    lines = [f"{key}{rules['separator']}{value}" for key, value in [*asked.items(), *types.items()]]
    return Expected(outputs={rules["report"]: lines_are(lines, any_order=slice(len(asked), None))})
