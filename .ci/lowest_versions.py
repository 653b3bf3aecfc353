"""Prints each third-party requirement of a member or plugin, pinned to its lower bound."""

import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement

pins: dict[str, str] = {}
for file in [*Path().glob("g6-*/pyproject.toml"), *Path().glob("plugins/*/pyproject.toml")]:
    project = tomllib.loads(file.read_text())["project"]
    extras = project.get("optional-dependencies", {}).values()
    for requirement in map(Requirement, [*project["dependencies"], *chain(*extras)]):
        if not requirement.name.startswith("g6"):
            (lowest,) = (bound.version for bound in requirement.specifier if bound.operator in (">=", "=="))
            # Synth's client takes an older `mcp` than core's server; tests/stacks/verifiers runs on that one.
            if (file.parent.name, requirement.name) == ("g6-synth", "mcp"):
                continue
            if pins.setdefault(requirement.name, lowest) != lowest:
                raise SystemExit(f"{requirement.name} has two lower bounds")
print("\n".join(f"{name}=={version}" for name, version in pins.items()))
