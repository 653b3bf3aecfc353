"""Finds the op for a need that is put in the caller's own words."""

from g6.core.faces.discovery import Match, find

__all__ = ["Match", "find"]
