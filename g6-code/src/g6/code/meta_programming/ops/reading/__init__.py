"""Reads a module from its syntax tree, without running it."""
