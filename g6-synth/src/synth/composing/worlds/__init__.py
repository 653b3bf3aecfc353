"""Worlds: what the records of a task are about, and how they lie in files."""
