"""Generates PostgreSQL tasks, and scores gold and an idle agent on each: in G6, and by MCPMark's own code."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from g6_synth_postgres.generators import GENERATORS
from g6_synth_postgres.server import session, throwaway_server
from psycopg2.extensions import parse_dsn

from g6.core import Call
from synth import generate_tasks
from synth.evaluation.results import find_attempts
from synth.evaluation.solve import solve_tasks
from synth.rl import Pool, find_tasks

KEYS = [generator.key for generator in GENERATORS]


@contextmanager
def server_for_mcpmark() -> Iterator[dict[str, str]]:
    """The variables that point MCPMark at a throw-away server."""
    with throwaway_server() as url:
        with session(url, autocommit=True) as cursor:
            # MCPMark downloads its sample databases unless they exist.
            for name in ("employees", "chinook", "dvdrental", "sports", "lego"):
                cursor.execute(f"CREATE DATABASE {name}")
        parts = parse_dsn(url)
        names = {
            "HOST": "host",
            "PORT": "port",
            "USERNAME": "user",
            "PASSWORD": "password",
            "DATABASE": "dbname",
        }
        yield {f"POSTGRES_{name}": parts[part] for name, part in names.items()}


def generate(root: Path, each: int, seed: int) -> None:
    """One task of every kind for each seed, taking the difficulties in turn."""
    made = [
        generate_tasks(
            root, n=len(KEYS), seed=seed + n, types=KEYS, difficulty=("easy", "standard", "hard")[n % 3]
        )
        for n in range(each)
    ]
    metas = [json.loads(path.read_bytes())["synth"] for path in root.glob("tasks/*/*/synth_*/*/meta.json")]
    print(
        f"{len(metas)} tasks, {len({meta['environment_sha256'] for meta in metas})} different,",
        f"discarded {[run.discards for run in made if run.discards]};",
        f"{sum(run.wrong_rejected for run in made)} wrong answers rejected,",
        f"{sum(run.valid_accepted for run in made)} valid ones accepted",
        flush=True,
    )


def verdicts_in_g6(root: Path) -> dict[str, list[bool]]:
    """Whether gold passes through the real server, and whether doing nothing does."""
    tasks = find_tasks(root, "synth_pg")
    solve_tasks(tasks, root / "results" / "gold", jobs=1, server=None, call=Call())
    verdicts = {attempt.task: [attempt.outcome == "pass"] for attempt in find_attempts([root / "results"])}
    with Pool() as pool:
        for task in tasks:
            with pool.environment(task) as environment:
                verdicts[task.name].append(environment.score().passed)
    return verdicts


def verdicts_in_mcpmark(root: Path, python: str) -> dict[str, list[bool]]:
    replayer = Path(__file__).resolve().with_name("synth_postgres_mcpmark.py")
    with server_for_mcpmark() as variables:
        env = {**os.environ, **variables, "PYTHONPATH": str(root), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        subprocess.run([python, replayer], cwd=root, env=env, stdout=subprocess.DEVNULL, check=True)
    return dict(json.loads((root / "verdicts.json").read_bytes()))


def show(runner: str, verdicts: dict[str, list[bool]]) -> None:
    gold, idle = map(sum, zip(*verdicts.values(), strict=True))
    print(f"{runner}: gold passes {gold} of {len(verdicts)}, idle passes {idle}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcpmark", type=Path, help="a checkout of eval-sys/mcpmark, which is copied")
    parser.add_argument("python", help="a Python that has MCPMark's dependencies")
    parser.add_argument("--each", type=int, default=10, help="seeds for each generator")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "mcpmark")
        shutil.copytree(options.mcpmark, root, ignore=shutil.ignore_patterns(".*"))
        with throwaway_server() as server:
            os.environ["G6_POSTGRES_URL"] = server
            generate(root, options.each, options.seed)
        show("G6", ours := verdicts_in_g6(root))
        show("MCPMark", theirs := verdicts_in_mcpmark(root, options.python))
        print(f"same verdicts: {ours == theirs}")


if __name__ == "__main__":
    main()
