"""What a task costs apart from the model: in G6's warm pool, and in MCPMark's pipeline with an idle model."""

import argparse
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from g6_synth_postgres.mcp_server import server_program
from synth_postgres import KEYS, server_for_mcpmark
from synth_runner import timed

from synth import generate_tasks
from synth.evaluation.results import find_attempts
from synth.rl import Pool, find_tasks
from synth.services.filesystem.server import DEFAULT_VERSION, PACKAGE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.model_endpoint import API_KEY, model_endpoint


def in_a_warm_pool(root: Path) -> float:
    """Reset, with the MCP server connected, and score."""
    tasks, seconds = find_tasks(root, "synth"), []
    with Pool() as pool:
        for task in [tasks[0], *tasks, *tasks]:
            start = time.perf_counter()
            with pool.environment(task) as environment:
                assert environment.tools and not environment.score().passed
            seconds.append(time.perf_counter() - start)
    return median(seconds[1:])


def in_mcpmark(root: Path, python: str, service: str) -> float:
    with (
        model_endpoint(then=lambda _: "Done.") as endpoint,
        server_for_mcpmark() if service == "postgres" else nullcontext({}) as variables,
    ):
        env = {
            **variables,
            "OPENAI_BASE_URL": endpoint.url,
            "OPENAI_API_KEY": API_KEY,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "PATH": f"{root / 'bin'}:{Path(shutil.which('npx') or '').parent}:/usr/bin:/bin",
        }
        options = [
            "--mcp",
            service,
            "--models",
            "openai/idle",
            "--k",
            "1",
            "--tasks",
            "synth",
            "--exp-name",
            "idle",
        ]
        timed([python, "-m", "pipeline", *options], root, env)
    attempts = find_attempts([root / "results" / "idle"])
    assert all(attempt.outcome == "fail" and attempt.meta.turn_count for attempt in attempts)
    return median(attempt.meta.task_execution_time for attempt in attempts)


def install_server(root: Path, service: str) -> None:
    """So that MCPMark spends no time on a registry. Its `pipx run` gets G6's installed postgres-mcp."""
    if service == "filesystem":
        timed(["npm", "install", "--prefix", str(root), f"{PACKAGE}@{DEFAULT_VERSION}"], root, {})
        return
    (root / "bin").mkdir()
    (root / "bin" / "pipx").write_text(f'#!/bin/sh\nshift 2\nexec {shlex.quote(server_program())} "$@"\n')
    (root / "bin" / "pipx").chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcpmark", type=Path, help="a checkout of eval-sys/mcpmark, which is copied")
    parser.add_argument("python", help="a Python that has MCPMark's dependencies")
    parser.add_argument("service", choices=["filesystem", "postgres"])
    parser.add_argument("--n", type=int, default=10, help="tasks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "mcpmark")
        shutil.copytree(options.mcpmark, root, ignore=shutil.ignore_patterns(".*"))
        install_server(root, options.service)
        generate_tasks(root, n=options.n, seed=1, types=KEYS if options.service == "postgres" else None)
        ours, theirs = in_a_warm_pool(root), in_mcpmark(root, options.python, options.service)
    print(f"{options.service}, median seconds: G6 {ours:.3f}, MCPMark {theirs:.3f}, or 1/{theirs / ours:.1f}")


if __name__ == "__main__":
    main()
