"""A tree's folders are mirrored without their files, some left out and some renamed."""

from collections import Counter

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def expect(inputs: Inputs, rules: Rules) -> Expected:
    files_in = Counter(path.rpartition("/")[0] for path in inputs.files)
    mirrors = {rules["source"]: rules["target"]}
    for folder in sorted(inputs.folders):
        parent, _, name = folder.rpartition("/")
        if parent in mirrors and files_in[folder] <= rules["most_files"]:
            suffix = rules["suffix"] if any(map(str.isdigit, name)) else ""
            mirrors[folder] = f"{mirrors[parent]}/{name}{suffix}"
    leaves = mirrors.keys() - {folder.rpartition("/")[0] for folder in mirrors}
    return Expected(
        outputs={f"{mirrors[leaf]}/{rules['marker']}": lines_are([leaf]) for leaf in sorted(leaves)}
    )
