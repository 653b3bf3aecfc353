"""The `time_classification` task."""

from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.time_classification import verifier
from synth.services.filesystem.material import BINARY_EXTENSIONS, as_lines, binary_file, folder_tree
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

FOLDERS = {
    "%Y/%m": "month",
    "%Y-%m": "month",
    "by_month/%Y_%m": "month",
    "%Y-%m-%d": "day",
    "%Y/%m/%d": "day",
    "%Y-Q{quarter}": "quarter",
    "%Y/q{quarter}": "quarter",
}
WHOLE_HOURS = (-600, -480, -420, -300, -180, 60, 120, 180, 480, 540, 600)
PART_HOURS = (-570, -210, 210, 330, 345, 570)
# An input's name has a hyphen only in a date, so these can't clash with one.
INDEXES = ("file-list.txt", "by-time.txt", "in-order.txt")
TITLES = ("Sort the files by date", "File everything by when it changed", "Build a dated archive")
OPENINGS = (
    "An office wants these files arranged by when they were last changed, in its own time zone.",
    "These files came off an old drive, and only their timestamps can be trusted.",
    "The records team archives files by their modification time.",
)
EPOCH = datetime(1970, 1, 1)
SECOND = timedelta(seconds=1)


class TimeClassification(RuleGenerator):
    """Move every file into the folder for its modification time in a stated zone, and index each folder."""

    category = "file_property"
    looks_at = ("metadata",)
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        rules: dict[str, Any] = {
            "folder": rng.choice(list(FOLDERS)),
            "offset": rng.choice(self.scale(WHOLE_HOURS, WHOLE_HOURS + PART_HOURS, PART_HOURS)),
            "index": None if self.difficulty == "easy" else rng.choice(INDEXES),
            "newest_first": rng.random() < 0.5,
        }
        local_times = self._local_times(FOLDERS[rules["folder"]], rng)
        folders = folder_tree(rng, self.scale(0, 2, 5), depth=self.scale(1, 1, 3))
        prose = llm.paragraphs(6)
        files: dict[str, str | bytes] = {}
        mtimes, named_dates = {}, {}
        for name, local in zip(llm.file_names(len(local_times)), local_times, strict=True):
            extension = rng.choice(["txt", "md", rng.choice(BINARY_EXTENSIONS)])
            decoy = local - timedelta(days=rng.randint(2, 200))
            is_dated = rng.random() < self.scale(0.1, 0.2, 0.35)
            stem = f"{name}_{decoy.date()}" if is_dated else name
            path = join(rng.choice(folders), f"{stem}.{extension}")
            if extension in BINARY_EXTENSIONS:
                files[path] = binary_file(rng, extension, rng.randint(100, 400))
            else:
                files[path] = as_lines([f"Started on {decoy.date()}", rng.choice(prose)])
            mtimes[path] = _timestamp(local, rules)
            if is_dated:
                named_dates[path] = _timestamp(decoy, rules)
        rules["mtimes"] = mtimes
        return lay_out(env_dir, rng, files, rules, mtimes=mtimes, named_dates=named_dates)

    def _local_times(self, period: str, rng: Random) -> list[datetime]:
        """Times on both sides of a few periods' first midnights, and some that are equal."""
        year, reach = rng.randint(2016, 2023), timedelta(days=1 if period == "day" else 25)
        months = (1, 4, 7, 10) if period == "quarter" else range(1, 13)
        times = []
        for month in rng.sample(months, self.scale(1, 2, 4)):
            midnight = datetime(year, month, rng.choice([1, 15, 28]) if period == "day" else 1)
            times += [midnight - SECOND, midnight]
            for spread in [timedelta(hours=5), reach] * rng.randint(2, self.scale(3, 3, 2)):
                times.append(midnight + SECOND * rng.randint(-spread // SECOND, spread // SECOND))
        return times + rng.sample(times, self.scale(0, 2, 4))

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        hours, minutes = divmod(abs(rules["offset"]), 60)
        sign, side = ("+", "ahead of") if rules["offset"] > 0 else ("-", "behind")
        period, pattern = FOLDERS[rules["folder"]], rules["folder"].format(quarter="<N>")
        for code, shown in [("%Y", "<YYYY>"), ("%m", "<MM>"), ("%d", "<DD>")]:
            pattern = pattern.replace(code, shown)
        quarters = " Quarter 1 is January to March, and so on." if period == "quarter" else ""
        order = "newest" if rules["newest_first"] else "oldest"
        index = (
            f"In each folder that received files, write `{rules['index']}`, with one line for each of those "
            "files: `<YYYY-MM-DD> <HH:MM:SS> <file name>`, giving its modification time in that same zone, "
            f"on the 24-hour clock. Put the {order} first, and files with equal times in ascending ASCII "
            "order of name."
        )
        steps = [
            "Find when each file was last modified. Go by that timestamp alone: not by the time of creation "
            "or access, nor by a date in a file's name or text.",
            f"Convert it to UTC{sign}{hours:02}:{minutes:02}, a fixed offset {side} UTC with no daylight "
            "saving. The tools may show times in another zone.",
            f"Move every file, from any depth and under the same name, directly into the folder for its "
            f"{period} in that zone: `{pattern}/`. For 5 August 2012 that would be "
            f"`{_folder(datetime(2012, 8, 5), rules)}/`.{quarters} A {period} begins at 00:00:00. Create "
            "only the folders that this needs.",
            index if rules["index"] else "",
        ]
        return describe(spec, TITLES, OPENINGS, steps, writes=bool(rules["index"]))

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        paths = sorted(rules["mtimes"], key=name_of)
        paths.sort(key=rules["mtimes"].get, reverse=rules["newest_first"])
        moves = {}
        indexes: dict[str, str] = {}
        for path in paths:
            local = EPOCH + timedelta(seconds=rules["mtimes"][path], minutes=rules["offset"])
            folder = _folder(local, rules)
            moves[path] = join(folder, name_of(path))
            if rules["index"]:
                index = join(folder, rules["index"])
                indexes[index] = indexes.get(index, "") + f"{local} {name_of(path)}\n"
        return Changes(moves=moves, writes=indexes)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules = spec["rules"]
        offset, mtimes = rules["offset"], rules["mtimes"]
        misses = {
            "left in UTC": misread(spec, offset=0),
            "the offset reversed": misread(spec, offset=-offset),
            "daylight saving applied": misread(spec, offset=offset + 60),
            "the offset's minutes dropped": misread(spec, offset=int(offset / 60) * 60),
            "midnight in the day before": misread(spec, mtimes={path: at - 1 for path, at in mtimes.items()}),
            "dates in names trusted": misread(spec, mtimes=mtimes | spec["named_dates"]),
            "the other order": misread(spec, newest_first=not rules["newest_first"]),
        }
        return {name: self.solution(miss) for name, miss in misses.items()}


def _timestamp(local: datetime, rules: dict[str, Any]) -> int:
    return (local - timedelta(minutes=rules["offset"]) - EPOCH) // SECOND


def _folder(local: datetime, rules: dict[str, Any]) -> str:
    return local.strftime(rules["folder"].format(quarter=(local.month - 1) // 3 + 1))
