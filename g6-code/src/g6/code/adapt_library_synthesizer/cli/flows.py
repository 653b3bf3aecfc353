"""What each command does, as a sequence of ops. Whatever can be refused is refused before a model call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.cli import inputs
from g6.code.adapt_library_synthesizer.ops.block import AdaptLibrarySynthesizerBlock
from g6.code.adapt_library_synthesizer.ops.paths import with_files_read
from g6.code.adapt_library_synthesizer.pipeline import private_examples
from g6.code.adapt_library_synthesizer.pipeline.checking import oracle_from
from g6.code.adapt_library_synthesizer.pipeline.configured_caller import ConfiguredCaller
from g6.core import Call, Policy, Refusal, Result, WarningCard
from g6.core.codes import DESTINATION_NOT_EMPTY
from g6.core.files import write_atomically

_FOR_REAL = {"dry_run": False}
_STAND_IN_SPEC = {"name": "pending", "steps": ["pending"]}


@dataclass(frozen=True)
class OracleOptions:
    """The options that say what a module is checked against."""

    examples: Path | None = None
    function: str | None = None
    properties: Path | None = None
    reference: Path | None = None
    paper: str | None = None
    kind: str | None = None
    imports: Sequence[str] = ()
    rtol: float | None = None
    atol: float | None = None
    seed: int | None = None
    gradients: bool = False
    growth: str | None = None
    sizes: Sequence[int] = ()
    mutate: bool = False
    timeout: float | None = None

    def arguments(self, paper: dict[str, Any] | None) -> dict[str, Any]:
        """The op's arguments, without those left to its defaults."""
        has_tolerance = self.rtol is not None or self.atol is not None
        sizes = {"sizes": list(self.sizes)} if self.sizes else {}
        given = {
            "examples_path": self.examples,
            "function": self.function,
            "properties_path": self.properties,
            "reference_path": self.reference,
            "paper_text": paper and paper["paper_text"],
            "kind": self.kind,
            "imports": list(self.imports) or None,
            "tolerance": {"rel": self.rtol or 0, "abs": self.atol or 0} if has_tolerance else None,
            "seed": self.seed,
            "gradients": self.gradients or None,
            "growth": {"run": self.growth, **sizes} if self.growth or sizes else None,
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
    call = _able_to_write(out, call)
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


def check_module(path: Path, oracle: OracleOptions, name: str | None, call: Call) -> Result:
    block = AdaptLibrarySynthesizerBlock()
    arguments = _own_code(path, oracle, block, call) | ({"name": name} if name else {})
    return block.invoke("run_checks", arguments, call)


def package_module(path: Path, out: Path, oracle: OracleOptions, name: str, call: Call) -> Result:
    block = AdaptLibrarySynthesizerBlock()
    arguments = _own_code(path, oracle, block, call) | {"name": name, "destination": out}
    return block.invoke("package", arguments, _able_to_write(out, call))


def hold_back(oracle: OracleOptions, name: str, call: Call) -> Result:
    """No op does this, so that only the person can."""
    block = AdaptLibrarySynthesizerBlock()
    assert block.build.parameters
    request = block.build.parameters.parse(oracle.arguments(None) | {"spec": _STAND_IN_SPEC | {"name": name}})
    params = with_files_read(block, block.build, request, call)
    answered = block.backend(params.kind).consult_reference(oracle_from(params, name), params.imports, call)
    path = private_examples.store(name, answered)
    message = f"{len(params.examples)} example(s) are held back for `{name}` in {path}."
    advice = f"Move {oracle.examples} out of the agent's reach. Delete the stored file to stop using them."
    return Result("qualified-draft", WarningCard(codes.HELD_BACK, message, advice), {"path": str(path)})


def _own_code(
    path: Path, oracle: OracleOptions, block: AdaptLibrarySynthesizerBlock, call: Call
) -> dict[str, Any]:
    paper = (
        inputs.read_paper(oracle.paper, block, call) if oracle.paper and inputs.is_url(oracle.paper) else None
    )
    local_paper = {"paper_path": oracle.paper} if oracle.paper and not paper else {}
    return oracle.arguments(paper) | local_paper | {"code_path": path} | _FOR_REAL


def _able_to_write(out: Path, call: Call) -> Call:
    """The person typed this path, which makes it a root for the one write."""
    return call if call.policy.given_roots else replace(call, policy=Policy.owner([out]))


def _extract(
    block: AdaptLibrarySynthesizerBlock, paper: dict[str, Any], name: str | None, call: Call
) -> Result:
    arguments = {"paper_text": paper["paper_text"], "name": name}
    return block.invoke("extract_spec", arguments | _FOR_REAL, call).raise_for_refusal()


def _with_fields(result: Result, **fields: Any) -> Result:
    return replace(result, fields={**result.fields, **fields})
