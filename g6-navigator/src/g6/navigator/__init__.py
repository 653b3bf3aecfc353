"""Checks a whole plan of op calls before any step runs, then runs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from g6.navigator.catalog import contract_for, ops_of, purpose
    from g6.navigator.clearance.authority import Finding, judge, shipped_authority
    from g6.navigator.codes import ACTS_BELOW_A2, NOT_CLEARED
    from g6.navigator.faces.cards import CARD_CHARS, card
    from g6.navigator.limits import ScriptLimits
    from g6.navigator.report import Issue, PlanReport, StepCheck
    from g6.navigator.running.results import PlanResult, ScriptResult, StepRun
    from g6.navigator.scripts.check import check_script
    from g6.navigator.scripts.run import run_script
    from g6.navigator.steps.check import check_plan
    from g6.navigator.steps.run import run_plan

__all__ = [
    "ACTS_BELOW_A2",
    "CARD_CHARS",
    "NOT_CLEARED",
    "Finding",
    "Issue",
    "PlanReport",
    "PlanResult",
    "ScriptLimits",
    "ScriptResult",
    "StepCheck",
    "StepRun",
    "card",
    "check_plan",
    "check_script",
    "contract_for",
    "judge",
    "ops_of",
    "purpose",
    "run_plan",
    "run_script",
    "shipped_authority",
]

_MODULES = (
    "codes",
    "limits",
    "report",
    "running.results",
    "catalog",
    "clearance.authority",
    "faces.cards",
    "steps.check",
    "steps.run",
    "scripts.check",
    "scripts.run",
)


def __getattr__(name: str) -> Any:
    # Every `g6` command imports this package to reach the plugin, so the engine loads on first use.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (vars(import_module(f"{__name__}.{module}")) for module in _MODULES)
    globals()[name] = next(names[name] for names in modules if name in names)
    return globals()[name]
