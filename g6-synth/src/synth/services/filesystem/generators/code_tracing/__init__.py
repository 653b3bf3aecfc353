"""The `code_tracing` task."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.code_tracing import verifier
from synth.services.filesystem.generators.code_tracing.project import Project, Shape, write_project
from synth.services.filesystem.material import as_lines, words
from synth.services.filesystem.rules import RuleGenerator, lay_out
from synth.services.filesystem.wording import describe

EXPERIMENTS = words("ablation benchmark demo finetune nightly preview pretrain release smoke")
LINES = (
    "{path}:{function}",
    "{path}:{line}:{function}",
    "{function} in {path}",
    "{path}::{function}({argument})",
    "{path}:{line} {function}({argument})",
)
FIELDS = {
    "path": "the path of the file that holds its `def`",
    "function": "the name in that `def`, not an alias",
    "line": "the number of the line with the word `def`, counting from 1",
    "argument": "the integer that it is called with",
}
TITLES = ("Trace the run", "Follow the calls", "Find out which code really runs")
OPENINGS = (
    "`{package}` is a research code base in which many functions share a name.",
    "A result from `{package}` looks wrong, and its maintainer needs to know which code produced it.",
    "You are new to `{package}`, and have no way to run it.",
)


class CodeTracing(RuleGenerator):
    """Follow a run of a Python project from its configuration through a registry, imports and branches."""

    category = "threestudio"
    strategy = "planted"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        shape = self.scale(
            Shape(3, 2, ("plain", "module"), branching=0),
            Shape(rng.randint(4, 5), 3, ("plain", "module", "alias", "exported"), branching=0.3),
            Shape(rng.randint(6, 8), 4, ("module", "alias", "relative", "exported"), branching=0.6),
        )
        project = write_project(shape, rng)
        names = [f"{name}.json" for name in rng.sample(EXPERIMENTS, self.scale(2, 3, 4))]
        systems, numbers = rng.sample(list(project.systems), len(names)), rng.sample(range(2, 30), len(names))
        configs: list[dict[str, Any]] = [
            {"system": system, "input": number} for system, number in zip(systems, numbers, strict=True)
        ]
        # The first configuration is the one that is run. It inherits `system` through a chain of `extends`.
        chain = self.scale(0, 1, 2)
        for position in range(chain):
            configs[position] = {"extends": names[position + 1], "input": numbers[position]}
        rules = {
            "package": project.package,
            "config": names[0],
            "answer": rng.choice(["trace.txt", "answer.txt", "call_chain.txt"]),
            "line": rng.choice(LINES),
            "result": rng.choice(["result: {value}", "prints {value}", "output={value}"]),
        }
        files = {
            f"configs/{name}": json.dumps(config, indent=2) + "\n"
            for name, config in zip(names, configs, strict=True)
        }
        files["NOTES.md"] = as_lines(
            [f"# {project.package}", "", *llm.paragraphs(1, "a research team's notes")]
        )
        return lay_out(
            env_dir,
            rng,
            files | project.files,
            rules,
            project=project,
            system=systems[chain],
            numbers=numbers,
        )

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        layout = rules["line"].format(**{field: f"<{field}>" for field in FIELDS})
        fields = [f"- `<{field}>`: {meaning}" for field, meaning in FIELDS.items() if f"<{field}>" in layout]
        steps = [
            f"Work out, by reading the code, what `python launch.py configs/{rules['config']}` does when it "
            "is run from the top level.",
            "Start with the registered function that the configuration selects, and follow every call that "
            "is really made from there until a value is returned. Leave out what runs before it, in "
            "`launch.py` and `registry.py`.",
            "\n".join(
                [
                    f"Write `{rules['answer']}` at the top level, with one line for each of those functions, "
                    f"the registered one first, in the order in which they are called: `{layout}`.",
                    *fields,
                ]
            ),
            f"End it with the line `{rules['result'].format(value='<value>')}`, giving the integer that the "
            "command prints.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules, project = spec["rules"], spec["project"]
        value, waiting, lines = spec["numbers"][0], [project.systems[spec["system"]]], []
        while waiting:
            address, function = waiting[0], project.functions[waiting[0]]
            lines.append(
                rules["line"].format(
                    path=project.path_of(address), function=address.name, line=function.line, argument=value
                )
            )
            value = value * function.factor + function.term
            waiting = (
                function.callees[1:]
                if function.flag and not project.flags[function.flag]
                else function.callees
            )
        return Changes(writes={rules["answer"]: as_lines([*lines, rules["result"].format(value=value)])})

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        project: Project = spec["project"]
        functions = project.functions.items()
        projects = {
            "the other branch taken": replace(
                project, flags={flag: not on for flag, on in project.flags.items()}
            ),
            "lines counted from 0": replace(
                project, functions={at: each._replace(line=each.line - 1) for at, each in functions}
            ),
            "a namesake followed": replace(
                project,
                functions={
                    at: each._replace(callees=[project.exports[to.area, to.name] for to in each.callees])
                    for at, each in functions
                },
            ),
        }
        misses = {name: {**spec, "project": miss} for name, miss in projects.items()}
        misses["another system"] = {
            **spec,
            "system": next(name for name in project.systems if name != spec["system"]),
        }
        misses["an overridden input"] = {**spec, "numbers": spec["numbers"][1:]}
        return {name: self.solution(miss) for name, miss in misses.items()}
