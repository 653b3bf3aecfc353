"""The navigator's MCP tools. None takes an allowance, a contract or an authority reading."""

from functools import partial
from typing import Any, Literal

from pydantic import Field

from g6 import navigator
from g6.core import Call, Effect, Params, PathParam, Refusal, Result, WarningCard, get_registry, op
from g6.navigator.codes import CARD, JOURNAL_UNUSABLE


class CheckPlanParams(Params):
    steps: list[Any] = Field(
        description='The plan: objects {"component", "op", "args"}, numbered from 0. Anywhere in `args`, '
        '{"$from": 0, "path": "edited"} stands for step 0\'s output at that dotted path, and '
        '{"$literal": ...} passes its value untouched.',
        json_schema_extra={"items": {"type": "object"}},
    )
    max_effect: Effect | None = Field(None, description="The worst side effect that a step may have.")


class RunPlanParams(CheckPlanParams):
    journal: PathParam | None = Field(
        None, description="A `.jsonl` file under a root. Send the plan again with it to resume."
    )
    on_unknown: Literal["stop", "retry", "skip"] = Field(
        "stop", description="On resuming, what to do about a step that acts and was never seen to end."
    )


class CardParams(Params):
    component: str = Field(description="The component's name.")
    op: str = Field(description="The op's name.")


@op(effect="read", maturity="stable")
def g6_check_plan(params: CheckPlanParams, call: Call) -> Result:
    """Check a plan of op calls, data flow and preconditions included, and list every problem. None runs."""
    return navigator.check_plan(params.steps, max_effect=params.max_effect, call=call).as_result()


@op(effect="irreversible", maturity="stable")
def g6_run_plan(params: RunPlanParams, call: Call) -> Result:
    """Check a plan of op calls and, only if all of it passes, run its steps in order until one fails."""
    # A client chooses much of a journal's text, so it must not be a file that some program executes.
    if params.journal and params.journal.suffix.lower() != ".jsonl":
        raise Refusal(JOURNAL_UNUSABLE, "The journal's name must end in `.jsonl`.")
    return navigator.run_plan(
        params.steps,
        registry_executor(call),
        max_effect=params.max_effect,
        call=call,
        journal=params.journal,
        on_unknown=params.on_unknown,
    ).as_result()


@op(effect="read", maturity="stable")
def g6_card(params: CardParams) -> Result:
    """Give one op's purpose, parameters, side effect, cost, authority class and an example, in brief."""
    return card_result(params.component, params.op)


def card_result(component: str, op: str) -> Result:
    from g6.navigator.catalog import Catalog
    from g6.navigator.faces.cards import card_of

    return Result(
        "qualified-draft", WarningCard(CARD, CARD.meaning), card_of(Catalog().target(component, op))
    )


def registry_executor(call: Call) -> partial[Result]:
    """Runs steps under the caller's policy. Progress counts steps, so an op's own is not passed on."""
    return partial(get_registry().invoke, call=Call(call.policy, cancel=call.cancel))
