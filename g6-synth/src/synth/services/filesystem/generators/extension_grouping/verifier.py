"""Each file goes to the folder for its extension, if enough files share that."""

from collections import Counter
from pathlib import PurePosixPath

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules


def expect(inputs: Inputs, rules: Rules) -> Expected:
    extensions = {path: PurePosixPath(path).suffix[1:].lower() for path in inputs.files}
    counts = Counter(extensions.values())
    moves = {}
    for path, extension in extensions.items():
        has_own_folder = extension and counts[extension] >= rules["fewest"]
        folder = rules["pattern"].replace("<ext>", extension) if has_own_folder else rules["rest"]
        moves[path] = f"{folder}/{PurePosixPath(path).name}"
    return Expected(moves=moves)
