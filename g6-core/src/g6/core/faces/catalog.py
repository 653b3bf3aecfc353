"""Core's own ops: list, find, describe, read and invoke. The CLI and the MCP server both call these."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from g6.core.faces import brief, discovery
from g6.core.kernel import codes, plugins
from g6.core.kernel.blocks import Block, Component, checked_name
from g6.core.kernel.calls import Call
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.contracts import Cost, Effect, Maturity
from g6.core.kernel.models import Output, Params
from g6.core.kernel.ops import Op, op
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Refusal, Result


class CatalogReply(Output):
    def card(self) -> WarningCard:
        return WarningCard(codes.LISTED, codes.LISTED.meaning)


class OpSummary(Output):
    name: str
    purpose: str
    side_effect: Effect | None
    sensitive: bool
    allowed: bool = Field(description="Whether this caller may run it.")


class OpDetails(OpSummary):
    cost: Cost
    maturity: Maturity
    parameters: dict[str, Any] | None
    output: dict[str, Any] | None
    example: dict[str, Any] | None
    contract_sha256: str | None


class ComponentSummary(Output):
    name: str
    summary: str
    ops: list[OpSummary]


class BrokenPlugin(Output):
    plugin: str
    message: str


class Listing(CatalogReply):
    components: list[ComponentSummary]
    broken_plugins: list[BrokenPlugin]


class Matches(CatalogReply):
    matches: list[discovery.Match]

    def card(self) -> WarningCard:
        message = codes.LISTED.meaning if self.matches else "No installed op fits this job."
        components = get_registry().components.values()
        if unlisted := [each.name for each in components if isinstance(each, Block) and not each.known_ops]:
            advice = f"Not searched, as they have never listed their tools: {', '.join(unlisted)}."
            return WarningCard(
                codes.LISTED, message, f"{advice} Describe one, and it is searched from then on."
            )
        return (
            super().card() if self.matches else WarningCard(codes.LISTED, message, "Do it with another tool.")
        )


class Description(CatalogReply):
    component: str
    summary: str
    guide: str | None = Field(description="When to use it and its limits; left out when one op is asked for.")
    ops: list[OpDetails | OpSummary]


class ListParams(Params):
    pass


class FindParams(Params):
    query: str = Field(max_length=10_000)
    limit: int = Field(5, ge=1, le=100)


class DescribeParams(Params):
    component: str
    op: str | None = None


class InvokeParams(Params):
    component: str
    op: str
    args: dict[str, Any] = Field(default_factory=dict)
    brief: bool = Field(False, description="Reply as g6_read does.")


class ReadParams(Params):
    component: str = ""
    op: str = ""
    args: dict[str, Any] = Field(default_factory=dict)
    brief: bool = True
    cursor: str = Field("", description="Alone, from a reply's `next_page`.")

    @model_validator(mode="after")
    def _names_an_op_or_a_page(self) -> Self:
        if not self.cursor and not (self.component and self.op):
            raise ValueError("give `component` and `op`, or a `cursor`")
        return self


@op(effect="read")
def g6_list(params: ListParams, call: Call) -> Listing:
    """List every installed G6 component with its ops."""
    registry = get_registry()
    components = [
        ComponentSummary(
            name=component.name,
            summary=component.summary,
            ops=[_summary(component, op, call) for op in component.known_ops.values()],
        )
        for component in registry.components.values()
    ]
    broken = [BrokenPlugin(plugin=failure.plugin, message=failure.message) for failure in registry.failures]
    return Listing(components=components, broken_plugins=broken)


@op(effect="read")
def g6_find(params: FindParams) -> Matches:
    """Find the G6 ops that fit a job described in your own words, best first."""
    return Matches(matches=discovery.find(params.query, params.limit))


@op(effect="read")
def g6_describe(params: DescribeParams, call: Call) -> Description:
    """Get a component's guide and ops, or one op's parameter schema, output schema and example."""
    component = get_registry().component(params.component)
    if params.op is None:
        guide, ops = component.guide, [_summary(component, op, call) for op in component.ops.values()]
    else:
        guide, ops = None, [_details(component, component.op(params.op), call)]
    return Description(component=component.name, summary=component.summary, guide=guide, ops=ops)


@op(effect="read")
def g6_read(params: ReadParams, call: Call) -> Result:
    """Run an op that only reads or previews, and get a brief reply. Paths start from the project's root."""
    if params.cursor:
        return brief.page_at(params.cursor)
    if get_registry().op(params.component, params.op).effect != "read":
        raise Refusal(
            codes.NOT_READ_ONLY,
            f"`{params.component}.{params.op}` does not declare that it only reads.",
            "Call it with g6_invoke; `brief: true` gives the same short reply.",
        )
    return _invoke(params, call)


@op(effect="irreversible")
def g6_invoke(params: InvokeParams, call: Call) -> Result:
    """Run any op. One that has `dry_run` does nothing until that is false."""
    return _invoke(params, call)


class _Catalog(Block):
    def _run_and_record(self, op: Op, args: Mapping[str, Any], call: Call) -> Result:
        # The ledger hears of the op that was asked for, and not of the asking.
        return self._run(op, args, call)


CATALOG = _Catalog(
    "g6", "What is installed, and how to call it.", ops=[g6_list, g6_find, g6_describe, g6_read, g6_invoke]
)


def plugin_tools() -> dict[str, Op]:
    """The MCP tools that plugins add."""
    return plugins.collect("g6_mcp_tools", key=_tool_name, taken=CATALOG.ops)


def _invoke(params: InvokeParams | ReadParams, call: Call) -> Result:
    result = get_registry().invoke(params.component, params.op, params.args, call)
    return brief.paged(brief.brief_form(result, params.component, params.op)) if params.brief else result


def _tool_name(tool: object) -> str:
    if not isinstance(tool, Op):
        raise TypeError(f"{tool!r} is not declared with `op`")
    return checked_name(tool.name)


def _summary(component: Component, op: Op, call: Call) -> OpSummary:
    return OpSummary(
        name=op.name,
        purpose=op.purpose,
        side_effect=op.effect,
        sensitive=op.sensitive,
        allowed=call.policy.permits(component.name, op),
    )


def _details(component: Component, op: Op, call: Call) -> OpDetails:
    contract = component.contract(op.name) if isinstance(component, Block) else None
    return OpDetails(
        **dict(_summary(component, op, call)),
        cost=op.cost,
        maturity=op.maturity,
        parameters=contract.schema if contract else None,
        output=contract.output_schema if contract else None,
        example=None if op.example is None else dict(op.example),
        contract_sha256=contract.sha256 if contract else None,
    )
