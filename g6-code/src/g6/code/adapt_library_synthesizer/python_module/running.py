"""Starting the sandboxed child that loads one module and runs the harness on it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from g6.code.adapt_library_synthesizer import harness
from g6.code.adapt_library_synthesizer.harness.rules import settings_for
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.python_module.sources import libraries_in
from g6.core import Call
from g6.core.sandbox import Limits, Run, run_python

HARNESS_FOLDER = Path(harness.__file__).parent
# Importing PyTorch or JAX takes seconds and gigabytes of address space before any example runs.
_LIBRARY_SECONDS = 30
_MEMORY_MB, _LIBRARY_MEMORY_MB = 1024, 4096
_RESULT_BYTES = 256_000_000
_VARIANTS_A_CHILD = 50
_SEPARATOR = "\nend of variant\n"


@dataclass(frozen=True)
class Child:
    files: Mapping[str, str]
    imports: Sequence[str]
    oracle: Oracle
    call: Call
    is_reference: bool = False
    trace: bool = False
    """Whether its last record lists the lines that ran."""
    cpu_seconds: float = 0
    """A limit that, unlike the clock, does not depend on how busy the machine is."""
    runs: list[Run] = field(default_factory=list)
    """Those made so far."""

    def for_reference(self) -> Self:
        return replace(
            self, files=self.oracle.reference, is_reference=True, trace=False, cpu_seconds=0, runs=[]
        )

    def observe(self, invocations: Sequence[Mapping[str, Any]]) -> Run:
        return self.run("observe", self.oracle.timeout_seconds, invocations=invocations)

    def observe_variants(self, variants: Iterable[Mapping[str, str]]) -> Iterator[Run]:
        """A run of the examples for each variant, which replaces some of the module's files."""
        details: dict[str, Any] = {
            "invocations": self.oracle.invocations(),
            "files": list(self.files),
            "separator": _SEPARATOR,
        }
        details["libraries"] = libraries_in(self.files, self.imports)
        unread = iter(variants)
        batch: list[Mapping[str, str]] = []
        while batch := [*batch, *islice(unread, _VARIANTS_A_CHILD - len(batch))]:
            run = replace(self, runs=[]).run(
                "observe", self.oracle.timeout_seconds, variants=batch, **details
            )
            results = run.result.split(_SEPARATOR.encode())[:-1][: len(batch)]
            # A batch shares its limits, so a variant is blamed for meeting one only when it ran first.
            runs = [replace(run, result=each, ending="exited", exit_code=0) for each in results] or [run]
            yield from runs
            del batch[: len(runs)]

    def run(self, task: str, seconds: float, stdin: bytes | int = b"", **details: Any) -> Run:
        settings = settings_for(self.files, self.imports, self.oracle.module_names, self.oracle.seed)
        request = {"task": task, "settings": settings, "trace": self.trace, "cpu_seconds": self.cpu_seconds}
        # Without installed packages in reach, `__import__` can't get round the `imports` check.
        is_plain = task == "observe" and not (
            self.imports or self.is_reference or self.oracle.example_forms()
        )
        run = run_python(
            HARNESS_FOLDER / "child.py",
            packages=not is_plain,
            stdin=stdin,
            files={**self.files, "request.json": json.dumps(request | details)},
            readable=[HARNESS_FOLDER],
            limits=Limits(
                seconds=seconds + (_LIBRARY_SECONDS if self.imports else 0),
                memory_mb=_LIBRARY_MEMORY_MB if self.imports else _MEMORY_MB,
                processes=2 if "variants" in details else 1,
                result_bytes=_RESULT_BYTES,
            ),
            cancel=self.call.cancel,
        )
        self.call.check_cancelled()
        self.runs.append(run)
        return run
