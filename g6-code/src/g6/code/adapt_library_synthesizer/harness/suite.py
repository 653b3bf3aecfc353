"""A package's recorded checks, for its own tests. Here the module and its reference share one process."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from .driver import Driver
from .rules import comparisons_in, settings_for, stated_properties
from .scenarios import (
    Record,
    failure_in,
    invocation_of,
    matcher_for,
    needs_reference,
    problem_with,
    run_by_reference,
)
from .seeding import seeded_entropy

CHECKS_FILE = "checks.json"
PROVENANCE_FILE = "provenance.json"
REFERENCE_FOLDER = "reference"


def is_unchanged(content: bytes, sha256: str) -> bool:
    """Git and editors may change a file's line ends, which changes nothing that was checked."""
    bare = content.replace(b"\r\n", b"\n")
    return any(
        hashlib.sha256(form).hexdigest() == sha256 for form in (content, bare, bare.replace(b"\n", b"\r\n"))
    )


class Suite:
    """Each method gives what is wrong, or None."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checks = json.loads((folder / CHECKS_FILE).read_bytes())
        self.examples: list[Record] = self._checks["examples"]
        self.properties = stated_properties(self._checks["properties"])
        self._sources = self._read(folder, self._checks["sources"])
        self._reference_sources = self._read(folder / REFERENCE_FOLDER, self._checks["reference"])
        self.comparisons = comparisons_in(self._checks["properties"], self._reference_sources)

    def changed_files(self) -> list[str]:
        digests = json.loads((self._folder / PROVENANCE_FILE).read_bytes())["files_sha256"]
        names = [
            CHECKS_FILE,
            *self._sources,
            *(f"{REFERENCE_FOLDER}/{name}" for name in self._reference_sources),
        ]
        return [name for name in names if not is_unchanged((self._folder / name).read_bytes(), digests[name])]

    def example_problem(self, index: int) -> str | None:
        example, records, answers = self.examples[index], *self._results
        if needs_reference(example) and "value" not in answers[index]:
            return f"on the reference, {failure_in(answers[index])}"
        answer = answers[index]["value"] if needs_reference(example) else None
        return problem_with(example, records[index], matcher_for(example), answer) or self._gradient_problem(
            index
        )

    def property_problem(self, rule: Mapping[str, Any]) -> str | None:
        from .properties import property_outcome
        from .search import Search

        functions = {example["function"] for example in self.examples if "function" in example}
        with seeded_entropy():
            search = Search(self._module, list(self._sources.values()))
            return _problem_in(property_outcome(search, rule, functions))

    def comparison_problem(self, rule: Mapping[str, Any]) -> str | None:
        from .comparisons import comparison_outcome
        from .search import Search

        with seeded_entropy():
            search = Search(self._reference, [*self._sources.values(), *self._reference_sources.values()])
            for gradients in sorted({False, self._checks["gradients"]}):
                if problem := _problem_in(comparison_outcome(search, rule, self._module.observe, gradients)):
                    return problem
        return None

    def _gradient_problem(self, index: int) -> str | None:
        if not self._checks["gradients"]:
            return None
        record, answer = (side[index] for side in self._gradients)
        if not answer.get("value"):
            return None
        example = {"tolerance": self.examples[index].get("tolerance")}
        return problem_with(example, record, matcher_for(example), answer["value"])

    @cached_property
    def _results(self) -> tuple[list[Record], dict[int, Record]]:
        """All examples run once and in order, as they did when checked: a module may keep state."""
        invocations = list(map(invocation_of, self.examples))
        with seeded_entropy():
            answers = {
                index: self._reference.observe(invocations[index])
                for index in run_by_reference(self.examples)
            }
            return list(map(self._module.observe, invocations)), dict(answers)

    @cached_property
    def _gradients(self) -> list[list[dict[str, Any]]]:
        invocations = [invocation_of(example) | {"gradients": True} for example in self.examples]
        with seeded_entropy():
            return [list(map(driver.observe, invocations)) for driver in (self._module, self._reference)]

    @cached_property
    def _module(self) -> Driver:
        return self._load(self._folder, "checked", self._sources)

    @cached_property
    def _reference(self) -> Driver:
        return self._load(self._folder / REFERENCE_FOLDER, "reference", self._reference_sources)

    def _load(self, folder: Path, role: str, sources: Mapping[str, str]) -> Driver:
        checks = self._checks
        settings = settings_for(sources, checks["imports"], checks["module_names"], checks["seed"])
        driver = Driver(str(folder), f"g6_{role}_{id(self)}", settings)
        if error := driver.load().get("load_error"):
            raise ImportError(f"{folder} did not load: {error}")
        return driver

    @staticmethod
    def _read(folder: Path, names: list[str]) -> dict[str, str]:
        return {name: (folder / name).read_text(encoding="utf-8") for name in names}


def _problem_in(outcome: Mapping[str, Any]) -> str | None:
    if "falsified" in outcome:
        return f"for {outcome['falsified']}: {outcome['problem']}"
    return outcome.get("invalid")
