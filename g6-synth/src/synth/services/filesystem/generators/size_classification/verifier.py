"""Each file goes to the folder for its size."""

from bisect import bisect_left, bisect_right

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules


def expect(inputs: Inputs, rules: Rules) -> Expected:
    band_of = bisect_left if rules["limit_belongs_to"] == "smaller" else bisect_right
    moves = {}
    for path, data in inputs.files.items():
        folder = rules["bands"][band_of(rules["limits"], len(data))]
        moves[path] = f"{folder}/{path.rpartition('/')[2]}"
    return Expected(moves=moves)
