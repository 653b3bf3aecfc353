"""The `strength` check: which lines and mutants the examples don't catch. A miss is advice, not failure."""

import ast
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, CheckResult
from g6.code.adapt_library_synthesizer.oracle.findings import Mutant, Strength
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.python_module.mutants import Mutation, mutations, sites
from g6.code.adapt_library_synthesizer.python_module.running import SOURCE_FILE, run_examples
from g6.code.adapt_library_synthesizer.python_module.source_checks import parse
from g6.core import Call

_TRACING_SLOWDOWN = 20
_MUTANT_SLOWDOWN = 4
_SPARE_CPU_SECONDS = 0.2
_LONGEST_FRAGMENT = 160


def measure_strength(artefact: Artefact, oracle: Oracle, call: Call) -> CheckResult:
    tree = parse(artefact.files[SOURCE_FILE])
    try:
        regenerated = ast.unparse(tree)
    except RecursionError:
        return CheckResult("strength", False, "An expression is too deep to mutate.", codes.UNSUPPORTED)
    patient = replace(oracle, timeout_seconds=oracle.timeout_seconds * _TRACING_SLOWDOWN)
    traced = run_examples(artefact, patient, call, trace=True)
    # Mutants are regenerated source, so each would look caught if the unchanged tree did not pass.
    baseline = run_examples(replace(artefact, files={SOURCE_FILE: regenerated}), oracle, call)
    for run in (traced, baseline):
        if not (again := oracle.judge(run)).passed:
            return replace(again, name="strength", message=f"It failed when run again. {again.message}")
    lines_run = traced.records()[-1]["lines"]
    cpu_seconds = _SPARE_CPU_SECONDS + _MUTANT_SLOWDOWN * baseline.records()[-1]["cpu_seconds"]

    def survives(mutation: Mutation) -> bool:
        if not _ran(mutation.site.statement, lines_run):
            return True
        mutant = replace(artefact, files={SOURCE_FILE: mutation.source(tree)})
        return oracle.judge(run_examples(mutant, patient, call, cpu_seconds=cpu_seconds)).passed

    found = sites(tree)
    possible = mutations(found)
    tried = _spread(possible, oracle.max_mutants)
    survivors = []
    for number, mutation in enumerate(tried):
        call.progress(number + 2, len(tried) + 2, "Running mutants")
        if survives(mutation):
            survivors.append(_mutant(mutation))
    strength = Strength(
        mutants=len(tried),
        possible_mutants=len(possible),
        caught=len(tried) - len(survivors),
        survivors=survivors,
        lines_not_run=sorted(
            {site.statement.lineno for site in found if not _ran(site.statement, lines_run)}
        ),
    )
    message = (
        f"The examples catch {strength.caught} of {strength.mutants} mutant(s) "
        f"and miss {len(strength.lines_not_run)} line(s)."
    )
    return CheckResult("strength", True, message, strength=strength)


def _ran(statement: ast.stmt, lines_run: Sequence[int]) -> bool:
    following = bisect_left(lines_run, statement.lineno)
    return following < len(lines_run) and lines_run[following] <= (statement.end_lineno or statement.lineno)


def _spread(possible: Sequence[Mutation], most: int) -> list[Mutation]:
    count = min(most, len(possible))
    return [possible[index * len(possible) // count] for index in range(count)]


def _mutant(mutation: Mutation) -> Mutant:
    node = mutation.site.node
    return Mutant(
        line=node.lineno,
        original=ast.unparse(node)[:_LONGEST_FRAGMENT],
        mutated=ast.unparse(mutation.replacement)[:_LONGEST_FRAGMENT],
    )
