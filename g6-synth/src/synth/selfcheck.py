"""From a blueprint to a draft, by way of its service's trials of the verifier."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from types import GeneratorType
from typing import Any

from synth.blueprint import Blueprint, Discard
from synth.service import Finding, Service
from synth.tree import Tree


@dataclass(frozen=True)
class Draft:
    """A task that has passed its self-check, and has no name yet."""

    files: Mapping[str, str]
    """The task folder: `description.md`, `verify.py` and whatever else the service needs."""
    state: str
    """The initial state as text, for `meta.json`."""
    fingerprint: str
    """A SHA-256 of the initial state."""
    wrong_rejected: int
    valid_accepted: int
    environment: Tree | None = None
    """What goes in `test_environments/`."""
    solved: Tree | None = None
    """What `--solutions` keeps."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """More entries for `synth` in `meta.json`."""
    warnings: tuple[str, ...] = ()


def self_check(service: Service, blueprint: Blueprint[Any, Any], handle: Any) -> Draft:
    """Raises `Discard` at the first answer that the verifier misjudges."""
    if not blueprint.description.strip():
        raise Discard("the description is empty")
    rendering = service.render(blueprint)
    findings = _all_sound(service.examine(blueprint, handle))
    valid = sum(finding.should_pass for finding in findings)
    if not 0 < valid < len(findings):
        raise Discard("the verifier was not tried on both a valid and a wrong answer")
    return Draft(
        files={
            "description.md": blueprint.description,
            "verify.py": blueprint.verifier,
            **blueprint.files,
            **rendering.files,
        },
        state=rendering.state,
        fingerprint=rendering.fingerprint,
        wrong_rejected=len(findings) - valid,
        valid_accepted=valid,
        environment=rendering.environment,
        solved=rendering.solved,
        meta={**rendering.meta, **blueprint.meta},
        warnings=tuple(sorted(set(_unexplained_rejections(findings)))),
    )


def _all_sound(findings: Iterable[Finding]) -> list[Finding]:
    with ExitStack() as stack:
        if isinstance(findings, GeneratorType):
            # A kept `Discard` would otherwise keep the trials' folder or transaction open.
            stack.callback(findings.close)
        return list(map(_sound, findings))


def _sound(finding: Finding) -> Finding:
    if not finding.wrong:
        return finding
    if finding.should_pass:
        said = finding.judgement.output.strip()[-300:] or "nothing"
        raise Discard(f"rejected a valid answer: {finding.kind}", f"the verifier said: {said}")
    raise Discard(f"accepted a wrong answer: {finding.kind}", finding.detail)


def _unexplained_rejections(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.judgement.crashed:
            yield "its verifier crashes on some wrong answers instead of saying why they fail"
        elif not finding.should_pass and not finding.judgement.output.strip():
            yield "its verifier rejects some wrong answers without saying why"
