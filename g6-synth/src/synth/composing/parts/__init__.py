"""The parts of a chain: each with its wording, its oracle and the ways to misread it."""
