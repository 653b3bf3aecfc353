"""Generates many tasks, and checks what was written: verdicts, discards and repeated environments."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from synth import generate_tasks
from synth.generators import filesystem
from synth.services.filesystem.battery import audit
from synth.services.filesystem.running import in_process
from synth.tree import read_tree


def recheck(out: Path, audited_turns: int) -> Counter[str]:
    """Runs each `verify.py` from its file on real folders, and the wider audit on each type's first tasks."""
    counts: Counter[str] = Counter()
    contents = set()
    for script in sorted(out.glob("tasks/filesystem/standard/*/*/verify.py")):
        name = script.parents[1].name
        initial, solved = out / "test_environments" / name, out / "solved" / name
        verify = in_process(script.read_text(encoding="utf-8"))
        counts["wrong verdicts"] += verify(initial).passed + (not verify(solved).passed)
        counts["verdicts"] += 2
        if int(name.rpartition("_")[2]) <= audited_turns:
            findings = audit(verify, initial, solved)
            counts["wrong verdicts"] += sum(
                finding.wrong or finding.judgement.crashed for finding in findings
            )
            counts["verdicts"] += len(findings)
        # Names are left out, so the same files under other names count as alike.
        contents.add(hash(tuple(sorted(read_tree(initial).files.values()))))
    counts["different environments"] = len(contents)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=100, help="tasks from each generator")
    parser.add_argument("--generators", type=int, default=len(filesystem.REGISTRY), help="the first so many")
    parser.add_argument("--difficulty", nargs="+", default=["easy", "standard", "hard"])
    options = parser.parse_args()
    types = [kind.key for kind in filesystem.REGISTRY[: options.generators]]
    for difficulty in options.difficulty:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch)
            count = options.each * len(types)
            summary = generate_tasks(
                out, n=count, seed=1, types=types, difficulty=difficulty, solutions=out / "solved"
            )
            print(
                f"{difficulty}: {summary.written} tasks, {sum(summary.discards.values())} discarded "
                f"{summary.discards}"
            )
            print(
                f"  self-check: {summary.wrong_rejected} wrong rejected, {summary.valid_accepted} valid "
                "accepted"
            )
            print(f"  from disk: {dict(recheck(out, audited_turns=3))}", flush=True)


if __name__ == "__main__":
    main()
