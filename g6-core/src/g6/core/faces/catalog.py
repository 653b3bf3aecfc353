"""Core's own ops: list, find, describe and invoke. The CLI and the MCP server both call these."""

from typing import Any

from pydantic import Field

from g6.core.faces import discovery
from g6.core.kernel import codes, plugins
from g6.core.kernel.blocks import Block, Component, checked_name
from g6.core.kernel.calls import Call
from g6.core.kernel.contracts import Cost, Effect, Maturity
from g6.core.kernel.models import Output, Params
from g6.core.kernel.ops import Op, op
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Result, WarningCard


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


class Description(CatalogReply):
    component: str
    summary: str
    guide: str | None = Field(description="When to use it and its limits; left out when one op is asked for.")
    ops: list[OpDetails | OpSummary]


class ListParams(Params):
    pass


class FindParams(Params):
    query: str = Field(max_length=10_000, description="The job, in your own words.")
    limit: int = Field(5, ge=1, le=100, description="The most matches to return.")


class DescribeParams(Params):
    component: str = Field(description="A component's name, from g6_list or g6_find.")
    op: str | None = Field(None, description="One of its ops, for that op's schemas and example.")


class InvokeParams(Params):
    component: str = Field(description="A component's name, from g6_list or g6_find.")
    op: str = Field(description="One of its ops.")
    args: dict[str, Any] = Field(default_factory=dict, description="The op's arguments; see g6_describe.")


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


@op(effect="irreversible")
def g6_invoke(params: InvokeParams, call: Call) -> Result:
    """Run one op of a component. The reply lists what was checked, or refuses with a code."""
    return get_registry().invoke(params.component, params.op, params.args, call)


CATALOG = Block(
    "g6", "What is installed, and how to call it.", ops=[g6_list, g6_find, g6_describe, g6_invoke]
)


def plugin_tools() -> dict[str, Op]:
    """The MCP tools that plugins add."""
    return plugins.collect("g6_mcp_tools", key=_tool_name, taken=CATALOG.ops)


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
        allowed=not op.sensitive or call.policy.allows(component.name, op.name),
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
