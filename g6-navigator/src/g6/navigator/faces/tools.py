"""The navigator's MCP tools. None takes an allowance, a contract or an authority reading."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from g6 import navigator
from g6.core import BadCombination, Call, Effect, Params, PathParam, Refusal, Result, WarningCard, op
from g6.navigator.codes import CARD, JOURNAL_UNUSABLE
from g6.navigator.faces.brief import brief_check, brief_run, in_brief

# Null is accepted, but left out of the schemas, which every agent pays for in tokens.
_Absent = SkipJsonSchema[None]
_Steps = Annotated[list[Any], WithJsonSchema({"type": "array", "items": {"type": "object"}})]
_Outputs = Annotated[dict[str, Any], WithJsonSchema({"type": "object"})]


def _without_defaults(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        field.pop("default", None)


class _Lean(Params):
    model_config = ConfigDict(json_schema_extra=_without_defaults)


class PlanParams(_Lean):
    script: str | _Absent = None
    steps: _Steps | _Absent = None
    outputs: _Outputs | _Absent = None
    max_effect: Effect | _Absent = None
    brief: bool = False

    @model_validator(mode="after")
    def _has_one_plan(self) -> Self:
        if (self.script is None) == (self.steps is None):
            raise BadCombination("give exactly one of `script` and `steps`")
        if self.script is not None and self.outputs is not None:
            raise BadCombination("`outputs` is for `steps`; a script gives back its last expression")
        return self


class RunPlanParams(PlanParams):
    script: str | _Absent = Field(
        None, description="Python: import component; component.op(arg=x) is a dict. Returns the last value."
    )
    steps: _Steps | _Absent = Field(
        None, description='Or [{component, op, args}]; {"$from": 0, "path": "a.b"} is an earlier output.'
    )
    outputs: _Outputs | _Absent = Field(None, description="$from values to return.")
    journal: PathParam | _Absent = Field(None, description="A .jsonl file; resend to resume.")
    on_unknown: Literal["stop", "retry", "skip"] = "stop"
    rollback: bool = False


class CardParams(_Lean):
    component: str
    op: str
    signature: bool = False


@op(effect="read", maturity="stable", brief=brief_check)
def g6_check_plan(params: PlanParams, call: Call) -> Result:
    """List a plan's problems. Nothing runs."""
    if params.script is not None:
        report = navigator.check_script(params.script, max_effect=params.max_effect, call=call)
    else:
        report = navigator.check_plan(
            params.steps, max_effect=params.max_effect, call=call, outputs=params.outputs
        )
    return in_brief(report.as_result(), brief_check) if params.brief else report.as_result()


@op(effect="irreversible", maturity="stable", brief=brief_run)
def g6_run_plan(params: RunPlanParams, call: Call) -> Result:
    """Check a whole plan of op calls, then run it."""
    from g6.navigator.running.runner import registry_executor

    # A client chooses much of a journal's text, so it must not be a file that some program executes.
    if params.journal and params.journal.suffix.lower() != ".jsonl":
        raise Refusal(JOURNAL_UNUSABLE, "The journal's name must end in `.jsonl`.")
    settings = params.model_dump(include={"max_effect", "journal", "on_unknown", "rollback"})
    settings["call"] = call
    run: navigator.PlanResult
    if params.script is not None:
        run = navigator.run_script(params.script, **settings)
    else:
        run = navigator.run_plan(params.steps, registry_executor(call), outputs=params.outputs, **settings)
    return in_brief(run.as_result(), brief_run) if params.brief else run.as_result()


@op(effect="read", maturity="stable")
def g6_card(params: CardParams) -> Result:
    """One op in brief."""
    return card_result(params.component, params.op, params.signature)


def card_result(component: str, op: str, signature: bool) -> Result:
    from g6.navigator.catalog import Catalog
    from g6.navigator.faces.cards import card_of, signature_of

    catalog = Catalog()
    target = catalog.target(component, op)
    fields = signature_of(target, catalog) if signature else card_of(target)
    return Result("qualified-draft", WarningCard(CARD, CARD.meaning), fields)
