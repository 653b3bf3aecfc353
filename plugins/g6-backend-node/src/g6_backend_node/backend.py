"""The builder and checker of a single JavaScript module."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from g6.code.adapt_library_synthesizer import (
    Artefact,
    Backend,
    BuildJob,
    CheckResult,
    Example,
    Oracle,
    Spec,
    codes,
)
from g6.core import Call, Refusal
from g6.core.sandbox import Limits, run_program

_RULES = """\
Write one JavaScript ES module for Node, with a named export for each function and no dependencies.
Keyword arguments arrive as one last object argument. Return only JSON values.
Where an example raises, throw an Error whose `name` is that exception's."""

_EXPORT = re.compile(r"(?:^|[;}])\s*export\b", re.MULTILINE)
# Where Node may keep its OpenSSL settings and, on Debian, some of its own modules.
_NODE_FILES = ("/etc/ssl/openssl.cnf", "/etc/pki/tls", "/etc/crypto-policies", "/usr/share/nodejs")


class JavaScriptModule(Backend):
    kind = "javascript_module"
    summary = "One JavaScript module with no dependencies, run by Node."
    source_files = ("implementation.js", "implementation.mjs", "implementation.cjs")

    def require(self, imports: Sequence[str]) -> None:
        super().require(imports)
        _node()

    def build(self, job: BuildJob) -> Artefact:
        return Artefact({"implementation.js": job.ask(_RULES)})

    def check(self, artefact: Artefact, oracle: Oracle, call: Call) -> Iterator[CheckResult]:
        if len(artefact.files) > 1:
            raise Refusal(codes.BAD_FILES, f"Give only one of {', '.join(artefact.files)}.")
        (name,) = artefact.files
        invocations = json.dumps(oracle.invocations())
        json.loads(invocations, parse_int=_require_exact)
        node = _node()
        run = run_program(
            [node, "child.mjs", name],
            stdin=invocations.encode(),
            files={
                **artefact.files,
                **_own_files("child.mjs", "calling.mjs"),
                "package.json": json.dumps({"type": _module_type(artefact.files[name])}),
            },
            readable=[node.parent.parent / "lib", *map(Path, _NODE_FILES)],
            limits=Limits(seconds=oracle.timeout_seconds, memory_mb=1024),
            cancel=call.cancel,
        )
        yield oracle.judge(run)

    def package(self, artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> Mapping[str, str]:
        ((name, source),) = artefact.files.items()
        manifest = {
            "name": spec.slug.replace("_", "-"),
            "version": "0.1.0",
            "type": _module_type(source),
            "main": name,
            "files": [name],
            "scripts": {"test": "node --test"},
        }
        rows = ",\n".join(json.dumps(example.invocation() | example.answer()) for example in examples)
        return {
            "package.json": json.dumps(manifest, indent=2) + "\n",
            "examples.json": f"[\n{rows}\n]\n",
            **_own_files("examples.test.mjs", "calling.mjs"),
        }


def _node() -> Path:
    found = shutil.which("node")
    if found is None:
        raise Refusal(codes.NOT_INSTALLED, "`node` is not on PATH.", "Install Node.js 18 or later.")
    return Path(found).resolve()


def _module_type(source: str) -> str:
    return "module" if _EXPORT.search(source.removeprefix("\ufeff")) else "commonjs"


def _own_files(*names: str) -> dict[str, str]:
    return {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names}


def _require_exact(digits: str) -> None:
    if float(digits) != int(digits):
        raise Refusal(
            codes.UNSUPPORTED,
            f"JavaScript would round the argument {digits[:40]}, and so be tested on another input.",
            "Pass it as a string.",
        )
