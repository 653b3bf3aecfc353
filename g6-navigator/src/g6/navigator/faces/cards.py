"""One op's card: what an agent needs for a correct first call, in a bounded space."""

import json
from typing import Any

from g6.core.history import record_of
from g6.navigator.catalog import Catalog, Contracts, Target
from g6.navigator.clearance.authority import Authority, class_of
from g6.navigator.clearance.reading import Reading, reading_in_force
from g6.navigator.schemas.shapes import Schema, describe
from g6.navigator.scripts.names import function_names, module_names
from g6.navigator.scripts.stubs import Stub

CARD_CHARS = 1600
"""The most characters a card takes as JSON."""

_PURPOSE_CHARS = 200
_TYPE_CHARS = 80
_OUTCOMES_SHOWN = 3
# What the card may say about each parameter, tried in this order until the card fits.
_DESCRIPTION_CHARS = (200, 100, 50, 0)


def card(
    component: str, op: str, contracts: Contracts | None = None, authority: Authority | None = None
) -> dict[str, Any] | None:
    """The op's card, or None if nothing names the op. `omitted` lists what had to be left out to fit."""
    target = Catalog(contracts).find(component, op)
    return card_of(target, authority) if target else None


def card_of(target: Target, authority: Authority | None = None) -> dict[str, Any]:
    contract, reading = target.contract, reading_in_force() if authority is None else authority
    drafted: dict[str, Any] = {
        "component": target.component,
        "op": target.op,
        "purpose": _cut(target.purpose, _PURPOSE_CHARS),
        "maturity": target.declared.maturity if target.declared else None,
        "authority": class_of(target, reading),
        "sensitive": target.sensitive,
        "side_effect": target.effect,
        "cost": contract.cost if contract else None,
        "required": None,
        "optional": None,
        "example": dict(contract.example) if contract and contract.example is not None else None,
    }
    if isinstance(reading, Reading) and reading.code_has_changed(target):
        drafted["code_changed"] = True
    if record := record_of(target.component, target.op):
        drafted["record"] = {"calls": record.calls, "refused": sum(record.refusals.values())}
        drafted["record"] |= {"outcomes": dict(list(record.outcomes.items())[:_OUTCOMES_SHOWN])}
    if contract is None:
        return _shrunk(drafted)
    # An example is whole or absent, since part of one would not run.
    for without_example in ({}, {"example": None, "omitted": ["example"] if contract.example else []}):
        for length in _DESCRIPTION_CHARS:
            attempt = drafted | _parameters(target, target.schema, length) | without_example
            if _fits(attempt):
                return attempt
    return _shrunk(attempt)


def signature_of(target: Target, catalog: Catalog) -> dict[str, Any]:
    """The op as a script sees it: a typed function of a module."""
    modules = {component: module for module, component in module_names(catalog.components()).items()}
    functions = {op: function for function, op in function_names(catalog.targets(target.component)).items()}
    stub = Stub(modules[target.component], exact=True)
    stub.add(functions[target.op], target, dry_run=False)
    return {
        "component": target.component,
        "op": target.op,
        "purpose": _cut(target.purpose, _PURPOSE_CHARS),
        "side_effect": target.effect,
        "module": stub.module,
        "signature": str(stub),
    }


def _parameters(target: Target, root: dict[str, Any], description_chars: int) -> dict[str, dict[str, str]]:
    groups: dict[str, dict[str, str]] = {"required": {}, "optional": {}}
    for name, schema in target.parameters.items():
        line = _cut(describe(Schema(schema, root).shapes), _TYPE_CHARS)
        if schema.get("default") is not None:
            line += f" = {_cut(json.dumps(schema['default']), _TYPE_CHARS)}"
        if description_chars and schema.get("description"):
            line += f". {_cut(schema['description'], description_chars)}"
        groups["required" if name in root.get("required", ()) else "optional"][name] = line
    return groups


def _shrunk(card: dict[str, Any]) -> dict[str, Any]:
    """Gives up the purpose, then parameters from the last optional one back, until the card fits."""
    if not _fits(card):
        card |= {"purpose": _cut(card["purpose"], _PURPOSE_CHARS // 4)}
    for group in ("optional", "required"):
        if card[group] and not _fits(card):
            card["omitted"] = [*card["omitted"], f"some {group} parameters"]
            remaining, card[group] = card[group], {}
            for name, line in remaining.items():
                if not _fits(card | {group: card[group] | {name: line}}):
                    break
                card[group][name] = line
    return card


def _fits(card: dict[str, Any]) -> bool:
    return len(json.dumps(card, default=str)) <= CARD_CHARS


def _cut(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 3] + "..."
