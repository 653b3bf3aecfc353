"""`g6 synth run` beside MCPMark's own pipeline: the same tasks, scripted models and server version.

Compares every verdict, the time a task costs, and what MCPMark's aggregator makes of G6's results.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from synth import generate_tasks
from synth.evaluation.results import Attempt, find_attempts
from synth.services.filesystem.server import DEFAULT_VERSION, PACKAGE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.agents import replaying
from support.model_endpoint import API_KEY, model_endpoint

G6 = str(Path(sys.executable).with_name("g6"))
Model = Callable[[dict[str, Any]], Any]


def one_step_short(model: Model) -> Model:
    """The same replies, without the last call of any turn that moves or writes."""

    def reply(request: dict[str, Any]) -> Any:
        said = model(request)
        acts = said.tool_calls and said.tool_calls[-1][0] in ("move_file", "write_file")
        return replace(said, tool_calls=said.tool_calls[:-1]) if acts else said

    return reply


def timed(command: list[str], root: Path, env: Mapping[str, str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, env={**os.environ, **env}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


def seconds_a_task(attempts: list[Attempt]) -> float:
    """From the first task's start to the last one's end: server starts count, and imports don't."""
    times = [datetime.fromisoformat(moment) for attempt in attempts for moment in attempt.meta.time.values()]
    return (max(times) - min(times)).total_seconds() / len(attempts)


def compare(name: str, model: Model, root: Path, python: str) -> bool:
    shared = ["--k", "1", "--tasks", "synth", "--exp-name"]
    commands = {
        "g6": [G6, "synth", "run", "--model", "openai/scripted", "--jobs", "1", *shared],
        "mcpmark": [python, "-m", "pipeline", "--mcp", "filesystem", "--models", "openai/scripted", *shared],
    }
    verdicts, cost = {}, {}
    with model_endpoint(then=model) as endpoint:
        env = {
            "OPENAI_BASE_URL": endpoint.url,
            "OPENAI_API_KEY": API_KEY,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        for runner, command in commands.items():
            whole = timed([*command, f"{runner}-{name}"], root, env)
            attempts = find_attempts([root / "results" / f"{runner}-{name}"])
            verdicts[runner] = {attempt.task: attempt.outcome for attempt in attempts}
            cost[runner] = seconds_a_task(attempts)
            passes = sum(attempt.outcome == "pass" for attempt in attempts)
            print(
                f"{name:8}{runner:9}{passes}/{len(attempts)} pass,",
                f"{cost[runner]:.3f} s a task, {whole:.1f} s in all",
            )
    same = verdicts["g6"] == verdicts["mcpmark"]
    print(f"{name:8}same verdicts: {same}; time a task, G6 / MCPMark: {cost['g6'] / cost['mcpmark']:.2f}")
    return same


def aggregate(model: Model, root: Path, python: str) -> None:
    """Add a second, passing run to the do-nothing one, so that pass@1, pass@2 and pass^2 all differ."""
    with model_endpoint(then=model) as endpoint:
        timed(
            [G6, "synth", "run", "--k", "2", "--tasks", "synth", "--exp-name", "g6-idle"], root, endpoint.env
        )
    results = root / "results" / "g6-idle" / "openai" / "scripted__filesystem"
    aggregator = [python, "-m", "src.aggregators.aggregate_specific_results"]
    timed([*aggregator, "--result-dir", str(results), "--k", "2"], root, {})
    summary = json.loads((results / "summary.json").read_text())
    print(
        "MCPMark's aggregator on one idle and one replayed G6 run:",
        f"pass@1 {summary['pass@1']['avg']}, pass@2 {summary['pass@2']}, pass^2 {summary['pass^2']}",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcpmark", type=Path, help="a checkout of eval-sys/mcpmark, which is copied")
    parser.add_argument("python", help="a Python that has MCPMark's dependencies")
    parser.add_argument("--n", type=int, default=21, help="tasks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(
            shutil.copytree(options.mcpmark, Path(scratch, "mcpmark"), ignore=shutil.ignore_patterns(".*"))
        )
        # With the server installed here, MCPMark's `npx` spends no time on the registry.
        timed(["npm", "install", "--prefix", str(root), f"{PACKAGE}@{DEFAULT_VERSION}"], root, {})
        generate_tasks(root, n=options.n, seed=1, use_llm=False)
        timed([G6, "synth", "solve", "--tasks", "synth"], root, {})
        replay = replaying(root / "results" / "gold")
        models: dict[str, Model] = {
            "replay": replay,
            "short": one_step_short(replay),
            "idle": lambda _: "Done.",
        }
        agreed = [compare(name, model, root, options.python) for name, model in models.items()]
        aggregate(replay, root, options.python)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
