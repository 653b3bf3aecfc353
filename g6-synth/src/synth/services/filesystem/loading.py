"""Writes a verifier from a module of rules, and loads any verifier's text for the self-check."""

import ast
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import ModuleType
from typing import Any

from synth.blueprint import Discard
from synth.inlining import inline_modules, render_constants
from synth.service import Judgement, scratch_folder
from synth.services.filesystem.blueprint import VerifierRuns
from synth.services.filesystem.judging import judge
from synth.services.filesystem.running import in_forked_processes, in_process, in_subprocess
from synth.services.filesystem.stage import Stage
from synth.tree import Tree

CONSTANTS_MARK = "\n\n# What is particular to this task.\n"
_ENDING = """JUDGE = Judge(DIGESTS, FOLDERS, lambda inputs: expect(inputs, RULES))

if __name__ == "__main__":
    sys.exit(main(JUDGE))
"""


def render_verifier(
    module: ModuleType,
    digests: Mapping[str, str],
    folders: list[str],
    rules: Mapping[str, Any],
    *more: ModuleType,
) -> str:
    """A `verify.py` that holds the inputs to their digests and the rest to `module.expect`.

    `more` are inlined too.
    """
    shared = "#!/usr/bin/env python3\n" + inline_modules(judge, module, *more)
    constants = render_constants({"DIGESTS": digests, "FOLDERS": folders, "RULES": rules})
    return shared + CONSTANTS_MARK + constants + _ENDING


@contextmanager
def load_verifier(source: str, runs: VerifierRuns) -> Iterator[Callable[[Tree], Judgement]]:
    """A function that runs this very text on a tree, in the way that its generator declares."""
    if runs == "in_memory":
        yield _in_memory(source)
        return
    imports = _standard_imports(source)
    with scratch_folder() as scratch, ExitStack() as stack:
        script = scratch / "verify.py"
        script.write_bytes(source.encode())
        if runs == "in_process":
            run = in_process(source)
        elif hasattr(os, "fork"):
            run = stack.enter_context(in_forked_processes(script, imports))
        else:
            run = in_subprocess(script)
        yield Stage(run, scratch).judge


def _in_memory(source: str) -> Callable[[Tree], Judgement]:
    """The script defines `JUDGE.problem(files, folders, links)`. What precedes its constants is run once."""
    shared, _, particular = source.partition(CONSTANTS_MARK)
    namespace = dict(_executed(shared))
    exec(particular, namespace)

    def judge(tree: Tree) -> Judgement:
        problem = namespace["JUDGE"].problem(tree.files, tree.folders, tree.links)
        return Judgement(passed=problem is None, output=problem or "")

    return judge


@lru_cache(maxsize=256)
def _executed(shared: str) -> dict[str, Any]:
    _standard_imports(shared)
    namespace = {"__name__": "verify"}
    exec(compile(shared, "verify.py", "exec", optimize=0), namespace)
    return namespace


def _standard_imports(source: str) -> list[str]:
    """The modules that the script imports. Where MCPMark runs, only the standard library is sure to be."""
    modules = []
    for node in ast.walk(ast.parse(source, "verify.py")):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules.append(node.module or ".")
    for name in modules:
        if name.partition(".")[0] not in sys.stdlib_module_names:
            raise Discard("the verifier needs more than the standard library", f"it imports {name}")
    return modules
