"""Songs are scored from their records and ranked."""

import csv
import json
from decimal import Decimal

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import lines_are


def read_songs(path: str, text: str) -> list[dict[str, str]]:
    if path.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    if path.endswith(".json"):
        return [{key: str(value) for key, value in song.items()} for song in json.loads(text)]
    return [dict(line.split(": ", 1) for line in record.splitlines()) for record in text.split("\n\n")]


def expect(inputs: Inputs, rules: Rules) -> Expected:
    ranking = []
    for path, text in inputs.texts(f"{rules['library']}/").items():
        for song in read_songs(path, text):
            if song["status"] == "released":
                score = (
                    Decimal(song["rating"]) * rules["rating_weight"]
                    + Decimal(song["plays"]) / rules["plays_divisor"]
                    + Decimal(int(song["year"]) - rules["base_year"]) / 10
                )
                tie_break = song["title"] if rules["ties"] == "title" else -int(song["plays"])
                ranking.append((-score, tie_break, song["title"]))
    ranking.sort()
    scored = [f"{title}{rules['separator']}{-score:.2f}" for score, _, title in ranking]
    best = [title for _, _, title in ranking[: rules["top"]]]
    return Expected(outputs={rules["report"]: lines_are(scored + best)})
