from synth.services.filesystem.judging.judge import Expected
from synth.services.filesystem.judging.lines import lines_are


def odd_only(rows, registers, column):
    return [row for row in rows if str(row[column])[-1] in "13579"]


def flagged_void(entries, registers):
    return [entry for entry in entries if entry["void"] == "no"]


def write_sum(rows, texts, column):
    return Expected(outputs={"sum.txt": lines_are([str(sum(row[column] for row in rows))])})
