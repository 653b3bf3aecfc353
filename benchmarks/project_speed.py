"""Times seeded renames across Django beside rope and ty, the server's memory, and ten times the size.

    pip download --no-binary :all: --no-deps Django==5.2 && tar xf Django-5.2.tar.gz
    python benchmarks/project_speed.py Django-5.2

Every tool gets the same copy, which holds only the `django` package unless `--whole` is given.
"""

import argparse
import json
import os
import shutil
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
from timing import Stopwatch, report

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


def run(root: Path, *command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=root, capture_output=True, check=True)


def compare_cold(root: Path, renames: list[Rename]) -> None:
    """G6 checks and writes the edit; rope only works it out."""
    g6, rope = Stopwatch(), Stopwatch()
    run(root, G6, "references", renames[0].path, renames[0].old, "--line", renames[0].line)
    run(root, sys.executable, "-c", "import rope.base.project, rope.refactor.rename")
    for rename in renames:
        offset = offset_of((root / rename.path).read_text("utf-8"), rename.line, rename.column)
        options = ["--line", rename.line, "--column", rename.column, "--uncertain", "rename", "--write"]
        with rope.lap():
            run(root, sys.executable, "-c", ROPE, rename.path, offset, rename.new)
        with g6.lap():
            run(root, G6, "rename", rename.path, rename.old, rename.new, "--project", ".", *options)
        MetaProgrammingBlock().invoke("undo_edit", {"dry_run": False}).raise_for_refusal()
    report("cold, with --write", g6, "rope", rope)


@asynccontextmanager
async def g6_server(root: Path) -> AsyncIterator[Callable]:
    """Gives a function that makes a call."""
    server = mcp.StdioServerParameters(command=G6, args=["mcp", "--root", str(root)], env=dict(os.environ))
    async with mcp.Client(server) as client:

        async def invoke(op: str, args: dict) -> None:
            request = {"component": "meta_programming", "op": op, "args": {"root": ".", **args}}
            reply = await client.call_tool("g6_invoke", request)
            assert not reply.is_error, reply.structured_content

        yield invoke


async def compare_running(root: Path, renames: list[Rename]) -> None:
    """Each op has a server of its own, which has seen one other symbol and meets each of these once."""
    first, *renames = renames
    ty, references, previews = Stopwatch(), Stopwatch(), Stopwatch()
    async with g6_server(root) as searcher, g6_server(root) as previewer:
        await searcher("references", {**place(first), "name": first.old})
        await previewer("rename_symbol", preview_args(first))
        for rename in renames:
            with ty.lap(), ty_server(root) as server:
                server.references(rename)
            with references.lap():
                await searcher("references", {**place(rename), "name": rename.old})
            with previews.lap():
                await previewer("rename_symbol", preview_args(rename))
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


def compare_sizes(folder: Path) -> None:
    """One method with more and more uses, in one module and then at five to a module."""
    for modules, uses in [(1, 1), (1, 500), (1, 5000), (100, 5), (1000, 5)]:
        root = Path(tempfile.mkdtemp(dir=folder))
        (root / "shop.py").write_text("class Cart:\n    def total(self, n): ...\n")
        calls = "".join(f"    cart.total({number})\n" for number in range(uses))
        for number in range(modules):
            (root / f"m{number}.py").write_text(f"from shop import Cart\n\ndef use(cart: Cart):\n{calls}")
        args = {"root": root, "path": "shop.py", "old": "Cart.total", "new": "price"}
        started = time.process_time()
        MetaProgrammingBlock().invoke("rename_symbol", args).raise_for_refusal()
        seconds = time.process_time() - started
        if modules * uses > 1:  # The first run pays for the imports.
            print(f"{modules * uses:5} uses in {modules:4} modules: {seconds:.2f} s of CPU")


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
            "sizes": lambda: compare_sizes(Path(folder)),
        }
        for name, measure in parts.items():
            if options.only in (None, name):
                measure()


if __name__ == "__main__":
    main()
