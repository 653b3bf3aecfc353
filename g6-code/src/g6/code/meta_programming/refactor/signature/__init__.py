"""Changes a function's parameters, with its overrides and every call."""
