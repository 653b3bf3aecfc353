"""Searches for one sort of use each, such as attributes, callees or strings, with its doubts."""
