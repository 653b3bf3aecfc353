"""Tasks in Harbor's format: an instruction, an image, a test script and a solution script."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from g6.core import Call, Output, Refusal, WarningCard
from g6.core.files import read_bytes, staged_directory
from synth.evaluation.agent import AgentLimits
from synth.evaluation.codes import EXPORTED, NO_TASKS
from synth.service import Container, Task
from synth.service.registry import service_named

_IMAGE = """\
FROM debian:13-slim
ENV TZ=UTC LANG=C.UTF-8
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {packages}
RUN useradd --create-home agent && install -d -o agent /workspace
WORKDIR /workspace
"""
_TEST = """\
#!/bin/bash
cd /tests
echo [] > messages.json
export MCP_MESSAGES=$PWD/messages.json
(
set -e
{verify}
)
echo $(($? == 0)) > /logs/verifier/reward.txt
"""


class HarborExport(Output):
    folder: str
    tasks: int
    left_out: dict[str, int]

    def card(self) -> WarningCard:
        message = f"Wrote {self.tasks} Harbor task(s) to {self.folder}. No image was built."
        for why, count in self.left_out.items():
            message += f" Left out {count} {why}."
        advice = f"Try them with `harbor run --path {self.folder} --agent oracle`."
        return WarningCard(EXPORTED, message, next=advice)


def export_harbor(tasks: Sequence[Task], folder: Path, call: Call) -> HarborExport:
    left_out: Counter[str] = Counter()
    times_named: Counter[str] = Counter()
    with staged_directory(folder) as staging:
        for done, task in enumerate(tasks):
            call.progress(done, len(tasks))
            if (container := service_named(task.service).container(task)) is None:
                left_out[f"of the service {task.service}, which has no container"] += 1
                continue
            # Harbor's names are ASCII, and a task's own may recur in another suite or service.
            name = re.sub(r"[^a-z0-9_]+", "-", task.name.lower()).strip("-_") or "task"
            times_named[name] += 1
            name += f".{times_named[name]}" if times_named[name] > 1 else ""
            for path, data in _files(task, name, container).items():
                target = staging / name / path
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
                if target.suffix == ".sh":
                    target.chmod(0o755)
        if not times_named:
            raise Refusal(NO_TASKS, f"There is nothing to export: the tasks are {' or '.join(left_out)}.")
    return HarborExport(folder=str(folder), tasks=times_named.total(), left_out=left_out)


def _files(task: Task, name: str, container: Container) -> dict[str, bytes]:
    packages = " ".join(["ca-certificates", "python3", *container.packages])
    texts = {
        "instruction.md": f"{task.prompt}\n\n{container.note}\n",
        "task.toml": _configuration(task, name, container),
        "environment/Dockerfile": _IMAGE.format(packages=packages) + container.dockerfile,
        "tests/test.sh": _TEST.format(verify=container.verify),
    }
    if container.solve is not None:
        texts["solution/solve.sh"] = f"#!/bin/bash\nset -e\n{container.solve}\n"
    # A verifier that G6 did not write may read files beside it.
    beside = [path for path in task.folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    return {
        **{f"tests/{path.relative_to(task.folder).as_posix()}": read_bytes(path) for path in beside},
        **{f"environment/{path}": data for path, data in container.context.items()},
        **{path: text.encode() for path, text in texts.items()},
    }


def _configuration(task: Task, name: str, container: Container) -> str:
    command, *arguments = container.server
    tables: dict[str, Mapping[str, object]] = {
        "[task]": {"name": f"g6/{name}"},
        "[metadata]": {"service": task.service, "generator": task.generator, "difficulty": task.difficulty},
        "[agent]": {"timeout_sec": AgentLimits.seconds, "user": "agent"},
        "[verifier]": {"timeout_sec": 300, "user": "root"},
        "[environment]": {"build_timeout_sec": 1800},
        "[[environment.mcp_servers]]": {
            "name": task.service,
            "transport": "stdio",
            "command": command,
            "args": arguments,
        },
    }
    if container.ready:
        tables["[environment.healthcheck]"] = {"command": container.ready, "interval_sec": 1, "retries": 60}
    lines = ['schema_version = "1.4"']
    for heading, values in tables.items():
        # JSON's strings, numbers and lists are TOML's too.
        lines += [
            "",
            heading,
            *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()),
        ]
    return "\n".join(lines) + "\n"
