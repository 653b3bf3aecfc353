"""The ops' replies in short: for an agent, for the ledger, and for a dry run."""

from collections.abc import Mapping
from typing import Any

from g6.code.adapt_library_synthesizer.contract.params import CheckParams

_MOST_NEEDED = ("passed", "failures", "counterexamples", "changed_files", "largest_error", "checks")


def evidence_first(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Of a built package's files only the code is shown; G6 wrote the rest."""
    shown = {name: fields[name] for name in (*_MOST_NEEDED, *fields) if fields.get(name) not in (None, [])}
    shown.pop("files_sha256", None)
    if "files" in shown:
        shown["files"] = {
            name: text if name.startswith("implementation.") else f"({len(text):,} characters)"
            for name, text in shown["files"].items()
        }
    return shown


def checks_run(fields: Mapping[str, Any]) -> list[str]:
    return [check["name"] for check in fields.get("checks", []) if check["status"] != "not_run"]


def what_would_run(params: CheckParams) -> str:
    return (
        f"Run the {params.kind} in the sandbox on {len(params.examples)} example(s) "
        f"and {len(params.properties)} property rule(s){', beside its reference' if params.reference else ''}"
    )
