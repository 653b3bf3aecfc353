"""What checking 1,000 array examples against a reference costs, beside running the two modules directly.

The direct run is a new Python that imports both modules and calls each on every input. It compares nothing.
G6 is already started, as a server is. Its time covers validation, two children and the comparison.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from g6.core import get_registry

ROWS = 1000
TILED = """
import numpy as np
def attention(q, k, v):
    top, total, out = np.full((len(q), 1), -np.inf), 0, 0
    for start in range(0, len(k), 16):
        scores = q @ k[start : start + 16].T
        new = np.maximum(top, scores.max(1, keepdims=True))
        weights, fade = np.exp(scores - new), np.exp(top - new)
        top, total = new, total * fade + weights.sum(1, keepdims=True)
        out = out * fade + weights @ v[start : start + 16]
    return out / total
"""
NAIVE = """
import numpy as np
def attention(q, k, v):
    weights = np.exp(q @ k.T)
    return weights / weights.sum(1, keepdims=True) @ v
"""
INPUTS = "np.random.default_rng(number).normal(size=(3, {tokens}, 16))"
DIRECT = """
import numpy as np, naive, tiled
for number in range({rows}):
    inputs = {inputs}
    tiled.attention(*inputs), naive.attention(*inputs)
"""


def seconds_of(job: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of the processor with all children."""
    started, used = time.perf_counter(), sum(os.times()[:4])
    job()
    return time.perf_counter() - started, sum(os.times()[:4]) - used


def measure(tokens: int, folder: Path, rounds: int) -> None:
    inputs = INPUTS.format(tokens=tokens)
    request = {
        "code_path": folder / "tiled.py",
        "reference_path": folder / "naive.py",
        "examples": [
            {"run": f"attention(*{inputs})", "kwargs": {"number": number}} for number in range(ROWS)
        ],
        "imports": ["numpy"],
        "timeout_seconds": 600,
        "dry_run": False,
    }
    command = [sys.executable, "-c", DIRECT.format(rows=ROWS, inputs=inputs)]
    jobs = [
        lambda: get_registry().invoke("adapt_library_synthesizer", "run_checks", request).raise_for_refusal(),
        lambda: subprocess.run(
            command, cwd=folder, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True
        ),
    ]
    timings = [[seconds_of(job) for job in jobs] for _ in range(rounds)]
    for kind, name in enumerate(["clock", "processor"]):
        checked, direct = (statistics.median(each[side][kind] for each in timings) for side in (0, 1))
        print(
            f"{tokens:4} x 16, {name:10} G6 {checked:5.2f} s, direct {direct:5.2f} s: {checked / direct:.2f}x"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", nargs="+", type=int, default=[64, 128, 256])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiled.py").write_text(TILED)
        Path(folder, "naive.py").write_text(NAIVE)
        for tokens in options.tokens:
            measure(tokens, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
