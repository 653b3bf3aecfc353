"""Times seeded renames across Django beside rope and ty, the server's memory, and ten times the size.

    pip download --no-binary :all: --no-deps Django==5.2 && tar xf Django-5.2.tar.gz
    python benchmarks/project_speed.py Django-5.2

Every tool gets the same copy, which holds only the `django` package unless `--whole` is given.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

import anyio
import mcp
import psutil
from project_renames_draw import draw
from rename_peers import Rename, offset_of, ty_server

from g6.code.meta_programming import MetaProgrammingBlock

G6 = str(Path(sys.executable).with_name("g6"))
ROPE = """
import sys
from rope.base.project import Project
from rope.refactor.rename import Rename
project = Project(".", ropefolder=None)
Rename(project, project.get_file(sys.argv[1]), int(sys.argv[2])).get_changes(sys.argv[3], in_hierarchy=True)
"""
# Used throughout Django, under a name that much else has too.
BUSIEST = {"path": "django/db/models/query.py", "name": "QuerySet.get"}


def place(rename: Rename) -> dict:
    return {"path": rename.path, "line": rename.line, "column": rename.column}


def preview_args(rename: Rename) -> dict:
    return {**place(rename), "old": rename.old, "new": rename.new, "uncertain": "rename"}


def sample(root: Path, seed: int, least_files: int) -> Iterator[Rename]:
    """Functions, classes, parameters and methods in turn, less those that G6 refuses outright."""
    texts = [path.read_bytes() for path in root.rglob("*.py")]
    for target in draw([root], seed, 100_000):
        if sum(target.rename.old.encode() in text for text in texts) >= least_files:
            reply = MetaProgrammingBlock().invoke(
                "rename_symbol", {"root": root, **preview_args(target.rename)}
            )
            if reply.ok and reply.fields["counts"]["files"] >= least_files:
                yield target.rename


def timed(work: Callable[..., object], *args: object) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def run(root: Path, *command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=root, capture_output=True, check=True)


def report(label: str, seconds: list[float], peer: str, peers: list[float]) -> None:
    own, other = statistics.median(seconds), statistics.median(peers)
    ratio = f"{other / own:.1f}x as fast" if peer == "rope" else f"{own / other:.2f}x its time"
    print(f"{label:20} G6 {own:.3f} s (slowest {max(seconds):.2f})  {peer} {other:.3f} s  {ratio}")


def compare_cold(root: Path, renames: list[Rename]) -> None:
    """G6 checks and writes the edit; rope only works it out."""
    g6, rope = [], []
    run(root, G6, "references", renames[0].path, renames[0].old, "--line", renames[0].line)
    run(root, sys.executable, "-c", "import rope.base.project, rope.refactor.rename")
    for rename in renames:
        offset = offset_of((root / rename.path).read_text("utf-8"), rename.line, rename.column)
        rope.append(timed(run, root, sys.executable, "-c", ROPE, rename.path, offset, rename.new))
        options = ["--line", rename.line, "--column", rename.column, "--uncertain", "rename", "--write"]
        g6.append(
            timed(run, root, G6, "rename", rename.path, rename.old, rename.new, "--project", ".", *options)
        )
        MetaProgrammingBlock().invoke("undo_edit", {"dry_run": False}).raise_for_refusal()
    report("cold, with --write", g6, "rope", rope)


@asynccontextmanager
async def g6_server(root: Path) -> AsyncIterator[Callable]:
    """Gives a function that makes a call, and returns its time."""
    server = mcp.StdioServerParameters(command=G6, args=["mcp", "--root", str(root)], env=dict(os.environ))
    async with mcp.Client(server) as client:

        async def invoke(op: str, args: dict) -> float:
            started = time.perf_counter()
            request = {"component": "meta_programming", "op": op, "args": {"root": ".", **args}}
            reply = await client.call_tool("g6_invoke", request)
            assert not reply.is_error, reply.structured_content
            return time.perf_counter() - started

        yield invoke


def ty_from_start(root: Path, rename: Rename) -> None:
    with ty_server(root) as ty:
        ty.references(rename)


async def compare_running(root: Path, renames: list[Rename]) -> None:
    """Each op has a server of its own, which has seen one other symbol and meets each of these once."""
    first, *renames = renames
    ty, references, previews = [], [], []
    async with g6_server(root) as searcher, g6_server(root) as previewer:
        await searcher("references", {**place(first), "name": first.old})
        await previewer("rename_symbol", preview_args(first))
        for rename in renames:
            ty.append(timed(ty_from_start, root, rename))
            references.append(await searcher("references", {**place(rename), "name": rename.old}))
            previews.append(await previewer("rename_symbol", preview_args(rename)))
    report("references, served", references, "ty", ty)
    report("preview, served", previews, "ty", ty)


async def measure_memory(root: Path, renames: list[Rename]) -> None:
    async with g6_server(root) as invoke:
        (server,) = psutil.Process().children()
        sizes = []
        for number in range(100):
            if number % 5:
                await invoke("rename_symbol", preview_args(renames[number * 4 // 5 % len(renames)]))
            else:
                await invoke("references", BUSIEST)
            sizes.append(server.memory_info().rss // 10**6)
    print(f"server memory in MB after every tenth of 100 calls: {sizes[9::10]}, at most {max(sizes)}")


def compare_sizes(root: Path) -> None:
    """One method, with more and more uses in one module."""
    args = {"root": root, "path": "m.py", "old": "Cart.total", "new": "price"}
    for uses in (1, 500, 5000):
        calls = "".join(f"    cart.total({number})\n" for number in range(uses))
        (root / "m.py").write_text(
            f"class Cart:\n    def total(self, n): ...\n\ndef use(cart: Cart):\n{calls}"
        )
        seconds = timed(lambda: MetaProgrammingBlock().invoke("rename_symbol", args).raise_for_refusal())
        if uses > 1:
            print(f"{uses:5} uses in one module: {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("django", type=Path, help="an unpacked source distribution of Django")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--least-files", type=int, default=1, help="take only renames that change this many")
    parser.add_argument("--whole", action="store_true", help="include Django's tests and documentation")
    parser.add_argument("--sample", type=Path, help="a file that keeps the drawn symbols for the next run")
    parser.add_argument("--only", choices=["sample", "cold", "running", "memory", "sizes"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "django-copy"
        # Every tool runs from compiled bytecode, as it does once installed.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["G6_HOME"] = str(root.with_name("home"))
        part = "." if options.whole else "django"
        shutil.copytree(options.django / part, root / part)
        if options.sample and options.sample.exists():
            renames = [Rename(*fields) for fields in json.loads(options.sample.read_text())]
        else:
            renames = list(islice(sample(root, options.seed, options.least_files), options.count + 1))
        if options.sample:
            options.sample.write_text(json.dumps([list(vars(rename).values()) for rename in renames]))
        time.sleep(2)  # G6 reads again any file that changed within the last two seconds.
        parts = {
            "cold": lambda: compare_cold(root, renames[1:]),
            "running": lambda: anyio.run(compare_running, root, renames),
            "memory": lambda: anyio.run(measure_memory, root, renames),
            "sizes": lambda: compare_sizes(Path(tempfile.mkdtemp(dir=folder))),
        }
        for name, measure in parts.items():
            if options.only in (None, name):
                measure()


if __name__ == "__main__":
    main()
