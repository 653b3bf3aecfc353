"""What a package records beside its code, whatever its backend: its checks, its reference, its provenance."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.contract.replies import Built
from g6.code.adapt_library_synthesizer.harness.suite import (
    CHECKS_FILE,
    PROVENANCE_FILE,
    REFERENCE_FOLDER,
    is_unchanged,
)
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import parse_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Changes:
    files: Sequence[str] = ()
    """Those of a package that are not as it was packaged."""
    is_refused: bool = False
    """Whether the request is about the package as it stands, and not about an edit to be tried."""


@dataclass(frozen=True)
class Recorded:
    """What a folder's provenance and checks say. It is empty for a folder that is no package."""

    kind: str | None = None
    imports: Sequence[str] = ()
    fields: dict[str, Any] = field(default_factory=dict)
    """Arguments of `run_checks`."""
    digests: Mapping[str, str] = field(default_factory=dict)
    checking_files: Mapping[str, str] = field(default_factory=dict)

    def changed_among(self, sources: Mapping[str, str]) -> list[str]:
        files = {**sources, **self.checking_files} if self.digests else {}
        return [
            name
            for name, text in files.items()
            if not is_unchanged(text.encode(), self.digests.get(name, ""))
        ]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def with_package(
    built: Built, backend: Backend, oracle: Oracle, spec: Spec, origin: Mapping[str, Any]
) -> Built:
    """`built`, whose files were only the module's, with the rest of the package."""
    artefact = Artefact(built.files, built.imports)
    reference = backend.sources(oracle.reference.get, built.imports)
    checks = {
        "format_version": FORMAT_VERSION,
        "sources": list(artefact.files),
        "reference": list(reference),
        "imports": built.imports,
        "module_names": list(oracle.module_names),
        "seed": oracle.seed,
        "gradients": oracle.gradients,
        "timeout_seconds": oracle.timeout_seconds,
        "properties": [rule.model_dump() for rule in oracle.properties],
    }
    rows = ",\n".join(f"    {json.dumps(example)}" for example in oracle.example_data)
    files = {
        **backend.package(artefact, spec, oracle.examples),
        **artefact.files,
        **{f"{REFERENCE_FOLDER}/{name}": text for name, text in reference.items()},
        CHECKS_FILE: f'{json.dumps(checks, indent=2)[:-2]},\n  "examples": [\n{rows}\n  ]\n}}\n',
    }
    provenance = {
        "format_version": FORMAT_VERSION,
        "g6_version": metadata.version("g6-code"),
        "origin": origin,
        "spec": spec.model_dump(mode="json"),
        "examples_sha256": digest([example.invocation() | example.answer() for example in oracle.examples]),
        "properties": checks["properties"],
        "files_sha256": file_maps.digests({name: text.encode() for name, text in files.items()}),
        **built.model_dump(
            mode="json", exclude={"files", "failures", "counterexamples", "failure_mode", "changed_files"}
        ),
    }
    return built.model_copy(
        update={"files": files | {PROVENANCE_FILE: json.dumps(provenance, indent=2) + "\n"}}
    )


def read_recorded(read: Callable[[str], str | None], folder: Path) -> Recorded:
    """`read` gives the text of a file in `folder`, or None."""
    text = read(PROVENANCE_FILE)
    if text is None:
        return Recorded()
    match versioned(text, folder / PROVENANCE_FILE):
        case {"kind": str(kind), "imports": list(imports), "files_sha256": dict(digests)} as provenance:
            fields: dict[str, Any] = {"properties": list(provenance.get("properties") or [])}
        case _:
            raise Refusal(
                FILE_UNREADABLE, f"{folder / PROVENANCE_FILE} lacks `kind`, `imports` or `files_sha256`."
            )
    match provenance:
        case {"spec": {"name": name}}:
            fields["name"] = name

    def recorded_file(name: str) -> str:
        if name not in digests or (content := read(name)) is None:
            raise Refusal(
                codes.CODE_CHANGED, f"{folder / name} is missing, or is not in the package's provenance."
            )
        return content

    # Packages made before there was a checks.json keep their examples only in their tests.
    if CHECKS_FILE not in digests:
        return Recorded(kind, imports, fields, digests)
    checking_files = {CHECKS_FILE: recorded_file(CHECKS_FILE)}
    match versioned(checking_files[CHECKS_FILE], folder / CHECKS_FILE):
        case {"reference": list(names), "properties": list(), "module_names": list(), **rest} as checks:
            reference = {str(name): recorded_file(f"{REFERENCE_FOLDER}/{name}") for name in names}
        case _:
            raise Refusal(
                FILE_UNREADABLE, f"{folder / CHECKS_FILE} lacks `reference`, `properties` or `module_names`."
            )
    checking_files |= {f"{REFERENCE_FOLDER}/{name}": content for name, content in reference.items()}
    fields |= {
        name: rest[name] for name in ("examples", "seed", "gradients", "timeout_seconds") if name in rest
    }
    fields |= {name: checks[name] for name in ("properties", "module_names")} | {"reference": reference}
    return Recorded(kind, imports, fields, digests, checking_files)


def versioned(text: str, path: Path) -> dict[str, Any]:
    """The object in one of G6's own files, without its `format_version`."""
    content = parse_json(text, str(path), FILE_UNREADABLE)
    if not isinstance(content, dict):
        raise Refusal(FILE_UNREADABLE, f"{path} should hold a JSON object.")
    found = content.pop("format_version", FORMAT_VERSION)
    if found != FORMAT_VERSION:
        raise Refusal(
            FILE_UNREADABLE, f"{path} has format version {found!r}; this G6 reads version {FORMAT_VERSION}."
        )
    return content
