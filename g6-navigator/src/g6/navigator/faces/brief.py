"""The plan tools' replies in brief: what needs a decision first, and counts for the rest."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from g6.core import Result, get_registry
from g6.core.planning import paged

Fields = dict[str, Any]

_DECISIVE = ("verdict", "issues", "needs_permission", "effect", "dry_runs", "cannot_undo", "unproved")


def in_brief(result: Result, form: Callable[[Fields], Fields]) -> Result:
    return paged(replace(result, fields=form(dict(result.fields))))


def brief_check(report: Fields) -> Fields:
    kept = {name: report[name] for name in _DECISIVE if report.get(name)}
    return kept | {"steps_checked": len(report.get("steps", ()))}


def brief_run(fields: Fields) -> Fields:
    report = fields.get("report", {})
    if not report.get("valid", True):
        return {"executed": False, **brief_check(report)}
    first = ("executed", "not_undone", "undone", "value", "outputs", "printed", "calls")
    kept = {name: fields[name] for name in first if name in fields}
    if "runs" not in fields:
        return kept
    runs = [_brief_step(run) for run in fields["runs"] if not run["ok"] or "outputs" not in fields]
    # A failed step is the last, and the one to read first.
    runs.sort(key=lambda run: run["status"] == "ok")
    return kept | {"steps_ok": sum(run["ok"] for run in fields["runs"]), "runs": runs}


def _brief_step(run: Fields) -> Fields:
    result, component = run["result"], get_registry().components.get(run["component"])
    declared = component.known_ops.get(run["op"]) if component else None
    if declared and declared.brief and isinstance(result, dict):
        fields = dict(result)
        envelope = {name: fields.pop(name, None) for name in ("completion_state", "warning_card")}
        result = envelope | declared.brief(fields)
    names = ("step", "component", "op", "status", "dry_run", "error")
    shown = {name: run[name] for name in names if run.get(name) is not None}
    return shown | {"result": result}
