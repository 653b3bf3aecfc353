"""The verifier of a composed task: reads the files, undoes their mess, and runs the chain's pieces."""

from synth.composing.checking.amendments import clauses_in_force
from synth.composing.checking.reading import read_entries
from synth.composing.checking.running import PieceCall, run_piece, run_pieces
from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import text_is


def expect(inputs: Inputs, rules: Rules) -> Expected:
    # A file that the task edits can't be found by its digest, so its first text comes with the rules.
    originals = rules["originals"]
    texts = {path: text.replace("\r\n", "\n") for path, text in (inputs.texts() | originals).items()}
    lookups = {name: read_entries(path, texts[path]) for name, path in rules["registers"].items()}
    entries = [
        entry
        for path, text in texts.items()
        if path.startswith(rules["folder"] + "/")
        for entry in read_entries(path, text)
    ]
    records = [
        entry | {name: int(entry[name]) for name in rules["numbers"]}
        for entry in run_pieces(rules["repairs"], entries, lookups)
    ]
    lookups[rules["records"]] = records
    calls = rules["calls"]
    if handbook := rules["handbook"]:

        def calls_of(code: str) -> list[PieceCall]:
            clauses = clauses_in_force(texts, code, handbook["today"])
            return [*rules["calls"], *(handbook["meanings"][code][text] for text in clauses)]

        lookups[handbook["source"]] = run_pieces(calls_of(handbook["source"]), records, lookups)
        calls = calls_of(handbook["code"])
    rows = run_pieces(calls[:-1], records, lookups)
    expected: Expected = run_piece(calls[-1], rows, texts)
    unedited = {path: text_is(text) for path, text in originals.items()}
    return expected._replace(outputs={**unedited, **expected.outputs})
