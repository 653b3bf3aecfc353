"""Every installed service by name, gathered from the `g6_task_services` hook on first use."""

from collections.abc import Mapping
from functools import cache

from g6.core import Refusal
from g6.core.plugins import collect
from synth.codes import NO_SERVICE
from synth.service.base import Service


@cache
def installed_services() -> Mapping[str, Service]:
    return collect("g6_task_services", key=_name_of)


def service_named(name: str) -> Service:
    if service := installed_services().get(name):
        return service
    raise Refusal(
        NO_SERVICE,
        f"No installed plugin supplies the service `{name}`.",
        next="Install its plugin. `g6 doctor` lists plugins that failed to load.",
    )


def _name_of(service: object) -> str:
    if not isinstance(service, Service):
        raise TypeError(f"{service!r} is not an instance of Service")
    return service.name
