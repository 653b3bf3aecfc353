"""Starting the sandboxed child that loads one module and runs the harness on it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from g6.code.adapt_library_synthesizer import harness
from g6.code.adapt_library_synthesizer.harness.rules import settings_for
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.core import Call
from g6.core.sandbox import Limits, Run, run_python

HARNESS_FOLDER = Path(harness.__file__).parent
# Importing PyTorch or JAX takes seconds and gigabytes of address space before any example runs.
_LIBRARY_SECONDS = 30
_MEMORY_MB, _LIBRARY_MEMORY_MB = 1024, 4096
_RESULT_BYTES = 256_000_000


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
                result_bytes=_RESULT_BYTES,
            ),
            cancel=self.call.cancel,
        )
        self.call.check_cancelled()
        self.runs.append(run)
        return run
