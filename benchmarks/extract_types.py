"""Piles up seeded extractions in a typed package, and counts mypy's errors before and after.

extract_types.py click-8.5.1 src/click --each 6
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from extract_sweep import edit_module


def type_errors(project: Path, package: str) -> list[str]:
    """With the project's own settings."""
    run = subprocess.run([sys.executable, "-m", "mypy", package], cwd=project, capture_output=True, text=True)
    return [line for line in run.stdout.splitlines() if ": error:" in line]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("package")
    parser.add_argument("--each", type=int, default=6, help="attempts in each module of over 300 lines")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rng, tally = random.Random(given.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(given.project, Path(scratch, "copy"))
        before = type_errors(copy, given.package)
        for file in sorted((copy / given.package).glob("*.py")):
            if (text := file.read_text(encoding="utf-8")).count("\n") > 300:
                file.write_text(edit_module(text, given.each, rng, tally), encoding="utf-8")
        after = type_errors(copy, given.package)
    print(*after, dict(tally), f"mypy's errors: {len(before)} before, {len(after)} after", sep="\n")
