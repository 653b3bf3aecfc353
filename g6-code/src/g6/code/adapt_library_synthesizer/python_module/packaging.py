"""The files that make implementation.py a tested, installable package. No model writes any of them."""

import inspect
import json
import keyword
import sys
from collections.abc import Sequence
from importlib import metadata
from typing import Any

from g6.code.adapt_library_synthesizer.harness import matching
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.python_module.example_child import as_json

_TESTS = '''\
"""The examples that implementation.py was checked against, compared as G6 compares them."""

import json
from typing import Any

import pytest

import implementation

EXAMPLES = [
{examples}
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["function"])
def test_example(example):
    function = getattr(implementation, example["function"])
    if "raises" in example:
        with pytest.raises(BaseException) as raised:
            function(*example["args"], **example["kwargs"])
        assert example["raises"] in [kind.__name__ for kind in raised.type.__mro__]
    else:
        returned = as_json(function(*example["args"], **example["kwargs"]))
        assert difference(example["expected"], returned, example.get("tolerance")) is None


{comparison}'''

_PYPROJECT = """\
[build-system]
requires = ["setuptools>=64"]
build-backend = "setuptools.build_meta"

[project]
name = "{distribution}"
version = "0.1.0"
requires-python = ">={python}"
dependencies = {dependencies}

# implementation.py is installed inside the package, so that two such modules never collide.
[tool.setuptools]
packages = ["{name}"]
py-modules = ["{name}.checked.implementation"]
package-dir = {{ "{name}" = "package", "{name}.checked" = "." }}

[tool.pytest.ini_options]
pythonpath = ["."]
"""

_PACKAGE = """\
from .checked.implementation import *  # noqa: F403
from .checked.implementation import {functions}  # noqa: F401
"""


def package(spec: Spec, examples: Sequence[Example], imports: Sequence[str]) -> dict[str, str]:
    name = _import_name(spec, imports)
    rows = [f"    {example.invocation() | example.answer()!a}," for example in examples]
    comparison: list[Any] = [
        as_json,
        matching.difference,
        matching.unseen_part,
        matching.same_scalar,
        matching.brief,
    ]
    functions = sorted({example.function for example in examples if not keyword.iskeyword(example.function)})
    return {
        "test_examples.py": _TESTS.format(
            examples="\n".join(rows), comparison="\n\n".join(map(inspect.getsource, comparison))
        ),
        "pyproject.toml": _PYPROJECT.format(
            name=name,
            distribution=name.replace("_", "-"),
            python=f"{sys.version_info.major}.{sys.version_info.minor}",
            dependencies=json.dumps(_distributions(imports)),
        ),
        "package/__init__.py": _PACKAGE.format(functions=", ".join(functions)),
    }


def _import_name(spec: Spec, imports: Sequence[str]) -> str:
    taken = keyword.iskeyword(spec.slug) or spec.slug in sys.stdlib_module_names or spec.slug in imports
    return f"{spec.slug}_algorithm" if taken else spec.slug


def _distributions(imports: Sequence[str]) -> list[str]:
    providers = metadata.packages_distributions() if imports else {}
    return sorted({name for module in imports for name in providers.get(module, [])})
