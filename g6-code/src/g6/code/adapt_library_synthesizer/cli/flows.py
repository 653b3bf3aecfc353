"""What each command does, as a sequence of ops. Whatever can be refused is refused before a model call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer.cli import inputs
from g6.code.adapt_library_synthesizer.ops.block import AdaptLibrarySynthesizerBlock
from g6.code.adapt_library_synthesizer.pipeline.configured_caller import ConfiguredCaller
from g6.core import Call, Policy, Refusal, Result
from g6.core.codes import DESTINATION_NOT_EMPTY
from g6.core.files import write_atomically

_FOR_REAL = {"dry_run": False}
_STAND_IN_SPEC = {"name": "pending", "steps": ["pending"]}


@dataclass(frozen=True)
class OracleOptions:
    """The options that `build` and `check` share."""

    examples: Path
    properties: Path | None
    paper: str | None
    kind: str | None
    imports: Sequence[str]
    mutate: bool
    timeout: float | None

    def arguments(self, paper: dict[str, Any] | None) -> dict[str, Any]:
        """The op's arguments, without those left to its defaults."""
        given = {
            "examples": inputs.read_records(self.examples, "examples"),
            "properties": self.properties and inputs.read_properties(self.properties),
            "paper_text": paper and paper["paper_text"],
            "kind": self.kind,
            "imports": list(self.imports) or None,
            "mutate": self.mutate,
            "timeout_seconds": self.timeout,
        }
        return {name: value for name, value in given.items() if value is not None}


def draft_spec(
    source: str, out: Path, name: str | None, model: str | None, force: bool, call: Call
) -> Result:
    if out.is_dir() or (os.path.lexists(out) and not force):
        raise Refusal(
            DESTINATION_NOT_EMPTY, f"{out} already exists.", "Choose another `--out`, or `--force`."
        )
    block = AdaptLibrarySynthesizerBlock(ConfiguredCaller(model))
    paper = inputs.read_paper(source, block, call)
    proposed = _extract(block, paper, name, call)
    content = inputs.spec_file(proposed.to_dict(), paper)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, inputs.spec_file_bytes(content))
    return _with_fields(proposed, path=str(out), origin=content["origin"])


def build_module(
    source: str,
    out: Path,
    oracle: OracleOptions,
    settings: dict[str, Any],
    name: str | None,
    model: str | None,
    call: Call,
) -> Result:
    """`source` is a reviewed spec file, or a paper whose spec goes unreviewed."""
    block = AdaptLibrarySynthesizerBlock(ConfiguredCaller(model))
    write = {"destination": out, "files": {"pending": ""}}
    if not call.policy.given_roots:
        # The person typed this path, which makes it a root for the one write.
        call = replace(call, policy=Policy.owner([out]))
    block.invoke("write_files", write, call).raise_for_refusal()

    from_spec = inputs.is_spec_file(source)
    paper_source = oracle.paper if from_spec else source
    paper = inputs.read_paper(paper_source, block, call) if paper_source else None
    arguments = oracle.arguments(paper) | settings
    spent_on_spec = []
    if paper and not from_spec:
        block.invoke("build", arguments | {"spec": _STAND_IN_SPEC}, call).raise_for_refusal()
        content = inputs.spec_file(_extract(block, paper, name, call).to_dict(), paper)
        spent_on_spec = content["origin"]["model_calls"]
        arguments |= {"spec": content["spec"], "origin": content["origin"] | {"spec_reviewed": False}}
    else:
        arguments |= inputs.read_spec_file(Path(source))
        if name and isinstance(arguments["spec"], dict):
            arguments["spec"]["name"] = name

    built = block.invoke("build", arguments | _FOR_REAL, call)
    built = _with_fields(built, spec=arguments["spec"], origin=arguments.get("origin", {}))
    if "model_calls" in built.fields:
        built = _with_fields(built, model_calls=[*spent_on_spec, *built.fields["model_calls"]])
    if not built.ok:
        return built
    written = block.invoke("write_files", write | {"files": built.fields["files"]} | _FOR_REAL, call)
    return _with_fields(built, **written.fields) if written.ok else _with_fields(written, **built.fields)


def check_module(path: Path, oracle: OracleOptions, call: Call) -> Result:
    block = AdaptLibrarySynthesizerBlock()
    paper = inputs.read_paper(oracle.paper, block, call) if oracle.paper else None
    module = inputs.read_module(path, oracle.kind, oracle.imports, block)
    arguments = oracle.arguments(paper) | module
    return block.invoke("run_checks", arguments | _FOR_REAL, call)


def _extract(
    block: AdaptLibrarySynthesizerBlock, paper: dict[str, Any], name: str | None, call: Call
) -> Result:
    arguments = {"paper_text": paper["paper_text"], "name": name}
    return block.invoke("extract_spec", arguments | _FOR_REAL, call).raise_for_refusal()


def _with_fields(result: Result, **fields: Any) -> Result:
    return replace(result, fields={**result.fields, **fields})
