"""Moves functions, classes and constants between modules, into a class, or out of one."""
