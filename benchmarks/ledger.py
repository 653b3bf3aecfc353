"""Calls that the ledger records, beside the same calls unrecorded."""

import json.decoder
import os
import tempfile
from functools import partial
from pathlib import Path

from timing import interleaved

from g6.core import Call, get_registry
from g6.core.kernel import ledger

SMALL = "def f(old):\n    return old\n"
MODULE = Path(json.decoder.__file__).read_text(encoding="utf-8")
CALLS = {
    "parse 2 lines": ("parse", {"source": SMALL}, 500),
    "rename in 2 lines": ("rename", {"source": SMALL, "old": "old", "new": "new"}, 50),
    "parse 350 lines": ("parse", {"source": MODULE}, 10),
    "rename in 350 lines": ("rename", {"source": MODULE, "old": "py_scanstring", "new": "scan"}, 2),
}


def repeat(op: str, args: dict[str, str], times: int, call: Call) -> None:
    for _ in range(times):
        get_registry().invoke("meta_programming", op, args, call).raise_for_refusal()
    if call.recorded:
        ledger.flush()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["G6_HOME"]:
        for label, (op, args, times) in CALLS.items():
            rivals = {
                name: partial(repeat, op, args, times, Call(recorded=name == "on")) for name in ("on", "off")
            }
            seconds = interleaved(rivals, rounds=101)
            on, off = seconds["on"] / times, seconds["off"] / times
            print(
                f"{label}: {off * 1e6:.0f} µs unrecorded, {on / off - 1:+.1%} recorded (target: at most +2%)"
            )
