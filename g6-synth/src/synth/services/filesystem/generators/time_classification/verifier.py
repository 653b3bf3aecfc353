"""Each file goes to the folder for the time at which it was modified, in a given zone."""

from datetime import datetime, timedelta, timezone

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def expect(inputs: Inputs, rules: Rules) -> Expected:
    zone = timezone(timedelta(minutes=rules["offset"]))
    moves = {}
    entries: dict[str, list[tuple[int, str, str]]] = {}
    for path in inputs.files:
        # The times are those of the original files, so an agent can't change the answer by touching one.
        modified = rules["mtimes"][path]
        local, name = datetime.fromtimestamp(modified, zone), path.rpartition("/")[2]
        folder = local.strftime(rules["folder"]).format(quarter=(local.month + 2) // 3)
        moves[path] = f"{folder}/{name}"
        rank = -modified if rules["newest_first"] else modified
        entries.setdefault(folder, []).append((rank, name, f"{local:%Y-%m-%d %H:%M:%S} {name}"))
    indexes = {
        f"{folder}/{rules['index']}": lines_are([line for _, _, line in sorted(listed)])
        for folder, listed in entries.items()
        if rules["index"]
    }
    return Expected(moves=moves, outputs=indexes)
