"""Examples that the person holds back from every op's reply.

They are kept in G6's own folder, which is closed to MCP clients and to the sandbox. They run in a child of
their own, of which only a count is told: an error's text could carry their inputs out.
"""

import json
from dataclasses import replace
from pathlib import Path

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.pipeline.checking import CheckLog, check
from g6.code.adapt_library_synthesizer.pipeline.packages import FORMAT_VERSION, versioned
from g6.core import Call, Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import read_text, write_atomically
from g6.core.keys import g6_home

_MAX_BYTES = 512_000_000


def file_for(name: str) -> Path:
    return g6_home() / "held-back" / f"{Spec(name=name).slug}.json"


def store(name: str, oracle: Oracle) -> Path:
    """Keeps the oracle's examples, and its reference's answers, for the module of that name."""
    content = {"format_version": FORMAT_VERSION, "examples": oracle.example_data, "answers": oracle.answers}
    path = file_for(name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, json.dumps(content).encode())
    return path


def with_private_examples(log: CheckLog, artefact: Artefact, name: str | None, call: Call) -> CheckLog:
    """`log`, followed by the `held_back` check if all else passed and examples are held back for `name`."""
    if log.failed or name is None or not (path := file_for(name)).exists():
        return log
    content = versioned(read_text(path, _MAX_BYTES), path)
    try:
        examples = list(map(Example.model_validate, content["examples"]))
        answers = {int(index): answer for index, answer in content["answers"].items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise Refusal(FILE_UNREADABLE, f"{path} is damaged.", "Run `g6 paper hold-back` again.") from None
    oracle = Oracle(
        examples, timeout_seconds=log.oracle.timeout_seconds, module_names=log.oracle.module_names
    )
    if oracle.example_forms().difference(log.backend.example_forms):
        raise Refusal(
            codes.UNSUPPORTED, f"The `{log.backend.kind}` backend can't run the held-back examples."
        )
    private = check(log.backend, artefact, replace(oracle, answers=answers), replace(call, on_progress=None))
    score = private.score(range(len(examples)))
    message = f"{score.passed} of {score.total} example(s) that the person holds back passed."
    return log.followed_by(CheckResult("held_back", not private.failed, message, codes.HELD_BACK_FAILED))
