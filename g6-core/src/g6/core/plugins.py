"""Loads the `g6` entry points. A plugin's failure is kept as data and never stops another."""

from g6.core.kernel.plugins import collect, failures

__all__ = ["collect", "failures"]
