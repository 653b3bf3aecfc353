"""Reasoning about JSON Schemas."""
