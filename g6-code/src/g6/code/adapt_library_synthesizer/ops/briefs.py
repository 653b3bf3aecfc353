"""The ops' replies in short: for an agent, for the ledger, and for a dry run."""

from collections.abc import Mapping
from typing import Any

from g6.code.adapt_library_synthesizer.contract.params import CheckParams

_FAILURES_SHOWN = 5
_MOST_NEEDED = ("passed", "failures", "counterexamples", "changed_files", "largest_error", "checks")


def evidence_first(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Of a built package's files only the code is shown; G6 wrote the rest."""
    shown = {name: fields[name] for name in (*_MOST_NEEDED, *fields) if fields.get(name) not in (None, [])}
    for name in ("files_sha256", "smoke_tests"):
        shown.pop(name, None)
    if len(shown.get("failures", ())) > _FAILURES_SHOWN:
        shown["failures"] = shown["failures"][:_FAILURES_SHOWN]  # `examples` counts them all.
    if "written" in shown:
        shown["written"] = len(shown["written"])
    if "files" in shown:
        shown["files"] = {
            name: text if name.startswith("implementation.") else f"({len(text):,} characters)"
            for name, text in shown["files"].items()
        }
    return shown


def text_last(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A paper's notes and page number come before its text, which may run on to further pages."""
    names = sorted(fields.keys() - {"sha256"}, key=lambda name: (name == "paper_text", name))
    return {name: fields[name] for name in names if fields[name] not in (None, [])}


def checks_run(fields: Mapping[str, Any]) -> list[str]:
    return [check["name"] for check in fields.get("checks", []) if check["status"] != "not_run"]


def what_would_run(params: CheckParams) -> str:
    return (
        f"Run the {params.kind} in the sandbox on {len(params.examples)} example(s) "
        f"and {len(params.properties)} property rule(s){', beside its reference' if params.reference else ''}"
    )
