"""Leaves an old name working after a rename or a move."""
