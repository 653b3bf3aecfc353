"""Writes a verifier from a module of rules, and loads any verifier's text for the self-check."""

import ast
import re
import sys
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from synth.generators.base import Discard
from synth.inlining import inline_modules, render_constants
from synth.services.filesystem.judging import judge
from synth.services.filesystem.running import Run, Verdict, in_process, in_subprocess
from synth.services.filesystem.stage import Stage
from synth.tree import Tree

_CONSTANTS_MARK = "\n\n# What is particular to this task.\n"
_ENDING = """JUDGE = Judge(DIGESTS, FOLDERS, lambda inputs: expect(inputs, RULES))

if __name__ == "__main__":
    sys.exit(main(JUDGE))
"""
_NEEDS_ITS_OWN_PROCESS = re.compile(
    r"\b(_exit|abort|atexit|signal|threading|multiprocessing|subprocess|unittest|logging|__file__)\b"
    r"|\bstd(out|err)\.(buffer|close|detach|fileno)\b"
)
_shared_texts: set[str] = set()


def render_verifier(
    module: ModuleType, digests: Mapping[str, str], folders: list[str], rules: Mapping[str, Any]
) -> str:
    """A `verify.py` that holds the inputs to their digests and the rest to `module.expect`."""
    shared = "#!/usr/bin/env python3\n" + inline_modules(judge, module)
    _shared_texts.add(shared)
    constants = render_constants({"DIGESTS": digests, "FOLDERS": folders, "RULES": rules})
    return shared + _CONSTANTS_MARK + constants + _ENDING


def load_verifier(source: str, scratch: Path) -> Callable[[Tree], Verdict]:
    """Runs this very text on a tree: in memory if `render_verifier` wrote it, or else on disk."""
    shared, _, particular = source.partition(_CONSTANTS_MARK)
    if shared not in _shared_texts or not particular.endswith(_ENDING):
        _require_standard_library(source)
        return Stage(_runner(source, scratch), scratch).judge
    namespace = dict(_executed(shared))
    exec(particular, namespace)

    def judge_in_memory(tree: Tree) -> Verdict:
        problem = namespace["JUDGE"].problem(tree.files, tree.folders, tree.links)
        return Verdict(passed=problem is None, output=problem or "")

    return judge_in_memory


def _runner(source: str, scratch: Path) -> Run:
    if not _NEEDS_ITS_OWN_PROCESS.search(source):
        return in_process(source)
    (scratch / "verify.py").write_bytes(source.encode())
    return in_subprocess(scratch / "verify.py")


@lru_cache(maxsize=256)
def _executed(shared: str) -> dict[str, Any]:
    namespace = {"__name__": "verify"}
    exec(compile(shared, "verify.py", "exec", optimize=0), namespace)
    return namespace


def _require_standard_library(source: str) -> None:
    # In this process any installed package would import; where MCPMark runs, it may not.
    for node in ast.walk(ast.parse(source, "verify.py")):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or "."]
            )
            for name in names:
                if name.partition(".")[0] not in sys.stdlib_module_names:
                    raise Discard("the verifier needs more than the standard library", f"it imports {name}")
