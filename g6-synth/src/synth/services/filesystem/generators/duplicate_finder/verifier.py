"""Files with the same bytes are gathered in one folder."""

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules


def expect(inputs: Inputs, rules: Rules) -> Expected:
    names_by_content: dict[bytes, list[tuple[str, str]]] = {}
    for path, data in inputs.files.items():
        names_by_content.setdefault(data, []).append((path.rpartition("/")[2], path))
    moves = {}
    for group in names_by_content.values():
        if len(group) > 1:
            stays = {"none": None, "first": min(group), "last": max(group)}[rules["keep"]]
            moves.update({path: f"{rules['target']}/{name}" for name, path in group if (name, path) != stays})
    return Expected(moves=moves)
