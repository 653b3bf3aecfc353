"""Every installed component, by name."""

from g6.core.kernel.registry import Registry, get_registry

__all__ = ["Registry", "get_registry"]
