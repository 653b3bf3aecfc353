"""Makes a reply safe to send as JSON, whatever an op put in it."""

import math
from collections.abc import Mapping
from typing import Any


def sendable(value: Any) -> Any:
    """The value with lone surrogates escaped, and non-finite numbers and foreign objects as text."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {sendable(str(key)): sendable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [sendable(item) for item in value]
    return value if value is None or isinstance(value, int) else sendable(str(value))
