"""Every installed component, by name."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any, cast

from g6.core.kernel import codes, plugins
from g6.core.kernel.blocks import Block, Component, answer
from g6.core.kernel.calls import Call
from g6.core.kernel.ops import Op
from g6.core.kernel.results import Refusal, Result
from g6.core.kernel.suggest import did_you_mean


class Registry:
    """Plugins load on first use, so there is no set-up call."""

    @cached_property
    def components(self) -> Mapping[str, Component]:
        return dict(sorted(plugins.collect("g6_components", key=_component_name).items()))

    @property
    def failures(self) -> list[plugins.PluginFailure]:
        _ = self.components
        return plugins.failures()

    def component(self, name: str) -> Component:
        """The component of that name. Raises `Refusal`."""
        if name in self.components:
            return self.components[name]
        for failure in self.failures:
            if failure.plugin == name:
                message = f"The plugin `{name}` is broken: {failure.message}"
                raise Refusal(codes.COMPONENT_UNLOADABLE, message, "Run `g6 doctor`.")
        broken = " A plugin failed to load; `g6 doctor` says why." if self.failures else ""
        raise Refusal(
            codes.UNKNOWN_COMPONENT,
            f"There is no component `{name}`.{did_you_mean(name, self.components)}",
            f"Installed: {', '.join(self.components) or 'none'}.{broken}",
        )

    def op(self, component: str, op: str) -> Op:
        """The op of that name. Raises `Refusal`."""
        return self.component(component).op(op)

    def invoke(
        self, component: str, op: str, args: Mapping[str, Any] | None = None, call: Call | None = None
    ) -> Result:
        def run() -> Result:
            self.op(component, op)
            return cast(Block, self.components[component]).invoke(op, args, call)

        return answer(run)


@cache
def get_registry() -> Registry:
    return Registry()


def _component_name(component: object) -> str:
    if not isinstance(component, Component):
        raise TypeError(f"{component!r} is not a Block or Component instance")
    return component.name
