"""How many plausible misreadings of numerical and ML algorithms `run_checks` stops, and at which check.

Each file in algorithms/numerical has a right implementation, a naive reference, worked examples, strategies,
properties as `[name, run, holds]`, and misreadings as `[mistake, text, replacement]`. All is model-written.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.core import Result, get_registry

FOLDER = Path(__file__).with_name("algorithms") / "numerical"
STAGES = {
    codes.EXAMPLE_FAILED: "examples",
    codes.PROPERTY_FAILED: "properties",
    codes.REFERENCE_DIFFERS: "reference",
}
INPUTS = 100

Algorithm = dict[str, Any]


def load(name: str) -> Algorithm:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def misreadings(algorithm: Algorithm) -> dict[str, str]:
    right = algorithm["implementation"]
    assert all(right.count(text) == 1 for _, text, _ in algorithm["wrong"]), algorithm["title"]
    return {mistake: right.replace(text, replacement) for mistake, text, replacement in algorithm["wrong"]}


def run_checks(algorithm: Algorithm, source: str, seed: int = 0) -> Result:
    """The checks run in the order of `STAGES`, and stop at the first that fails."""
    examples = [
        {"run": run, "expected": value, "tolerance": {"abs": 1e-6}} for run, value in algorithm["examples"]
    ]
    examples += [
        {"run": run, "distribution": {"probabilities": chances}}
        for run, chances in algorithm.get("distributions", [])
    ]
    rules = [{"name": name, "run": run, "holds": holds} for name, run, holds in algorithm["properties"]]
    rules.append({"name": "as the reference", "run": algorithm["run"]})
    arguments = {
        "files": {"implementation.py": source},
        "reference": {"implementation.py": algorithm["reference"]},
        "examples": examples,
        "properties": [rule | {"given": algorithm["given"], "max_examples": INPUTS} for rule in rules],
        "imports": ["numpy"],
        "seed": seed,
        "timeout_seconds": 600,
        "dry_run": False,
    }
    return get_registry().invoke("adapt_library_synthesizer", "run_checks", arguments)


def count_catches(names: list[str]) -> None:
    tally: Counter[str] = Counter()
    for name in names:
        algorithm = load(name)
        if not (right := run_checks(algorithm, algorithm["implementation"])).ok:
            print(f"{name:26}the right one fails, so none is scored: {right.card.message}", flush=True)
            continue
        for mistake, source in misreadings(algorithm).items():
            result = run_checks(algorithm, source)
            stage = "missed" if result.ok else STAGES.get(result.code, result.code)
            tally[stage] += 1
            print(f"{name:26}{stage:12}{mistake}", flush=True)
    caught = 0
    for stage in STAGES.values():
        caught += tally[stage]
        print(f"with {stage:12}{caught:4} of {tally.total()} caught {caught / tally.total():7.1%}")


def count_false_alarms(names: list[str], seeds: list[int]) -> None:
    for seed in seeds:
        results = {name: run_checks(each := load(name), each["implementation"], seed) for name in names}
        failed = {name: result.card.message for name, result in results.items() if not result.ok}
        print(
            f"seed {seed}: {len(names) - len(failed)} of {len(names)} right ones pass",
            failed or "",
            flush=True,
        )


def main() -> None:
    available = sorted(path.stem for path in FOLDER.glob("*.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=available, default=available, metavar="ALGORITHM")
    parser.add_argument("--seeds", nargs="+", type=int, help="Run only the right ones, once with each seed.")
    options = parser.parse_args()
    if options.seeds:
        count_false_alarms(options.only, options.seeds)
    else:
        count_catches(options.only)


if __name__ == "__main__":
    main()
