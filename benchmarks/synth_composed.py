"""Composed tasks: their variety, gold through the real server, and their cost beside the other generators."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from g6.core import Call
from synth import generate_tasks
from synth.evaluation.solve import solve_tasks
from synth.generators import filesystem
from synth.rl import find_tasks


def variety(out: Path, count: int, difficulty: str, seed: int, solved: int) -> None:
    summary = generate_tasks(out, n=count, types=["composed"], difficulty=difficulty, seed=seed)
    tasks = find_tasks(out)
    structures = [task.structure for task in tasks if task.structure]
    parts = Counter(part for structure in structures for part in structure.chain)
    sizes = [
        [path.stat().st_size for path in task.environment.rglob("*") if path.is_file()] for task in tasks
    ]
    print(f"{len(tasks)} {difficulty} tasks, {len({each.chain for each in structures})} different chains")
    print(f"{len(parts)} parts, of which the rarest is {parts.most_common()[-1]}")
    print(f"{len({each.world for each in structures})} worlds")
    print(f"median: {median(map(len, sizes)):.0f} files, {median(map(sum, sizes)) / 1000:.0f} kB")
    print(f"{summary.wrong_rejected} wrong answers rejected, {summary.valid_accepted} valid ones accepted")
    print(f"discards: {summary.discards}")
    for worked in (False, True) if solved else ():
        solving = solve_tasks(
            tasks[:solved], out / "results", jobs=2, server=None, call=Call(), worked=worked
        )
        print(f"{'worked' if worked else 'gold'} trajectories: {solving.solved} of {solved} pass")


def cost(out: Path, count: int, rounds: int, seed: int) -> None:
    keys = [generator.key for generator in filesystem.REGISTRY]
    rivals = {"composed": ["composed"], "the first 13": keys[:13], f"all {len(keys)}": keys}
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for round_ in range(rounds + 1):
        for name, types in rivals.items():
            before = time.process_time()
            generate_tasks(out / f"{name} {round_}", n=count, types=types, seed=seed + round_)
            times[name].append(1000 * (time.process_time() - before) / count)
    # The first round pays for imports.
    ms = {name: median(taken[1:]) for name, taken in times.items()}
    for name in rivals:
        print(f"{name:13}{ms[name]:6.1f} ms of CPU a task; composed is {ms['composed'] / ms[name]:.2f}x that")


def memory(out: Path) -> None:
    for count in (100, 10_000):
        flags = ["--no-llm", "--types", "composed", "--n", str(count), "--out", str(out / str(count))]
        process = subprocess.Popen(
            [sys.executable, "-m", "synth.generate", *flags], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The run failed.")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(f"{count:,} tasks: {megabytes:.0f} MB at the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["variety", "cost", "memory"])
    parser.add_argument("--tasks", type=int, help="default: 2,000 for variety, and 105 a round for cost")
    parser.add_argument("--difficulty", default="standard")
    parser.add_argument("--solved", type=int, default=0, help="how many to solve through the real server")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.measure == "variety":
            variety(Path(scratch), options.tasks or 2000, options.difficulty, options.seed, options.solved)
        elif options.measure == "cost":
            cost(Path(scratch), options.tasks or 105, 5, options.seed)
        else:
            memory(Path(scratch))


if __name__ == "__main__":
    main()
