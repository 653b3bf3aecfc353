"""The smallest files are joined under headers."""

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import text_is


def expect(inputs: Inputs, rules: Rules) -> Expected:
    texts = {path.rpartition("/")[2]: text for path, text in inputs.texts(suffix=rules["suffix"]).items()}
    preferred = sorted(texts, reverse=rules["ties"] == "last")
    chosen = sorted(sorted(preferred, key=lambda name: len(texts[name].encode()))[: rules["count"]])
    if rules["order"] == "size":
        chosen.sort(key=lambda name: len(texts[name].encode()))
    merged = "".join(f"{rules['header'].replace('<name>', name)}\n{texts[name]}" for name in chosen)
    return Expected(outputs={rules["output"]: text_is(merged)})
