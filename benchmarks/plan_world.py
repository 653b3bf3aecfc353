"""Five official MCP servers over one seeded project, to run scripts on. It needs git, Node and uv."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

BIN = Path(sys.executable).parent
NODE_SERVERS = {"fs": "server-filesystem", "memory": "server-memory"}
NODE_VERSION = "2026.8.31"
PYTHON_SERVERS = {
    "git": ["mcp-server-git==2026.10.19"],
    "time": ["mcp-server-time==2026.10.19"],
    # This archived server was written for the first version of the SDK.
    "sqlite": ["mcp-server-sqlite==2025.4.25", "mcp<2"],
}
SERVERS = (*NODE_SERVERS, *PYTHON_SERVERS)
WORDS = "order invoice stock price refund parcel route ledger audit quota batch report".split()  # noqa: SIM905
ZONES = ["Europe/Oslo", "Asia/Tokyo", "America/Lima", "Africa/Lagos", "Asia/Kolkata", "Australia/Perth"]


class World:
    """`folder` keeps the installed servers between runs."""

    def __init__(self, folder: Path, servers: Iterable[str] = SERVERS) -> None:
        self.folder = folder.resolve()
        self.state = self.folder / "state"
        self.repo, self.database = self.state / "repo", self.state / "shop.db"
        self.graph = self.state / "memory.jsonl"
        self.servers = tuple(servers)
        self._template = self.folder / "template"
        shutil.rmtree(self._template, ignore_errors=True)
        _build(self._template)
        self.reset()
        entries = {name: self._entry(name) for name in self.servers}
        (self.folder / "servers.json").write_text(json.dumps({"mcpServers": entries}))
        self.settings = {
            "G6_HOME": str(self.folder / "home"),
            "G6_MCP_SERVERS": str(self.folder / "servers.json"),
        }

    def enter(self) -> None:
        """Points this process, and those it starts, at the servers, and trusts them."""
        os.environ.update(self.settings)
        subprocess.run([BIN / "g6", "trust", "add", *self.servers], check=True, stdout=subprocess.DEVNULL)

    def reset(self) -> None:
        shutil.rmtree(self.state, ignore_errors=True)
        shutil.copytree(self._template, self.state)

    def script(self, path: Path) -> str:
        return path.read_text(encoding="utf-8").replace('"/repo"', json.dumps(str(self.repo)))

    def git(self, *args: str) -> str:
        return _git(self.repo, *args)

    def rows(self, query: str) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(self.database)) as database, database:
            return database.execute(query).fetchall()

    def _entry(self, name: str) -> dict[str, object]:
        home = self.folder / "servers" / name
        if name in NODE_SERVERS:
            package = f"@modelcontextprotocol/{NODE_SERVERS[name]}"
            program = home / "node_modules" / package / "dist" / "index.js"
            if not program.exists():
                _run(
                    "npm", "install", "--prefix", home, "--no-audit", "--no-fund", f"{package}@{NODE_VERSION}"
                )
            args = [str(program), *[str(self.repo)] * (name == "fs")]
            return {"command": "node", "args": args, "env": {"MEMORY_FILE_PATH": str(self.graph)}}
        program = home / "bin" / f"mcp-server-{name}"
        if not program.exists():
            _run(BIN / "uv", "venv", "--allow-existing", "--python", sys.executable, home)
            _run(BIN / "uv", "pip", "install", "--python", home / "bin" / "python", *PYTHON_SERVERS[name])
        return {"command": str(program), "args": ["--db-path", str(self.database)] * (name == "sqlite")}


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _git(repo: Path, *args: str) -> str:
    return _run("git", "-C", repo, *args)


def _build(state: Path) -> None:
    chance, repo = random.Random(0), state / "repo"
    repo.mkdir(parents=True)
    _git(repo, "init", "--initial-branch", "main")
    _git(repo, "config", "user.name", "Shop")
    _git(repo, "config", "user.email", "shop@example.com")
    for number, (name, text) in enumerate(_files(chance).items()):
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
        _git(repo, "add", name)
        _git(repo, "commit", "-m", f"{['feat', 'fix', 'docs'][number % 3]}: add {name}")
    for word in WORDS[:4]:
        module = repo / "src" / f"{word}.py"
        module.write_text(module.read_text().replace("* 2", "* 3"))

    with closing(sqlite3.connect(state / "shop.db")) as database, database:
        database.executescript(
            "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, email TEXT, zone TEXT);"
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, cents INTEGER);"
            "CREATE TABLE staged (path TEXT PRIMARY KEY, branch TEXT);"
        )
        for number in range(60):
            email = f"c{number}@example.com" if number % 9 else f"c{number}.example.com"
            values = (number, f"customer{number}", email, chance.choice(ZONES))
            database.execute("INSERT INTO customers VALUES (?, ?, ?, ?)", values)

    entities = [
        {
            "type": "entity",
            "name": word,
            "entityType": "service",
            "observations": [f"owner: team{number % 3}", *(_sentence(chance) for _ in range(5))],
        }
        for number, word in enumerate([*WORDS, "fax", "telex"])
    ]
    (state / "memory.jsonl").write_text("\n".join(map(json.dumps, entities)))


def _files(chance: random.Random) -> dict[str, str]:
    files = {"package.json": json.dumps({"name": "shop", "version": "2.4.1", "private": True}, indent=2)}
    for word in WORDS:
        imports = "".join(f"import {other}\n" for other in chance.sample(WORDS, 2) if other != word)
        functions = (
            f'\n\ndef {word}_{n}(value):\n    """{_sentence(chance)}"""\n'
            + (f"    # TODO: {_sentence(chance)}\n" if chance.random() < 0.1 else "")
            + f"    return {'legacy_round' if chance.random() < 0.05 else 'round'}(value * 2 + {n})\n"
            for n in range(15)
        )
        files[f"src/{word}.py"] = imports + "".join(functions)
    for word in WORDS[:6]:
        links = (f"{_sentence(chance)} See [more]({chance.choice(WORDS[:7])}.md).\n\n" for _ in range(12))
        files[f"docs/{word}.md"] = f"# {word.title()}\n\n" + "".join(links)
    for number, word in enumerate(WORDS[:6]):
        settings = {"timeout": chance.choice([5, 30, 120]), **{key: _sentence(chance) for key in WORDS}}
        files[f"config/{word}.json"] = json.dumps(settings, indent=2)[: -1 if number == 4 else None]
    for day in range(1, 4):
        lines = (
            f"2026-03-0{day}T{n // 10:02}:{n % 10 * 6:02}:00 {chance.choice(['INFO'] * 8 + ['ERROR'])} "
            f"{chance.choice(WORDS)} {chance.randint(3, 900)}ms {_sentence(chance)}\n"
            for n in range(200)
        )
        files[f"logs/day{day}.log"] = "".join(lines)
    orders = (
        f"{n},{chance.randrange(64)},{chance.choice(WORDS)},{chance.randint(100, 9999)}\n" for n in range(200)
    )
    files["data/orders.csv"] = "id,customer,item,cents\n" + "".join(orders)
    return files


def _sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, k=6)).capitalize() + "."
