"""Renames one binding in one module."""
