"""A runnable project in layers. A layer's modules define the same names, told apart only by imports."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from synth.services.filesystem.generators.code_names import AREAS, MODULES, NOUNS, PACKAGES, VERBS
from synth.services.filesystem.material import as_lines

FLAGS = ("USE_CACHE", "HALF_PRECISION", "FAST_MATH", "DETERMINISTIC", "LOW_MEMORY", "TRAINING")
LAUNCHER = '''"""Runs the system that a configuration names: python launch.py configs/NAME.json"""

import json
import sys
from pathlib import Path

{imports}
from {package}.registry import SYSTEMS


def load(path):
    config = json.loads(path.read_text())
    inherited = load(path.with_name(config["extends"])) if "extends" in config else {{}}
    return {{**inherited, **config}}


if __name__ == "__main__":
    config = load(Path(sys.argv[1]))
    print(SYSTEMS[config["system"]](config["input"]))
'''
REGISTRY = '''"""The systems that a configuration can name."""

SYSTEMS = {}


def register(name):
    def add(function):
        SYSTEMS[name] = function
        return function

    return add
'''


class Address(NamedTuple):
    area: str
    module: str
    name: str


class Function(NamedTuple):
    """A generated function, which passes `argument * factor + term` to one of its callees."""

    line: int
    factor: int
    term: int
    flag: str | None
    callees: list[Address]
    """The first is called if there is no flag or it is set, or else the last."""


@dataclass
class Project:
    package: str
    flags: dict[str, bool]
    files: dict[str, str] = field(default_factory=dict)
    functions: dict[Address, Function] = field(default_factory=dict)
    systems: dict[str, Address] = field(default_factory=dict)
    exports: dict[tuple[str, str], Address] = field(default_factory=dict)
    """What each area's `__init__.py` offers under each name."""

    def path_of(self, address: Address) -> str:
        return f"{self.package}/{address.area}/{address.module}.py"


class Shape(NamedTuple):
    layers: int
    width: int
    import_styles: tuple[str, ...]
    branching: float


def write_project(shape: Shape, rng: Random) -> Project:
    project = Project(rng.choice(PACKAGES), {flag: rng.random() < 0.5 for flag in rng.sample(FLAGS, 4)})
    package, below = project.package, list[list[Address]]()
    areas = [*rng.sample(AREAS, shape.layers - 1), "systems"]
    for area, noun in zip(areas, rng.sample(NOUNS, shape.layers), strict=True):
        names = [f"{verb}_{noun}" for verb in rng.sample(VERBS, 2)]
        modules = sorted(rng.sample(MODULES, shape.width))
        for module in modules:
            _write_module(project, [Address(area, module, name) for name in names], below, shape, rng)
        below = [[Address(area, module, name) for module in modules] for name in names]
        exported = [rng.choice(namesakes) for namesakes in below if area != "systems"]
        project.exports |= {(area, each.name): each for each in exported}
        project.files[f"{package}/{area}/__init__.py"] = as_lines(
            [
                f'"""The {area} of {package}."""',
                *(f"from .{each.module} import {each.name}" for each in exported),
            ]
        )
    imports = "\n".join(f"import {package}.systems.{each.module}" for each in below[0])
    project.files |= {
        "launch.py": LAUNCHER.format(package=package, imports=imports),
        f"{package}/__init__.py": f'"""The {package} library."""\n',
        f"{package}/registry.py": REGISTRY,
        f"{package}/settings.py": as_lines(f"{flag} = {is_set}" for flag, is_set in project.flags.items()),
    }
    return project


def _write_module(
    project: Project, addresses: list[Address], below: list[list[Address]], shape: Shape, rng: Random
) -> None:
    area, module, _ = addresses[0]
    lines = [f'"""The {module} variant of the {area}."""', ""]
    if below and shape.branching:
        lines.append(f"from {project.package} import settings")
    if area == "systems":
        lines.append(f"from {project.package}.registry import register")
    spellings = {}
    for namesakes in below:
        target, stale = rng.sample(namesakes, 2)
        if rng.random() < 0.3:
            lines.append(f"# from {project.package}.{stale.area}.{stale.module} import {stale.name}")
        statement, spelling, callee = _import(project, target, rng.choice(shape.import_styles), rng)
        spellings[callee] = spelling
        if statement not in lines:
            lines.append(statement)

    for address in addresses:
        lines += ["", ""] if lines[-1] else [""]
        if area == "systems":
            # A system's name says nothing of the file that holds it.
            free = [
                name
                for verb in VERBS
                for kind in MODULES
                if (name := f"{kind}-{verb}") not in project.systems
            ]
            project.systems[system := rng.choice(free)] = address
            lines.append(f'@register("{system}")')
        flag = rng.choice(list(project.flags)) if below and rng.random() < shape.branching else None
        callees = rng.sample(list(spellings), len(spellings))[: 2 if flag else 1]
        function = Function(
            len(lines) + 1, rng.randint(1, 3), rng.choice([-1, 1, 1]) * rng.randint(1, 9), flag, callees
        )
        project.functions[address] = function
        lines += _definition(address.name, function, [spellings[callee] for callee in callees])
    project.files[project.path_of(addresses[0])] = as_lines(lines)


def _import(project: Project, target: Address, style: str, rng: Random) -> tuple[str, str, Address]:
    """An import, how the function is spelled after it, and which function that is."""
    area, module, name = target
    parent = f"{project.package}.{area}"
    alias = f"{rng.choice(MODULES)}_{name}"
    return {
        "plain": (f"from {parent}.{module} import {name}", name, target),
        "module": (f"from {parent} import {module}", f"{module}.{name}", target),
        "alias": (f"from {parent}.{module} import {name} as {alias}", alias, target),
        "relative": (f"from ..{area}.{module} import {name}", name, target),
        "exported": (f"from {parent} import {name}", name, project.exports[area, name]),
    }[style]


def _definition(name: str, function: Function, callees: list[str]) -> list[str]:
    verb, noun = name.split("_")
    scaled = f"value * {function.factor}" if function.factor > 1 else "value"
    lines = [
        f"def {name}(value):",
        f'    """{verb.capitalize()} the {noun}."""',
        f"    value = {scaled} {'+' if function.term > 0 else '-'} {abs(function.term)}",
    ]
    if function.flag:
        lines += [f"    if settings.{function.flag}:", f"        return {callees[0]}(value)"]
    return [*lines, f"    return {callees[-1]}(value)" if callees else "    return value"]
