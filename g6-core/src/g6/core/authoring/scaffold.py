"""Writes a new plugin distribution from a template."""

import keyword
import re
import sys
from importlib import metadata
from pathlib import Path

from g6.core.kernel import codes, plugins
from g6.core.kernel.files import staged_directory
from g6.core.kernel.results import Refusal
from g6.core.kernel.suggest import did_you_mean
from g6.core.kernel.templates import PluginTemplate

_PYPROJECT = """\
[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

[project]
name = "{distribution}"
version = "0.1.0"
description = "A {kind} for G6."
readme = "README.md"
requires-python = ">=3.11"
# No index can serve a version with `+`, so a stranger's package of this name is never installed.
dependencies = ["{requires}=={version}"]

[project.optional-dependencies]
test = ["jsonschema-rs", "pytest"]

[project.entry-points.g6]
{name} = "{package}.plugin"

[tool.setuptools.package-data]
"*" = ["py.typed", "*.md"]
"""
_README = """\
# {distribution}

A {kind} for G6. In an environment that already has `{requires}`:

```console
pip install -e ".[test]"
pytest
```
"""


_BLOCK = PluginTemplate("block", Path(__file__).with_name("plugin_template"), "g6-core")


def write_plugin(distribution: str, kind: str, parent: Path) -> Path:
    """Writes the folder `parent/distribution`, whole or not at all."""
    template = _template(kind)
    package = _package_name(distribution)
    name = package.removeprefix("g6_")
    words = {
        "distribution": distribution,
        "package": package,
        "name": name,
        "kind": kind,
        "requires": template.requires,
        "version": metadata.version(template.requires),
    }
    files = {
        "pyproject.toml": _PYPROJECT.format_map(words),
        "README.md": _README.format_map(words),
        f"src/{package}/__init__.py": "",
        f"src/{package}/py.typed": "",
    }
    replacements = {
        "sample_name": name,
        "SAMPLE_NAME": name.upper(),
        "SampleName": name.title().replace("_", ""),
    }
    for source in template.folder.glob("[!_]*.py"):
        # pytest can't collect two test files of one name in one run.
        is_test = source.name.startswith("test_")
        path = f"tests/{source.stem}_{package}.py" if is_test else f"src/{package}/{source.name}"
        text = source.read_text(encoding="utf-8")
        files[path] = re.sub("|".join(replacements), lambda old: replacements[old[0]], text)
    with staged_directory(parent / distribution) as staging:
        for path, text in files.items():
            (staging / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).write_text(text, encoding="utf-8")
    return parent / distribution


def _template(kind: str) -> PluginTemplate:
    added = plugins.collect("g6_plugin_templates", key=lambda template: template.kind, taken=[_BLOCK.kind])
    templates: dict[str, PluginTemplate] = {_BLOCK.kind: _BLOCK, **added}
    if kind not in templates:
        raise Refusal(
            codes.INPUT_VALIDATION,
            f"Nothing installed takes a plugin of kind `{kind}`.{did_you_mean(kind, templates)}",
            f"Install the G6 member that it would extend, or choose from: {', '.join(templates)}.",
        )
    return templates[kind]


def _package_name(distribution: str) -> str:
    package = distribution.lower().replace("-", "_")
    name = package.removeprefix("g6_")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        problem = "must start with a letter, and be words of letters and digits joined by `-` or `_`"
    elif keyword.iskeyword(package) or keyword.iskeyword(name.title()) or package in sys.stdlib_module_names:
        problem = "is one of Python's own names"
    elif package in metadata.packages_distributions() or name in {
        entry.name for entry in plugins.installed()
    }:
        problem = "is taken by something that is installed"
    else:
        return package
    raise Refusal(codes.INPUT_VALIDATION, f"The name `{distribution}` {problem}.")
