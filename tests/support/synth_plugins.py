"""Generators as a third party would write them, sound and unsound, and a way to install them."""

import hashlib
import os
import time
from contextlib import contextmanager
from pathlib import Path

from synth.changes import Changes
from synth.generators import Draft, Generator, TaskGenerator, _render_verify

STRICT = """
    root = Path(os.environ["FILESYSTEM_TEST_DIR"])
    found = {}
    for path in root.rglob("*"):
        if path.is_symlink():
            sys.exit("a link")
        if path.is_file():
            found[path.relative_to(root).as_posix()] = path.read_bytes()
    if found != WANTED:
        sys.exit("wrong files")
"""


class ShelveGenerator(Generator):
    """Move the inbox to a shelf and total it."""

    body = STRICT
    verifier_runs = "in_process"

    def build(self, env_dir, llm, rng):
        numbers = {name: rng.randint(100, 10**9) for name in ("a.txt", "b.txt", "c.txt")}
        (env_dir / "inbox").mkdir()
        (env_dir / "spare").mkdir()
        for name, number in numbers.items():
            (env_dir / "inbox" / name).write_bytes(b"%d\n" % number)
        (env_dir / "keep.txt").write_bytes(b"keep me\n")
        os.utime(env_dir / "keep.txt", (1_600_000_000, 1_600_000_000))
        return {"numbers": numbers}

    def description(self, spec):
        return "Move the files of inbox/ to shelf/, and write their total in total.txt.\n"

    def verify_src(self, spec):
        wanted = {f"shelf/{name}": b"%d\n" % number for name, number in spec["numbers"].items()}
        wanted |= {"keep.txt": b"keep me\n", "total.txt": b"%d\n" % sum(spec["numbers"].values())}
        return _render_verify(self.body, {"WANTED": wanted})

    def solve(self, work_dir, spec):
        (work_dir / "inbox").rename(work_dir / "shelf")
        (work_dir / "total.txt").write_bytes(b"%d\n" % sum(spec["numbers"].values()))


class Gullible(ShelveGenerator):
    body = 'sys.exit(not Path(os.environ["FILESYSTEM_TEST_DIR"], "total.txt").exists())'


class Unlucky(ShelveGenerator):
    """Half of its attempts have a verifier that accepts anything."""

    def build(self, env_dir, llm, rng):
        return super().build(env_dir, llm, rng) | {"broken": rng.random() < 0.5}

    verifier_runs = "in_process"

    def verify_src(self, spec):
        return "pass\n" if spec["broken"] else super().verify_src(spec)


class Slow(ShelveGenerator):
    def build(self, env_dir, llm, rng):
        time.sleep(0.05)
        return super().build(env_dir, llm, rng)


class WithNearMiss(ShelveGenerator):
    body = STRICT.replace("if found != WANTED:", 'if found not in (WANTED, {**WANTED, "total.txt": b"0"}):')

    def near_misses(self, spec):
        moves = {f"inbox/{name}": f"shelf/{name}" for name in spec["numbers"]}
        return {"nothing added": Changes(moves=moves, writes={"total.txt": "0"})}


class Ledger(TaskGenerator):
    """A task for another service."""

    service = "abacus"

    @classmethod
    @contextmanager
    def open_service(cls):
        with Path("service.log").open("a") as log:
            log.write("opened ")
            yield "abacus://handle"
            log.write("closed")

    def draft(self, llm, rng, handle):
        state = f"{handle} {rng.random()}"
        files = {
            "description.md": "Count.\n",
            "verify.py": "pass\n",
            "prepare_environment.py": f"# {state}\n",
        }
        return Draft(
            files, state, hashlib.sha256(state.encode()).hexdigest(), wrong_rejected=0, valid_accepted=0
        )


def install(folder, generators="ShelveGenerator, Gullible, Unlucky, Slow, Ledger"):
    """The environment in which a process finds these generators as an installed distribution."""
    metadata = folder / "outside_tasks-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: outside-tasks\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[g6]\noutside = outside_tasks\n")
    (folder / "outside_tasks.py").write_text(
        "from g6.core import hookimpl\n\n@hookimpl\ndef g6_task_generators():\n"
        f"    from support.synth_plugins import {generators}\n    return [{generators}]\n"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(Path(__file__).parents[1])])}
