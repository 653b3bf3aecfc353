"""The `music_report` task."""

import json
from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.music_report import verifier
from synth.services.filesystem.material import as_csv, as_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe

Song = dict[str, Any]

MOODS = words("""
    Amber Bitter Broken Distant Electric Golden Hollow Lonely Midnight Neon Paper Quiet Restless Silver Slow
""")
THINGS = words("""
    Avenue Carousel Echoes Fireworks Harbor Heart Highway Horizon Letters Lullaby Orchard Rain River Tide
""")
TITLES = ("Rank the songs", "Write the popularity report", "Score the music library")
OPENINGS = (
    "A radio station keeps its song records in `{library}/`, one folder for each artist.",
    "A small label wants a chart made from the song records under `{library}/`.",
    "The folder `{library}/` holds listening data for several artists.",
)


class MusicReport(RuleGenerator):
    """Score songs from their records and write a ranked report."""

    category = "desktop"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        rules: dict[str, Any] = {
            "library": rng.choice(["music", "library", "catalog", "artists"]),
            "report": rng.choice(["music_report.txt", "chart.txt", "ranking.txt", "popularity.txt"]),
            "rating_weight": rng.randint(2, 5),
            "plays_divisor": rng.choice([20, 25, 50, 100]),
            "base_year": rng.choice([1990, 1995, 2000]),
            "ties": rng.choice(["title", "plays"]),
            "separator": rng.choice([":", ";", "|", "="]),
            "top": rng.randint(3, 5),
        }
        count = rng.randint(*self.scale((7, 9), (14, 20), (26, 34)))
        titles = llm.phrases(count, "song titles", lambda: f"{rng.choice(MOODS)} {rng.choice(THINGS)}")
        songs = [_song(title, rng) for title in titles]
        for pair in range(self.scale(1, 2, 3)):
            _tie(songs[2 * pair], songs[2 * pair + 1], rules)
        for song in songs[count - self.scale(1, 2, 4) :]:
            song.update(status=rng.choice(["demo", "unreleased"]), rating=rng.randint(42, 50))
        rng.shuffle(songs)

        artists = [name.lower().replace(" ", "_") for name in llm.people(self.scale(2, 3, 5))]
        formats = rng.sample(["txt", "csv", "json"], self.scale(1, 2, 3))
        files = {}
        for number, artist in enumerate(artists):
            shelf = rng.choice(self.scale([""], ["", "singles/"], ["singles/", "live/", "albums/studio/"]))
            name = f"{shelf}songs.{formats[number % len(formats)]}"
            files[f"{rules['library']}/{artist}/{name}"] = _records(songs[number :: len(artists)], name)
        files["wishlist.txt"] = as_lines(
            ["Songs to hear again", *(f"- {title}" for title in sorted(titles)[:4])]
        )
        return lay_out(env_dir, rng, files, rules, songs=songs)

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        ties = "order them by title, in ASCII order"
        if rules["ties"] == "plays":
            ties = f"put the one with more plays first; if the plays are equal too, {ties}"
        steps = [
            f"Read every file under `{rules['library']}/`, at any depth. Each song has a `title`, `year`, "
            "`rating`, `plays` and `status`. Leave out every song whose status is not `released`.",
            f"Score each song exactly: `rating * {rules['rating_weight']} + plays / {rules['plays_divisor']} "
            f"+ (year - {rules['base_year']}) / 10`.",
            f"Rank the songs from the highest score to the lowest. Where scores are equal, {ties}.",
            f"Write `{rules['report']}` at the top level, with one line for each ranked song, in rank order: "
            f"`<title>{rules['separator']}<score>`. Spell the title as its record does, and give the score "
            "with exactly two decimals, such as `17.50`.",
            f"Straight after those lines, add the titles alone of the top {rules['top']} songs, best first, "
            "one on each line.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        songs = sorted(
            (song for song in spec["songs"] if song["status"] == "released"), key=lambda song: song["title"]
        )
        if rules["ties"] == "plays":
            songs.sort(key=lambda song: song["plays"], reverse=True)
        songs.sort(key=lambda song: _hundredths(song, rules), reverse=True)
        lines = [f"{song['title']}{rules['separator']}{_hundredths(song, rules) / 100:.2f}" for song in songs]
        return Changes(
            writes={rules["report"]: as_lines(lines + [song["title"] for song in songs[: rules["top"]]])}
        )

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules = spec["rules"]
        misses = {
            "demos ranked": {**spec, "songs": [{**song, "status": "released"} for song in spec["songs"]]},
            "the other tie-break": misread(spec, ties="plays" if rules["ties"] == "title" else "title"),
            "the base year off by one": misread(spec, base_year=rules["base_year"] + 1),
            "one top song too few": misread(spec, top=rules["top"] - 1),
        }
        return {name: self.solution(miss) for name, miss in misses.items()}


def _song(title: str, rng: Random) -> Song:
    """The rating is in tenths, which keeps the oracle's sums exact."""
    year, rating, plays = rng.randint(2003, 2024), rng.randint(20, 49), rng.randint(15, 480)
    return {"title": title, "year": year, "rating": rating, "plays": plays, "status": "released"}


def _hundredths(song: Song, rules: dict[str, Any]) -> int:
    rating, plays = (
        song["rating"] * rules["rating_weight"] * 10,
        song["plays"] * 100 // rules["plays_divisor"],
    )
    return int(rating + plays + (song["year"] - rules["base_year"]) * 10)


def _tie(one: Song, other: Song, rules: dict[str, Any]) -> None:
    """Gives both the same score, so that the two tie-breaks put them in opposite orders."""
    first, second = sorted([one, other], key=lambda song: song["title"])
    more_plays = first["plays"] + rules["plays_divisor"] // 5
    second.update(rating=first["rating"], year=first["year"] - 2, plays=more_plays)


def _records(songs: list[Song], name: str) -> str:
    records = [{**song, "rating": song["rating"] / 10} for song in songs]
    if name.endswith(".csv"):
        return as_csv([records[0].keys(), *(record.values() for record in records)])
    if name.endswith(".json"):
        return json.dumps(records, indent=2) + "\n"
    return "\n".join(as_lines(f"{key}: {value}" for key, value in record.items()) for record in records)
