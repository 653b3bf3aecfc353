"""ResearchCodeBench through G6: how many of its tasks can be checked, and how many planted faults are caught.

Takes a checkout of github.com/PatrickHua/ResearchCodeBench, whose own tests it runs outside the sandbox.
A task is a marked part of a paper's right solution. It counts as checked if that solution passes and the
calls in paper_tasks.toml reach the part. Its fault is one seeded change in it, given to both judges.
"""

import argparse
import ast
import json
import multiprocessing
import os
import random
import re
import resource
import runpy
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock, Example, Oracle
from g6.code.adapt_library_synthesizer.python_module.mutants import Mutation, mutations, sites
from g6.code.adapt_library_synthesizer.python_module.running import Child
from g6.core import Call

PAPERS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
MAIN = "implementation.py"
SECONDS, CPU_SECONDS = 600, 60
BLOCK = AdaptLibrarySynthesizerBlock()
BACKEND = BLOCK.backend("python_module")


def tasks_in(source: str) -> Iterator[tuple[str, range]]:
    opened = {}
    for number, line in enumerate(source.splitlines(), 1):
        if marker := re.search(r'<(/?)paper2code name="(.*?)"', line):
            if marker[1]:
                yield f"{marker[2]}, line {opened[marker[2]]}", range(opened[marker[2]], number)
            else:
                opened[marker[2]] = number


def fault_in(tree: ast.Module, lines: range, rng: random.Random) -> Mutation:
    """Another operator, constant or call. Where there is none, an assigned value is doubled."""
    inside = [site for site in sites(tree) if site.node.lineno in lines]
    values = [site for site in inside if site.node is getattr(site.statement, "value", None)]
    doubled = [Mutation(site, ast.BinOp(site.node, ast.Mult(), ast.Constant(2))) for site in values]
    return rng.choice(mutations(inside) or doubled)


def run_own_tests(folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    sys.argv = ["paper2code_test.py", "--failfast"]
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.modules["torch"].manual_seed(0)
    sys.modules["numpy"].random.seed(0)
    runpy.run_path(sys.argv[0], run_name="__main__")


def passes_own_tests(folder: Path, file: str, source: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "paper"))
        (copy / file).write_text(source, encoding="utf-8")
        process = multiprocessing.get_context("forkserver").Process(target=run_own_tests, args=[copy])
        process.start()
        process.join()
        return process.exitcode == 0


def measure(folder: Path, paper: dict[str, Any], seed: int) -> Iterator[dict[str, Any]]:
    def module(source: str) -> dict[str, str]:
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.py")}
        texts = {name: path.read_text(encoding="utf-8") for name, path in files.items()}
        return BACKEND.sources((texts | {MAIN: source}).get, imports)

    path, imports = folder / paper["file"], paper["imports"]
    source = path.read_text(encoding="utf-8")
    own_reference = path.with_stem(f"{path.stem}_ref")
    reference = module(own_reference.read_text(encoding="utf-8") if own_reference.exists() else source)
    examples = [Example(run=f"{paper.get('setup', '')}\n{run}") for run in paper["runs"]]
    request = {"files": module(source), "examples": examples, "reference": reference, "imports": imports}
    right = BLOCK.invoke("run_checks", request | {"timeout_seconds": SECONDS, "dry_run": False})
    if not right.ok:
        print(f"{folder.name}: the right solution fails: {right.card.message}", flush=True)
        return

    tree = ast.parse(source)
    tasks = dict(tasks_in(source))
    faults = [
        fault_in(tree, lines, random.Random(f"{seed} {folder.name} {name}")) for name, lines in tasks.items()
    ]
    # The faults run as the mutants of `--mutate` do. An unchanged variant shows the lines reached.
    oracle = Oracle(examples, timeout_seconds=SECONDS, reference=reference)
    oracle = BACKEND.consult_reference(oracle, imports, Call())
    child = Child(module(source), imports, oracle, Call(), trace=True, cpu_seconds=CPU_SECONDS)
    unchanged, *runs = child.observe_variants([{}, *({MAIN: fault.source(tree)} for fault in faults)])
    assert (control := oracle.judge(unchanged)).passed, control.message
    reached = set(unchanged.records()[-1]["lines"][MAIN])
    has_tests = passes_own_tests(folder, paper["file"], source)
    for (name, lines), fault, run in zip(tasks.items(), faults, runs, strict=True):
        if reached.isdisjoint(lines):
            print(f"{folder.name}: no call reaches {name}", flush=True)
            continue
        result = oracle.judge(run)
        yield {
            "task": f"{folder.name}: {name}",
            "fault": f"{ast.unparse(fault.site.node)} -> {ast.unparse(fault.replacement)}",
            "line": fault.site.node.lineno,
            "g6": None if result.passed else result.message,
            "own_tests": not passes_own_tests(folder, paper["file"], fault.source(tree))
            if has_tests
            else None,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument(
        "--results", type=Path, required=True, help="A folder. Papers already in it are skipped."
    )
    parser.add_argument("--only", nargs="+", choices=PAPERS, default=list(PAPERS), metavar="PAPER")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    multiprocessing.set_forkserver_preload(
        ["__main__", "torch", "timm", "scipy.stats", "pandas", "matplotlib.pyplot"]
    )
    options.results.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in options.only:
        saved = options.results / f"{name}.json"
        if not saved.exists() and (
            found := list(measure(options.checkout / "pset" / name, PAPERS[name], options.seed))
        ):
            saved.write_text(json.dumps(found, indent=1))
        rows += json.loads(saved.read_text()) if saved.exists() else []
    print(f"{len(rows)} of 212 tasks are checked. G6 catches {sum(bool(row['g6']) for row in rows)} faults.")
    tested = [row for row in rows if row["own_tests"] is not None]
    ours, theirs = ({row["task"] for row in tested if row[judge]} for judge in ("g6", "own_tests"))
    print(
        f"Of the {len(tested)} whose own tests pass the right solution here, G6 catches {len(ours)} and "
        f"those tests {len(theirs)}. Only G6: {len(ours - theirs)}. Only the tests: {len(theirs - ours)}."
    )


if __name__ == "__main__":
    main()
