"""Everything that users' programs may rely on. `make docs` adds what is new to tests/public_surface.txt.

A line is a name and its parameters: `a` is required, `a?` optional, and `#2` marks a position.
"""

import importlib
import inspect
from pathlib import Path

import click
from pydantic import BaseModel

from g6.core import get_registry
from g6.core.faces.catalog import CATALOG, plugin_tools
from g6.core.faces.cli import g6
from g6.core.kernel import hookspecs
from support.reference import definitions_of_codes, source_modules

RELEASED = Path(__file__).resolve().parents[1] / "public_surface.txt"
# These import only beside their stack, so tests/stacks holds their names in place.
NEED_A_STACK = {"g6_taskset", "synth.adapters.inspect_ai", "synth.adapters.verifiers"}


def current():
    surface = {f"code:{name}": [] for name, _ in definitions_of_codes()}
    surface |= {f"hook:{name}": [] for name in vars(hookspecs) if name.startswith("g6_")}
    surface |= _commands("g6", g6)
    for name, op in {**CATALOG.ops, **plugin_tools()}.items():
        surface |= _op(f"tool:{name}", op)
    for component in get_registry().components.values():
        for name, op in component.known_ops.items():
            surface |= _op(f"op:{component.name}.{name}", op)
    for name, file in source_modules():
        if "\n__all__ = " in file.read_text(encoding="utf-8") and name not in NEED_A_STACK:
            module = importlib.import_module(name)
            for exported in module.__all__:
                surface |= _python(f"{name}.{exported}", getattr(module, exported))
    return surface


def released():
    return {name: parameters for name, *parameters in map(str.split, RELEASED.read_text().splitlines())}


def breaks(before, after):
    """How a program written against `before` could fail on `after`."""
    for name, old in before.items():
        if name not in after:
            yield f"{name} is gone"
            continue
        new = after[name]
        yield from (f"{name} lost {each}" for each in old if each not in new and f"{each}?" not in new)
        yield from (f"{name} now needs {each}" for each in new if each not in old and not each.endswith("?"))


def _python(name, value):
    surface = {name: _signature(value)}
    for owner in value.__mro__ if inspect.isclass(value) else ():
        if owner.__module__.startswith(("g6", "synth")):
            for member in {*vars(owner), *inspect.get_annotations(owner)}:
                if not member.startswith(("_", "model_config")):
                    surface[f"{name}.{member}"] = _signature(getattr(value, member, None))
    return surface


def _signature(value):
    is_ours = (getattr(value, "__module__", None) or "").startswith(("g6", "synth"))
    if not is_ours or not callable(value):
        return []
    if inspect.isclass(value) and issubclass(value, BaseModel):
        return [name + ("" if field.is_required() else "?") for name, field in value.model_fields.items()]
    return [
        each.name
        + (f"#{position}" if each.kind <= each.POSITIONAL_OR_KEYWORD else "")
        + (
            ""
            if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
            else "?"
        )
        for position, each in enumerate(inspect.signature(value).parameters.values())
    ]


def _op(name, op):
    schema = op.parameters.schema
    parameters = [each + ("" if each in schema.get("required", ()) else "?") for each in schema["properties"]]
    outputs = (op.output_schema() or {}).get("properties", ())
    return {name: parameters, f"{name}:reply": [f"{each}?" for each in outputs]}


def _commands(name, command):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    parameters = [f"#{position}" + ("" if each.required else "?") for position, each in enumerate(arguments)]
    for option in (each for each in command.params if isinstance(each, click.Option)):
        parameters += [
            flag + ("" if option.required else "?") for flag in option.opts + option.secondary_opts
        ]
    surface = {f"command:{name}": parameters}
    context = click.Context(command)
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        surface |= _commands(f"{name}.{child}", command.get_command(context, child))
    return surface


if __name__ == "__main__":
    surface = current()
    if broken := list(breaks(released(), surface)):
        raise SystemExit("\n".join(broken))
    RELEASED.write_text("".join(" ".join([name, *surface[name]]) + "\n" for name in sorted(surface)))
