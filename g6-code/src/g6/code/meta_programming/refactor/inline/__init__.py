"""Puts a variable's value or a function's body where it is used, and removes the definition."""
