"""Browser tasks from fresh seeds: gold and an idle model through the real server and Chromium.

With --mcpmark, each attempt is also judged by MCPMark's own verifier runner, from the same state.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from g6_synth_browser.generators import GENERATORS
from g6_synth_browser.judging import SERVED_STATE

from g6.core.llm import LLMCaller, ScriptedCaller
from synth import generate_tasks
from synth.evaluation.agent import AgentLimits, play
from synth.evaluation.solve import GOLD
from synth.evaluation.trajectory import encode_trajectory
from synth.rl import Environment, Task, find_tasks

# Run in MCPMark's checkout, by its Python.
MCPMARK_RUNNER = """
import json, os, sys
from pathlib import Path
from src.mcp_services.playwright.playwright_task_manager import PlaywrightTaskManager
manager = PlaywrightTaskManager(Path(sys.argv[1]))
verdicts = {}
for task in manager.discover_all_tasks():
    os.environ["MCP_MESSAGES"] = str(task.task_verification_path.with_name("messages.json"))
    verdicts[f"{task.category_id}__{task.task_id}"] = manager.execute_task(task, {"success": True}).success
Path(sys.argv[2]).write_text(json.dumps(verdicts))
"""


def attempt(task: Task, player: str) -> bool:
    """G6's verdict. The transcript and the site's state are left in the task's folder, for MCPMark."""
    with Environment(task) as environment:
        caller: LLMCaller = GOLD.caller_for(environment) if player == "gold" else ScriptedCaller("Done.")
        episode = play(caller, task.prompt, environment, AgentLimits(), lambda: None)
        if episode.outage:
            sys.exit(f"{task.name}: {episode.outage}")
        messages = encode_trajectory(episode.steps)
        (task.folder / "messages.json").write_bytes(messages)
        if (state := environment.root.with_name("state.json")).exists():
            shutil.copy(state, task.folder / SERVED_STATE)
        return environment.score(messages).passed


def mcpmark_verdicts(root: Path, checkout: Path, python: str) -> dict[str, bool]:
    command = [python, "-c", MCPMARK_RUNNER, str(root / "tasks"), str(root / "verdicts.json")]
    subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.DEVNULL)
    return dict(json.loads((root / "verdicts.json").read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, default=10, help="Tasks of each generator, over the difficulties."
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--mcpmark", type=Path, help="A checkout of eval-sys/mcpmark.")
    parser.add_argument("--python", default=sys.executable, help="The Python that has MCPMark's packages.")
    options = parser.parse_args()
    keys = [generator.key for generator in GENERATORS]
    totals: Counter[tuple[str, str]] = Counter()
    for offset, difficulty in enumerate(("standard", "hard", "easy")):
        if not (each := len(range(offset, options.seeds, 3))):
            continue
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as threads:
            root, seed = Path(scratch), options.seed + offset
            generate_tasks(
                root, n=each * len(keys), seed=seed, types=keys, difficulty=difficulty, use_llm=False
            )
            tasks = find_tasks(root)
            for player in ("gold", "idle"):
                passed = list(threads.map(attempt, tasks, [player] * len(tasks)))
                totals[player, "attempts"] += len(tasks)
                totals[player, "passed"] += sum(passed)
                if options.mcpmark:
                    theirs = mcpmark_verdicts(root, options.mcpmark, options.python)
                    same = (theirs[task.name] == ours for task, ours in zip(tasks, passed, strict=True))
                    totals[player, "with MCPMark's verdict"] += sum(same)
    for (player, what), count in totals.items():
        print(f"{player}: {count} {what}")


if __name__ == "__main__":
    main()
