"""Many attempts at one task at once, and then a kill: what does each see, and what is left?"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from synth import generate_tasks
from synth.evaluation.trajectory import ToolResult
from synth.rl import Environment, Pool, find_tasks

_KEYS = {"filesystem": "uppercase", "postgres": "pg_permissions"}


def play_gold(environment: Environment) -> None:
    script = environment.gold()
    turn = next(script)
    while turn.calls:
        turn = script.send([environment.call(*call, plain=True) for call in turn.calls])


def leave_mark(environment: Environment, mark: str) -> None:
    if environment.task.service == "postgres":
        environment.call("execute_sql", {"sql": f"CREATE ROLE {mark}; CREATE TABLE {mark} ()"})
    else:
        environment.call("write_file", {"path": str(environment.root / mark), "content": ""})


def marks_seen(environment: Environment) -> set[str]:
    if environment.task.service == "postgres":
        sql = "SELECT rolname FROM pg_roles UNION SELECT relname FROM pg_class WHERE relkind = 'r'"
        shown = environment.call("execute_sql", {"sql": sql})
    else:
        shown = environment.call("list_directory", {"path": str(environment.root)})
    return {word for word in ToolResult("", shown).text.replace("'", " ").split() if word.startswith("mark_")}


def crowd(count: int) -> None:
    """Every other attempt solves the task. Each is scored, leaves a mark, and looks for the others'."""
    (task,), pool, together = find_tasks(), Pool(), threading.Barrier(count, timeout=3600)

    def attempt(number: int) -> tuple[bool, bool]:
        environment = pool.acquire(task)
        if number % 2:
            play_gold(environment)
        together.wait()
        scored_rightly = environment.score().reward == number % 2
        leave_mark(environment, f"mark_{number}")
        together.wait()
        return scored_rightly, marks_seen(environment) == {f"mark_{number}"}

    with ThreadPoolExecutor(count) as threads:
        right, alone = map(sum, zip(*threads.map(attempt, range(count)), strict=True))
    print(f"{count} at once: {right} scored rightly, {alone} saw only their own mark", flush=True)
    input()


def working_in(folder: Path) -> list[psutil.Process]:
    """The processes that were given `folder` for their temporary files, or that stand in it."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR") == str(folder) or Path(process.cwd()).is_relative_to(folder):
                found.append(process)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("service", choices=_KEYS)
    parser.add_argument("count", type=int)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return crowd(options.count)
    with tempfile.TemporaryDirectory() as tasks, tempfile.TemporaryDirectory() as scratch:
        temporary = Path(scratch).resolve()
        temporary.chmod(0o755)  # PostgreSQL may run as `nobody`.
        generate_tasks(tasks, n=1, types=[_KEYS[options.service]], difficulty="hard")
        command = [sys.executable, str(Path(__file__).resolve()), *sys.argv[1:], "--child"]
        env, pipe = {**os.environ, "TMPDIR": str(temporary)}, subprocess.PIPE
        with subprocess.Popen(command, cwd=tasks, env=env, stdin=pipe, stdout=pipe, text=True) as child:
            print(child.stdout.readline(), end="")
            before = len(working_in(temporary))
            child.kill()
        deadline = time.monotonic() + 600
        while (left := working_in(temporary)) and time.monotonic() < deadline:
            time.sleep(1)
        databases = len(list(temporary.glob("g6-postgres-*")))
        print(f"after SIGKILL: {len(left)} of {before} processes and {databases} database folders are left")
    return None


if __name__ == "__main__":
    main()
