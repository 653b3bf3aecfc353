"""Writes a new plugin distribution from a template."""

from g6.core.authoring.scaffold import PluginTemplate

__all__ = ["PluginTemplate"]
