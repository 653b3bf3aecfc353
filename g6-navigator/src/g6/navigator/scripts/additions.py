"""The two things that scripts need most often and Monty lacks."""

import ast
import time
import warnings
from typing import Any

from g6.core import Refusal
from g6.navigator.codes import SCRIPT_LIMIT
from g6.navigator.limits import ScriptLimits

AST_STUB = "from typing import Any\ndef literal_eval(text: str, /) -> Any: ..."

# In Monty a generator expression, `enumerate` and `zip` give lists, which its own `next` refuses.
PRELUDE = """\
def next(items, *default, _next=next):
    if isinstance(items, list):
        items = iter([items.pop(0)] if items else [])
    return _next(items, *default)
"""

# The most that Python's parser was seen to take, on `[1,1,1,...]`.
_BYTES_PER_CHARACTER = 500


class LiteralReader:
    """`ast.literal_eval` for one run. Some servers, the official sqlite one among them, reply with a `repr`.

    It runs outside Monty, so it keeps to the script's limits itself."""

    def __init__(self, limits: ScriptLimits) -> None:
        self._longest = limits.megabytes * 1_000_000 // _BYTES_PER_CHARACTER
        self._seconds_left = limits.seconds

    def answer(self, arguments: tuple[Any, ...]) -> dict[str, Any]:
        """What the call returns or raises in the script. Raises `Refusal` past a limit."""
        if len(arguments) != 1 or not isinstance(text := arguments[0], str):
            return {"exception": TypeError("literal_eval takes one argument, as text")}
        if len(text) > self._longest or self._seconds_left < 0:
            limit = f"the script's time, and to texts of {self._longest:,} characters"
            raise Refusal(SCRIPT_LIMIT, f"`literal_eval` is limited to {limit}.")
        started = time.thread_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                return {"return_value": ast.literal_eval(text.strip())}
        except SyntaxError as error:
            return {"exception": SyntaxError(f"{error.msg}: {text[:200]!r}")}
        except (ValueError, TypeError, MemoryError, RecursionError):
            # Python's own message holds an address, which would differ when a journal is replayed.
            return {"exception": ValueError(f"not a Python literal: {text[:200]!r}")}
        finally:
            self._seconds_left -= time.thread_time() - started
