"""Runs on the project's Python, 3.9 or later, as the package `g6_runner`. It imports nothing of G6."""
