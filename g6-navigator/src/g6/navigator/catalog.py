"""Finds the op that a step names: in the installed plugins, or among contracts the caller gave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from g6.core import Block, Effect, Op, ParamContract, Refusal, get_registry
from g6.core.codes import COMPONENT_UNLOADABLE, UNKNOWN_COMPONENT
from g6.core.suggest import did_you_mean
from g6.navigator.codes import UNKNOWN_OP

Contracts = Iterable[ParamContract] | Mapping[Any, ParamContract]

_MOST_NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class Target:
    """An op that exists. It has a declaration if installed, and a contract unless listed by name alone."""

    component: str
    op: str
    declared: Op | None
    contract: ParamContract | None

    @property
    def name(self) -> str:
        return f"{self.component}.{self.op}"

    @cached_property
    def effect(self) -> Effect | None:
        return self.contract.effect if self.contract else None

    @cached_property
    def sha256(self) -> str | None:
        return self.contract.sha256 if self.contract else None

    @property
    def acts(self) -> bool:
        """Whether a real call may change something."""
        return self.effect != "read" and not (self.declared and self.declared.read_only)

    @property
    def has_inverse(self) -> bool:
        return bool(self.declared and self.declared.inverse)

    @property
    def sensitive(self) -> bool:
        return any(source.sensitive for source in (self.declared, self.contract) if source)

    @property
    def purpose(self) -> str:
        if self.declared:
            return self.declared.purpose
        return str(self.contract.schema.get("description", "")) if self.contract else ""

    @property
    def schema(self) -> dict[str, Any]:
        """The schema of the arguments; one that takes anything if the op has no contract."""
        return self.contract.parameters.usable_schema if self.contract else {}

    @cached_property
    def parameters(self) -> Mapping[str, Any]:
        """The schema of each parameter, by name."""
        schemas = self.schema.get("properties", {})
        return {name: schema if isinstance(schema, dict) else {} for name, schema in schemas.items()}

    def argument(self, name: str, args: Mapping[str, Any]) -> Any:
        """The value that the op will get for one of its parameters."""
        return args.get(name, self.parameters[name].get("default"))

    @cached_property
    def dry_run_switch(self) -> str | None:
        """The parameter that makes a call a dry run. Servers written in JavaScript say `dryRun`."""
        return next((name for name in ("dry_run", "dryRun") if name in self.parameters), None)

    def is_dry_run(self, args: Mapping[str, Any]) -> bool:
        return self.dry_run_switch is not None and self.argument(self.dry_run_switch, args) is True

    def has_changed(self) -> bool:
        """Whether its server has replaced or withdrawn the op since it was looked up. Raises `Refusal`."""
        if self.declared is None:
            return False
        now = get_registry().component(self.component).ops.get(self.op)
        return now is not self.declared and (now is None or now.fingerprint != self.declared.fingerprint)


class Catalog:
    """The installed ops, with the given contracts laid over theirs."""

    def __init__(self, contracts: Contracts | None = None) -> None:
        self._given: dict[str, dict[str, ParamContract]] = {}
        for contract in contracts.values() if isinstance(contracts, Mapping) else contracts or ():
            if not isinstance(contract, ParamContract):
                raise TypeError(f"`contracts` must hold ParamContract objects, not {type(contract).__name__}")
            self._given.setdefault(contract.component, {})[contract.op] = contract
        self._loaded: dict[str, dict[str, Target] | Refusal] = {}

    def components(self) -> list[str]:
        return [*get_registry().components, *self._given]

    def targets(self, component: str) -> dict[str, Target]:
        """The component's ops. Raises `Refusal`."""
        if component not in self._loaded:
            try:
                self._loaded[component] = self._load(component)
            except Refusal as refusal:
                self._loaded[component] = refusal
        loaded = self._loaded[component]
        if isinstance(loaded, Refusal):
            raise loaded.with_traceback(None)
        return loaded

    def target(self, component: str, op: str) -> Target:
        """Raises `Refusal`."""
        targets = self.targets(component)
        if op not in targets:
            hint = did_you_mean(op, targets) or f" Its ops: {listed(targets)}."
            raise Refusal(UNKNOWN_OP, f"`{component}` has no op `{op}`.{hint}")
        return targets[op]

    def find(self, component: str, op: str) -> Target | None:
        try:
            return self.target(component, op)
        except Refusal:
            return None

    def _load(self, component: str) -> dict[str, Target]:
        given = self._given.get(component, {})
        try:
            installed = _installed(component)
        except Refusal as refusal:
            if refusal.code != UNKNOWN_COMPONENT:
                raise
            if not given:
                names = self.components()
                hint = did_you_mean(component, names) or f" Installed: {listed(names)}."
                if get_registry().failures:
                    hint += " A plugin failed to load; `g6 doctor` says why."
                raise Refusal(refusal.code, f"There is no component `{component}`.{hint}") from None
            installed = {}
        return installed | {
            op: Target(component, op, installed[op].declared if op in installed else None, contract)
            for op, contract in given.items()
        }


def contract_for(component: str, op: str, contracts: Contracts | None = None) -> ParamContract | None:
    """The op's contract; None if there is no such op, or it is listed by name alone."""
    target = Catalog(contracts).find(component, op)
    return target.contract if target else None


def ops_of(component: str, contracts: Contracts | None = None) -> list[str]:
    """Every op that the component's block lists or a contract declares on it, sorted."""
    try:
        return sorted(Catalog(contracts).targets(component))
    except Refusal:
        return []


def purpose(component: str, op: str) -> str | None:
    """The component's own help line for the op; None if there is no such op."""
    target = Catalog().find(component, op)
    return target.purpose if target else None


def _installed(name: str) -> dict[str, Target]:
    block = get_registry().component(name)
    if not isinstance(block, Block):
        return {}
    try:
        return {op: Target(name, op, declared, block.contract(op)) for op, declared in block.ops.items()}
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        message = f"`{name}` can't list its ops: {type(error).__name__}: {error}"
        raise Refusal(COMPONENT_UNLOADABLE, message) from error


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = ", ..." if len(ordered) > _MOST_NAMES_SHOWN else ""
    return (", ".join(ordered[:_MOST_NAMES_SHOWN]) or "none") + more
