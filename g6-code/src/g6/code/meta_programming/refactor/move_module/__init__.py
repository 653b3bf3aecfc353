"""Renames or moves a module or package, with the imports of it."""
