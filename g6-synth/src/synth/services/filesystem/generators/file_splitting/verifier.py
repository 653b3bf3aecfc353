"""One file is cut into numbered parts."""

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import text_is


def expect(inputs: Inputs, rules: Rules) -> Expected:
    text, count = inputs.files[rules["source"]].decode(), int(rules["parts"])
    header, *units = text.splitlines(keepends=True) if rules["unit"] == "row" else ["", *text]
    share, spare = divmod(len(units), count)

    def start_of(part: int) -> int:
        spare_before = {
            "first": min(part, spare),
            "last": max(part - (count - spare), 0),
            "final": spare if part == count else 0,
        }
        return part * share + spare_before[rules["spare"]]

    outputs = {}
    for part in range(count):
        name = rules["pattern"].replace("NN", str(part + rules["first_number"]).zfill(2))
        outputs[name] = text_is(header + "".join(units[start_of(part) : start_of(part + 1)]))
    return Expected(outputs=outputs)
