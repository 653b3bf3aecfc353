"""Starting the sandboxed child that calls the implementation, once for all the examples."""

import json
from pathlib import Path

from g6.code.adapt_library_synthesizer.oracle.backend import Artefact
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.core import Call
from g6.core.sandbox import Limits, Run, run_python

SOURCE_FILE = "implementation.py"
_CHILD = Path(__file__).with_name("example_child.py")


def run_examples(
    artefact: Artefact, oracle: Oracle, call: Call, *, trace: bool = False, cpu_seconds: float = 0
) -> Run:
    """With `trace`, the last record lists the lines that ran. `cpu_seconds` adds a limit that,
    unlike the clock, does not depend on how busy the machine is."""
    request = {"invocations": oracle.invocations(), "trace": trace, "cpu_seconds": cpu_seconds}
    run = run_python(
        _CHILD,
        packages=bool(artefact.imports),
        stdin=json.dumps(request).encode(),
        files=artefact.files,
        limits=Limits(seconds=oracle.timeout_seconds, memory_mb=1024),
        cancel=call.cancel,
    )
    call.check_cancelled()
    return run
