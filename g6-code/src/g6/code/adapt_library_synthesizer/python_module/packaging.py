"""The files that make a module a tested, installable package. No model writes any of them."""

import json
import keyword
import sys
from collections.abc import Sequence
from importlib import metadata

from g6.code.adapt_library_synthesizer.harness.rules import top_level_modules
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.python_module.running import HARNESS_FOLDER

_TESTS = '''\
"""The checks in checks.json, run and judged by a copy of the code that G6 used."""

from pathlib import Path

import pytest

from g6_checks.suite import Suite

SUITE = Suite(Path(__file__).resolve().parent)


@pytest.mark.parametrize("index", range(len(SUITE.examples)))
def test_example(index):
    assert SUITE.example_problem(index) is None


if SUITE.properties:

    @pytest.mark.parametrize("rule", SUITE.properties, ids=lambda rule: rule["name"])
    def test_property(rule):
        assert SUITE.property_problem(rule) is None


if SUITE.comparisons:

    @pytest.mark.parametrize("rule", SUITE.comparisons, ids=lambda rule: rule["name"])
    def test_against_the_reference(rule):
        assert SUITE.comparison_problem(rule) is None


def test_the_files_are_those_that_were_checked():
    """After a deliberate change, `g6 paper package` records the new files."""
    assert SUITE.changed_files() == []
'''

_PYPROJECT = """\
[build-system]
requires = ["setuptools>=64"]
build-backend = "setuptools.build_meta"

[project]
name = "{distribution}"
version = "0.1.0"
requires-python = ">={python}"
dependencies = {dependencies}
optional-dependencies.test = ["hypothesis", "pytest"]

# The checked files are installed inside the package, so that two such modules never collide.
[tool.setuptools]
packages = ["{name}"]
py-modules = {modules}
package-dir = {{ "{name}" = "package", "{name}.checked" = "." }}

[tool.pytest.ini_options]
pythonpath = ["."]
"""

_SHARED_IMPORTS = """\
from ._loading import share_imports as _share_imports

_share_imports(f"{{__name__}}.checked", {own})

"""


def package(artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> dict[str, str]:
    name = _import_name(spec, artefact.imports)
    harness = {path.name: path.read_text(encoding="utf-8") for path in sorted(HARNESS_FOLDER.glob("*.py"))}
    del harness["child.py"]
    modules = [
        f"{name}.checked.{file.removesuffix('.py').replace('/', '.')}" for file in sorted(artefact.files)
    ]
    files = {
        "test_examples.py": _TESTS,
        **{f"g6_checks/{file}": text for file, text in harness.items()},
        "pyproject.toml": _PYPROJECT.format(
            name=name,
            distribution=name.replace("_", "-"),
            python=f"{sys.version_info.major}.{sys.version_info.minor}",
            dependencies=json.dumps(_distributions(artefact.imports)),
            modules=json.dumps(modules, ensure_ascii=False),
        ),
    }
    front = "from .checked.implementation import *  # noqa: F403\n"
    functions = {example.function for example in examples if example.function} - set(keyword.kwlist)
    if functions:
        front += f"from .checked.implementation import {', '.join(sorted(functions))}  # noqa: F401\n"
    if len(artefact.files) > 1:
        files["package/_loading.py"] = harness["loading.py"]
        front = _SHARED_IMPORTS.format(own=top_level_modules(artefact.files)) + front
    return files | {"package/__init__.py": front}


def _import_name(spec: Spec, imports: Sequence[str]) -> str:
    taken = keyword.iskeyword(spec.slug) or spec.slug in sys.stdlib_module_names or spec.slug in imports
    return f"{spec.slug}_algorithm" if taken else spec.slug


def _distributions(imports: Sequence[str]) -> list[str]:
    providers = metadata.packages_distributions() if imports else {}
    return sorted({name for module in imports for name in providers.get(module, [])})
