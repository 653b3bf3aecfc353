"""RefactorBench's tasks in five projects, each done by one call and judged by the task's own tests.

Usage: refactorbench.py CHECKOUT [PART-OF-A-NAME...]. A call that is held is made again with G6's suggestions,
and `skip` where it has none. The tokens are those of the brief replies, all pages and both calls.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from g6.core import get_registry
from g6.core.faces.catalog import CATALOG

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.tokens import tokens

CALLS = Path(__file__).with_name("refactorbench_calls.jsonl")


def read_in_brief(op: str, args: dict) -> tuple[dict, int]:
    pages = [CATALOG.invoke("g6_read", {"component": "meta_programming", "op": op, "args": args}).to_dict()]
    while "next_page" in pages[-1]:
        pages.append(CATALOG.invoke("g6_read", {"cursor": pages[-1]["next_page"]["cursor"]}).to_dict())
    doubts = [group for page in pages for group in page.get("uncertain", ())]
    return pages[0] | {"uncertain": doubts}, sum(map(tokens, pages))


def attempt(task: dict, root: Path, test: Path) -> tuple[str, int, bool]:
    """What is lacking, or "" for a pass; the replies' tokens; and whether choices were needed."""
    args = {"root": str(root), **task["args"]}
    reply, spent = read_in_brief(task["op"], args)
    if was_held := reply["warning_card"]["code"] == "G6_E_SYNTAX_UNCERTAIN_USES":
        choices = {each["group"]: each["suggestion"] for each in reply["uncertain"] if "suggestion" in each}
        reply, more = read_in_brief(task["op"], args | {"uncertain": {"*": "skip", **choices}})
        spent += more
    if "edit_id" not in reply:
        return f"refused: {reply['warning_card']['message']}", spent, was_held
    edit = {"edit_id": reply["edit_id"], "dry_run": False}
    get_registry().invoke("meta_programming", "apply_edit", edit).raise_for_refusal()
    # The tests name files from a folder beside the project's own.
    judged = subprocess.run([sys.executable, "-B", test], cwd=root / "judge", capture_output=True, text=True)
    get_registry().invoke("meta_programming", "undo_edit", edit).raise_for_refusal()
    errors = [line[-200:] for line in judged.stderr.splitlines() if "Error" in line.partition(":")[0]]
    return "\n    ".join(dict.fromkeys(errors or ["failed"])) if judged.returncode else "", spent, was_held


if __name__ == "__main__":
    checkout, wanted = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    tasks = [
        task
        for task in map(json.loads, CALLS.read_text().splitlines())
        if any(part in task["task"] for part in wanted)
    ]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["G6_HOME"] = f"{scratch}/home"
        for task in tasks:
            folder = f"{task['project']}_refactor"
            root = Path(scratch, folder)
            if not root.exists():
                (shutil.copytree(checkout / "repositories" / folder, root, symlinks=True) / "judge").mkdir()
            test = checkout / "tests" / folder / f"{task['task']}.py"
            results.append(attempt(task, root, test) if "op" in task else ("no op does this", 0, False))
            lack, spent, was_held = results[-1]
            print(f"{task['task']}: {spent} tokens{', held' * was_held}, {lack or 'passes'}", flush=True)
    passed = [result for result in results if not result[0]]
    print(f"{len(passed)} of {len(results)} pass, {sum(held for *_, held in passed)} of them after choices")
    print(
        "median tokens of a task that was tried: "
        f"{statistics.median(spent for _, spent, _ in results if spent):.0f}"
    )
