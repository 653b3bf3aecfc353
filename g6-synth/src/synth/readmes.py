"""`python -m synth.readmes`: each built-in generator's README, from a real task and its gold trajectory."""

import inspect
import re
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from g6.core import Call
from g6.core.files import read_json, read_text, write_atomically
from g6.core.terminal import run_command
from synth import generate_tasks
from synth.evaluation.results import Attempt, find_attempts
from synth.evaluation.solve import solve_tasks
from synth.evaluation.tasks import find_tasks
from synth.evaluation.timeline import Entry, timeline
from synth.generators import Generator
from synth.generators.filesystem import REGISTRY
from synth.service import Task
from synth.tree import read_tree

_SEED = 1
_SAMPLE_LINES = 12
_CALLS_A_TURN = 3
_ROOT = "/workspace"
# These tell when and by whom the copy was made, and would differ at every run.
_CIRCUMSTANTIAL = re.compile(r"^(created|accessed|permissions): .*\n?", re.MULTILINE)
_MODIFIED = re.compile(r"^modified: .*\n", re.MULTILINE)

_PAGE = """\
<!-- Written by `python -m synth.readmes`. Change the generator, then run that again. -->
# {key}

{summary}

MCPMark category: `{category}`. Verifier: {strategy}. The example below comes from:

```console
$ python -m synth.generate --n 1 --types {key} --difficulty easy --seed {seed} --no-llm
$ g6 synth solve
```

## Task

{description}

## Worked example

The environment:

{before}

After the solution:

{after}
{written}
## Gold trajectory

Scripted from the solution, not a model's, and run through the real filesystem server. Long turns are cut.

{trajectory}

The verifier then prints:

{verdict}
"""


def current_readmes() -> Iterator[tuple[Path, str]]:
    """Each README's path, and the text that it should have."""
    with tempfile.TemporaryDirectory(prefix="g6-") as scratch:
        root = Path(scratch)
        for generator in REGISTRY:
            generate_tasks(root, n=1, seed=_SEED, types=[generator.key], difficulty="easy")
        tasks = {task.generator: task for task in find_tasks(root)}
        solve_tasks(list(tasks.values()), root / "results", jobs=1, server=None, call=Call())
        attempts = {attempt.generator: attempt for attempt in find_attempts([root / "results"])}
        for generator in REGISTRY:
            path = Path(inspect.getfile(generator)).with_name("README.md")
            yield path, _readme(generator, tasks[generator.key], attempts[generator.key])


def _readme(generator: type[Generator], task: Task, gold: Attempt) -> str:
    before, solution = read_tree(task.environment), task.solution()
    description = read_text(task.folder / "description.md").strip()
    written = [
        f"\n`{path}`:\n\n{_fenced(_opening(text))}\n" for path, text in list(solution.writes.items())[:2]
    ]
    return _PAGE.format(
        key=generator.key,
        summary=generator.summary(),
        category=generator.category,
        strategy=generator.strategy,
        seed=_SEED,
        description="\n".join(f"> {line}".rstrip() for line in description.splitlines()),
        before=_fenced(before.draw(_ROOT)),
        after=_fenced(solution.applied_to(before).draw(_ROOT)),
        written="".join(written),
        trajectory=_fenced("\n".join(_trajectory(gold, task))),
        verdict=_fenced(gold.meta.execution_result.explanation),
    )


def _trajectory(gold: Attempt, task: Task) -> Iterator[str]:
    _, *entries = timeline(gold.steps())
    real_root = next(entry.text.splitlines()[-1] for entry in entries if entry.kind == "result")
    sets_times = read_json(task.folder / "meta.json")["synth"].get("mtimes")
    yield "👤 (the task above)"
    for _, alike in groupby(entries, key=lambda entry: entry.kind):
        turn = list(alike)
        for entry in turn[:_CALLS_A_TURN]:
            text = entry.text.replace(real_root, _ROOT)
            if entry.tool == "get_file_info":
                text = _CIRCUMSTANTIAL.sub("", text if sets_times else _MODIFIED.sub("", text))
            yield entry.model_copy(update={"text": text}).shortened(lines=6, characters=240).as_text()
        if turn[_CALLS_A_TURN:]:
            yield f"   … and {len(turn) - _CALLS_A_TURN} more"


def _opening(text: str) -> str:
    return Entry(kind="result", text=text).shortened(_SAMPLE_LINES, characters=800).text


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([f"{fence}text", *(line.rstrip() for line in text.rstrip().splitlines()), fence])


@click.command()
def readmes() -> None:
    """Write the README of each built-in generator beside its code."""
    for path, text in current_readmes():
        if not path.exists() or path.read_bytes() != text.encode():
            write_atomically(path, text.encode())
            click.echo(f"Wrote {path}")


if __name__ == "__main__":
    run_command(readmes)
