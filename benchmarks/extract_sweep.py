"""Extracts seeded random runs of statements from the standard library, then runs each module's own tests.

A module's accepted edits pile up, and its tests run three times: on the original, on the edited text,
and on a copy that records which new functions were entered. Exits with 1 if an outcome changed,
other than those of `FRAME_COUNTING`, which are shown and counted apart.
"""

import argparse
import ast
import importlib.util
import json
import random
import subprocess
import sys
import tempfile
import tokenize
from collections import Counter
from pathlib import Path
from typing import Any

from g6.code.meta_programming import MetaProgrammingBlock

# Private, since some suites require every public name to be in `__all__`.
PREFIX = "_extracted_"
RUNNER = Path(__file__).with_name("extract_sweep_runner.py")
# Pure-Python modules of moderate size, whose tests take a few seconds at most.
SUITES = {
    "asyncio.locks": "test_asyncio.test_locks",
    "asyncio.queues": "test_asyncio.test_queues",
    "cmd": "test_cmd",
    "configparser": "test_configparser",
    "contextlib": "test_contextlib test_contextlib_async",
    "copy": "test_copy",
    "csv": "test_csv",
    "fileinput": "test_fileinput",
    "fnmatch": "test_fnmatch",
    "fractions": "test_fractions",
    "getopt": "test_getopt",
    "gettext": "test_gettext",
    "graphlib": "test_graphlib",
    "html.parser": "test_htmlparser",
    "http.cookies": "test_http_cookies",
    "netrc": "test_netrc",
    "optparse": "test_optparse",
    "plistlib": "test_plistlib",
    "pprint": "test_pprint",
    "shlex": "test_shlex",
    "string": "test_string",
    "tempfile": "test_tempfile",
    "textwrap": "test_textwrap",
    "tomllib._parser": "test_tomllib",
    "urllib.parse": "test_urlparse",
    "wave": "test_wave",
}
# These assert a traceback's exact frames or a depth of recursion, which any new function changes.
FRAME_COUNTING = ("test_exit_exception_traceback", "_recursion_limit")


def choose_lines(text: str, rng: random.Random) -> tuple[int, int]:
    """One to five neighbouring statements of a function, at any depth, that no earlier edit wrote."""
    starts: dict[ast.stmt, list[ast.stmt]] = {}
    for function in ast.walk(ast.parse(text)):
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef) or function.name.startswith(
            PREFIX
        ):
            continue
        for node in ast.walk(function):
            for field in ("body", "orelse", "finalbody"):
                block = getattr(node, field, None)
                if isinstance(block, list):
                    starts.update((statement, block[i : i + 5]) for i, statement in enumerate(block))
    lines = text.split("\n")
    for first in rng.sample(list(starts), len(starts)):
        is_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
        line = lines[first.lineno - 1]
        if not is_docstring and PREFIX not in line and not line.lstrip().startswith("elif"):
            top = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
            return top, rng.choice(starts[first]).end_lineno or top
    raise SystemExit("The module has no statement left to extract.")


def edit_module(text: str, attempts: int, rng: random.Random, tally: Counter[str]) -> str:
    block = MetaProgrammingBlock()
    for attempt in range(attempts):
        start, end = choose_lines(text, rng)
        args = {"source": text, "start_line": start, "end_line": end, "name": f"{PREFIX}{attempt}"}
        reply = block.invoke("extract_function", args).to_dict()
        tally["tried"] += 1
        tally["accepted by default"] += "edited" in reply
        args |= {"allow_await": True, "allow_return": True, "allow_jumps": True}
        if "edited" not in reply:
            reply = block.invoke("extract_function", args).to_dict()
        if "edited" not in reply:
            tally[f"refused: {reply.get('reason') or reply['warning_card']['code']}"] += 1
            continue
        tally["accepted with options"] += 1
        if attempt % 3 == 0:
            method = block.invoke("extract_function", args | {"as_method": True}).to_dict()
            tally["made a method"] += "edited" in method
            reply = method if "edited" in method else reply
        text = reply["edited"]
    return text


def with_entry_marks(text: str) -> str:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith(PREFIX):
            node.body[:0] = ast.parse(f"entered_functions.add({node.name!r})").body
    return ast.unparse(tree)


def run_suite(module: str, text: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path, report = Path(folder, "under_test", f"{module}.py"), Path(folder, "report.json")
        path.parent.mkdir()
        path.write_text(text, encoding="utf-8")
        suites = [f"test.{suite}" for suite in SUITES[module].split()]
        command = [sys.executable, "-I", "-S", RUNNER, module, path, report, *suites]
        run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
        if not report.exists():
            raise SystemExit(f"The tests of {module} did not run:\n{run.stderr.decode()[-2000:]}")
        return dict(json.loads(report.read_text(encoding="utf-8")))


def sweep(module: str, attempts: int, seed: int, keep: Path | None) -> Counter[str]:
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin
    with tokenize.open(spec.origin) as file:
        original = file.read()
    tally: Counter[str] = Counter()
    attempts = min(attempts, original.count("\n") // 8)
    edited = edit_module(original, attempts, random.Random(f"{seed} {module}"), tally)
    if keep:
        (keep / f"{module}.py").write_text(edited, encoding="utf-8")
    before, after = run_suite(module, original)["outcomes"], run_suite(module, edited)["outcomes"]
    changed = sorted(test for test in before | after if before.get(test) != after.get(test))
    tally["entered by the tests"] = len(run_suite(module, with_entry_marks(edited))["entered"])
    tally["tests"] = len(before)
    tally["tests passing before"] = sum(outcome == "passed" for outcome in before.values())
    for test in changed:
        counts_frames = any(name in test for name in FRAME_COUNTING)
        tally["outcomes changed in tests that count frames" if counts_frames else "outcomes changed"] += 1
    print(module, json.dumps(tally), *(f"\n  CHANGED {test}" for test in changed), flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=list(SUITES), help="some of the listed modules")
    parser.add_argument("--attempts", type=int, default=30, help="at most, for each module")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the edited modules")
    options = parser.parse_args()
    total = Counter({"outcomes changed": 0})
    for module in options.modules:
        total.update(sweep(module, options.attempts, options.seed, options.keep))
    print(f"\nPython {sys.version.split()[0]}, {len(options.modules)} modules")
    for key, count in sorted(total.items()):
        share = f" ({count / total['tried']:.1%})" if key.startswith(("accepted", "refused")) else ""
        print(f"{key}: {count}{share}")
    return 1 if total["outcomes changed"] or any("G6_E_" in key for key in total) else 0


if __name__ == "__main__":
    sys.exit(main())
