"""Renames a symbol across a project, or a binding in one module."""
