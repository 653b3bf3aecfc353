"""The `strength` check: the lines and mutants that the other checks miss. A miss is advice, not failure."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import TypeVar

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult, Mutant, Strength
from g6.code.adapt_library_synthesizer.python_module.mutants import Mutation, mutations, sites
from g6.code.adapt_library_synthesizer.python_module.running import Child
from g6.code.adapt_library_synthesizer.python_module.searches import (
    check_properties,
    compare_on_generated_inputs,
)
from g6.code.adapt_library_synthesizer.python_module.sources import SOURCE_FILE, parse
from g6.core.sandbox import Run

Item = TypeVar("Item")

_TRACING_SLOWDOWN = 20
_MUTANT_SLOWDOWN = 4
_SPARE_CPU_SECONDS = 0.2
_LONGEST_FRAGMENT = 160


def measure_strength(child: Child) -> CheckResult:
    trees = {name: parse(source) for name, source in child.files.items()}
    try:
        regenerated = {name: ast.unparse(tree) for name, tree in trees.items()}
    except RecursionError:
        return CheckResult("strength", False, "An expression is too deep to mutate.", codes.UNSUPPORTED)
    oracle = child.oracle
    patient = replace(
        child, oracle=replace(oracle, timeout_seconds=oracle.timeout_seconds * _TRACING_SLOWDOWN)
    )
    traced = replace(patient, trace=True, runs=[])
    # Mutants are regenerated source, so each would look caught if the unchanged tree did not pass.
    baseline = replace(patient, files=regenerated, runs=[])
    for unchanged in (traced, baseline):
        if failed := _first_failure(unchanged, unchanged.observe(oracle.invocations())):
            return _unrepeatable(failed)
    reports = [run.records()[-1] for run in traced.runs]
    lines_run = {name: sorted({n for each in reports for n in each["lines"].get(name, [])}) for name in trees}
    slowest = max(run.records()[-1]["cpu_seconds"] for run in baseline.runs)
    limited = replace(patient, cpu_seconds=_SPARE_CPU_SECONDS + _MUTANT_SLOWDOWN * slowest)

    found = {name: sites(tree) for name, tree in trees.items()}
    possible = [(name, mutation) for name in trees for mutation in mutations(found[name])]
    tried = _spread(possible, oracle.max_mutants)
    is_reached = [_ran(mutation.site.statement, lines_run[name]) for name, mutation in tried]
    variants = ({name: mutation.source(trees[name])} for name, mutation in compress(tried, is_reached))
    runs = limited.observe_variants(chain([regenerated], variants))
    if not (unchanged_result := oracle.judge(next(runs))).passed:
        return _unrepeatable(unchanged_result)

    def is_caught(name: str, mutation: Mutation) -> bool:
        mutant = replace(limited, files={**child.files, name: mutation.source(trees[name])}, runs=[])
        return _first_failure(mutant, next(runs)) is not None

    survivors = []
    for number, (name, mutation) in enumerate(tried):
        child.call.progress(number + 2, len(tried) + 2, "Running mutants")
        if not (is_reached[number] and is_caught(name, mutation)):
            survivors.append(_mutant(name, mutation))
    missed = {
        name: sorted(
            {site.statement.lineno for site in found[name] if not _ran(site.statement, lines_run[name])}
        )
        for name in trees
    }
    strength = Strength(
        mutants=len(tried),
        possible_mutants=len(possible),
        caught=len(tried) - len(survivors),
        survivors=survivors,
        lines_not_run=missed[SOURCE_FILE],
        other_lines_not_run={name: lines for name, lines in missed.items() if lines and name != SOURCE_FILE},
    )
    message = (
        f"The checks catch {strength.caught} of {strength.mutants} mutant(s) "
        f"and miss {sum(map(len, missed.values()))} line(s)."
    )
    return CheckResult("strength", True, message, strength=strength)


def _unrepeatable(failed: CheckResult) -> CheckResult:
    return replace(failed, name="strength", message=f"It failed when run again. {failed.message}")


def _first_failure(child: Child, examples_run: Run) -> CheckResult | None:
    def results() -> Iterator[CheckResult | None]:
        yield child.oracle.judge(examples_run)
        if child.oracle.optional_checks()["properties"]:
            yield check_properties(child, shrink=False)
        yield compare_on_generated_inputs(child, shrink=False)

    return next((result for result in results() if result and not result.passed), None)


def _ran(statement: ast.stmt, lines_run: Sequence[int]) -> bool:
    following = bisect_left(lines_run, statement.lineno)
    return following < len(lines_run) and lines_run[following] <= (statement.end_lineno or statement.lineno)


def _spread(possible: Sequence[Item], most: int) -> list[Item]:
    count = min(most, len(possible))
    return [possible[index * len(possible) // count] for index in range(count)]


def _mutant(file: str, mutation: Mutation) -> Mutant:
    node = mutation.site.node
    return Mutant(
        file=file,
        line=node.lineno,
        original=ast.unparse(node)[:_LONGEST_FRAGMENT],
        mutated=ast.unparse(mutation.replacement)[:_LONGEST_FRAGMENT],
    )
