"""Files that share a long enough passage with the reference are listed, with where it is."""

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def longest_passage(text: str, reference: str, openings: set[str], shortest: int) -> str:
    """The longest piece of the text that is in the reference, if that has `shortest` characters."""
    longest = ""
    for start in range(len(text) - shortest + 1):
        if text[start : start + shortest] in openings:
            end = start + max(shortest, len(longest) + 1)
            while end <= len(text) and text[start:end] in reference:
                longest, end = text[start:end], end + 1
    return longest


def expect(inputs: Inputs, rules: Rules) -> Expected:
    reference, shortest = inputs.files[rules["reference"]].decode(), rules["shortest"]
    openings = {reference[start : start + shortest] for start in range(len(reference))}
    lines = []
    for path, text in inputs.texts(f"{rules['folder']}/").items():
        if passage := longest_passage(text, reference, openings, shortest):
            offset = reference.index(passage)
            place = offset if rules["unit"] == "character" else reference.count("\n", 0, offset)
            lines.append(f"{path.rpartition('/')[2]}{rules['separator']}{place + 1}")
    return Expected(outputs={rules["answer"]: lines_are(lines, any_order=slice(None))})
