"""Finds every use of one symbol in a project, and says which of them are not certain."""
