"""Checking, building and packaging, in the same way for every backend."""
