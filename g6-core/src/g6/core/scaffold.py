"""Writes a new plugin distribution from a template."""

from g6.core.kernel.templates import PluginTemplate

__all__ = ["PluginTemplate"]
