"""Calling a Python module and judging what it returns.

The sandbox runs these files, and every package gets a copy for its tests. So they import nothing of G6,
and each other only by relative imports.
"""
