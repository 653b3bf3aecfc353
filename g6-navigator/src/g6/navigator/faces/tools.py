"""The navigator's MCP tools. None takes an allowance, a contract or an authority reading."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from g6 import navigator
from g6.core import BadCombination, Call, Effect, Params, PathParam, Refusal, Result, WarningCard, op
from g6.navigator.codes import CARD, JOURNAL_UNUSABLE

# Null is accepted, but left out of the schemas, which every agent pays for in tokens.
_Absent = SkipJsonSchema[None]
_Steps = Annotated[list[Any], WithJsonSchema({"type": "array", "items": {"type": "object"}})]


class _Plan(Params):
    script: str | _Absent = None
    steps: _Steps | _Absent = None
    outputs: dict[str, Any] | _Absent = None
    max_effect: Effect | _Absent = None

    @model_validator(mode="after")
    def _has_one_plan(self) -> Self:
        if (self.script is None) == (self.steps is None):
            raise BadCombination("give exactly one of `script` and `steps`")
        if self.script is not None and self.outputs is not None:
            raise BadCombination("`outputs` is for `steps`; a script gives back its last expression")
        return self


class CheckPlanParams(_Plan):
    """As for g6_run_plan."""


class RunPlanParams(_Plan):
    script: str | _Absent = Field(
        None,
        description='Python: `import fs`, `fs.read(path=p)["content"]`. Refusals raise RuntimeError. '
        "Returns the last expression and prints.",
    )
    steps: _Steps | _Absent = Field(
        None, description='Or [{component, op, args}]; {"$from": 0, "path": "a.b"} is an earlier output.'
    )
    outputs: dict[str, Any] | _Absent = Field(None, description="Return only these $from values.")
    journal: PathParam | _Absent = Field(None, description="A .jsonl file; resend to resume.")
    on_unknown: Literal["stop", "retry", "skip"] = "stop"
    rollback: bool = Field(False, description="Undo on failure.")


class CardParams(Params):
    component: str
    op: str
    signature: bool = Field(False, description="As a typed Python stub.")


@op(effect="read", maturity="stable")
def g6_check_plan(params: CheckPlanParams, call: Call) -> Result:
    """List every problem of a plan. Nothing runs."""
    if params.script is not None:
        return navigator.check_script(params.script, max_effect=params.max_effect, call=call).as_result()
    report = navigator.check_plan(
        params.steps, max_effect=params.max_effect, call=call, outputs=params.outputs
    )
    return report.as_result()


@op(effect="irreversible", maturity="stable")
def g6_run_plan(params: RunPlanParams, call: Call) -> Result:
    """Check a whole plan of op calls and, only if it passes, run it."""
    from g6.navigator.running.runner import registry_executor

    # A client chooses much of a journal's text, so it must not be a file that some program executes.
    if params.journal and params.journal.suffix.lower() != ".jsonl":
        raise Refusal(JOURNAL_UNUSABLE, "The journal's name must end in `.jsonl`.")
    settings = params.model_dump(include={"max_effect", "journal", "on_unknown", "rollback"})
    settings["call"] = call
    if params.script is not None:
        return navigator.run_script(params.script, **settings).as_result()
    return navigator.run_plan(
        params.steps, registry_executor(call), outputs=params.outputs, **settings
    ).as_result()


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
