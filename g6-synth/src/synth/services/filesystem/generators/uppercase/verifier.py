"""Documents are copied in capitals, and their words counted."""

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def expect(inputs: Inputs, rules: Rules) -> Expected:
    outputs, counts = {}, []
    for path, text in inputs.texts(f"{rules['source']}/", ".txt").items():
        relative = path.partition("/")[2]
        lines = [
            line if line.startswith(tuple(rules["kept"])) else line.upper() for line in text.splitlines()
        ]
        outputs[f"{rules['target']}/{relative}"] = lines_are(lines)
        counts.append(f"{relative}{rules['separator']}{len(text.split())}")
    outputs[rules["report"]] = lines_are(counts, any_order=slice(0) if rules["sorted"] else slice(None))
    return Expected(outputs=outputs)
