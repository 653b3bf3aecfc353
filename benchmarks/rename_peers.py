"""Drivers for rope, jedi and ty's language server. Each computes a rename and writes nothing."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

# The new text of each changed file, by its path from the root; None for a file that goes away.
Edit = dict[str, str | None]


class Refused(Exception):
    """The tool says that it will not make the rename."""


@dataclass(frozen=True)
class Rename:
    """The name `old` at a place: lines count from 1, and columns count characters from 0."""

    path: str
    line: int
    column: int
    old: str
    new: str


def offset_of(text: str, line: int, column: int) -> int:
    return sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column


def packages_of(root: Path) -> list[str]:
    """The project's own environment, if it has one. ty finds that by itself."""
    return [str(folder) for folder in root.glob(".venv/lib/*/site-packages")]


class Rope:
    def __init__(self, root: Path) -> None:
        from rope.base.project import Project

        self.project = Project(str(root), ropefolder=None, python_path=packages_of(root))

    def rename(self, rename: Rename, unsure: bool = False, strings: bool = False) -> Edit:
        """Overrides are renamed too; on request, so are unresolved uses, and strings and comments."""
        from rope.base.exceptions import RopeError
        from rope.refactor.rename import Rename as Refactoring

        file = self.project.get_file(rename.path)
        try:
            refactoring = Refactoring(self.project, file, offset_of(file.read(), rename.line, rename.column))
            changes = refactoring.get_changes(
                rename.new, in_hierarchy=True, unsure=lambda _: unsure, docs=strings
            )
        except RopeError as error:
            raise Refused(str(error)) from error
        return {change.resource.path: change.new_contents for change in changes.changes}


class Jedi:
    def __init__(self, root: Path) -> None:
        import jedi

        self.root = root
        # The project comes first, in case a release of it is installed as well.
        self.project = jedi.Project(
            root, sys_path=[str(root / "src"), str(root), *packages_of(root), *sys.path]
        )

    def rename(self, rename: Rename) -> Edit:
        import jedi

        script = jedi.Script(path=self.root / rename.path, project=self.project)
        try:
            refactoring = script.rename(rename.line, rename.column, new_name=rename.new)
        except jedi.RefactoringError as error:
            raise Refused(str(error)) from error
        texts = {path: file.get_new_code() for path, file in refactoring.get_changed_files().items()}
        for source, destination in refactoring.get_renames():
            for path in [source] if source.is_file() else source.rglob("*.py"):
                texts[destination / path.relative_to(source)] = texts.get(path) or path.read_text("utf-8")
                texts[path] = None
        return {path_in(self.root, path): text for path, text in texts.items()}


class Ty:
    def __init__(self, root: Path, server: subprocess.Popen) -> None:
        self.root, self.server = root, server
        # Pull diagnostics, so that ty checks nothing that it was not asked to.
        capabilities = {"textDocument": {"diagnostic": {}}, "general": {"positionEncodings": ["utf-32"]}}
        folders = [{"uri": root.as_uri(), "name": "project"}]
        self.ask("initialize", {"capabilities": capabilities, "workspaceFolders": folders})
        self.send("initialized", {})

    def send(self, method: str, params: dict, **request) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **request}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def ask(self, method: str, params: dict) -> dict | None:
        self.send(method, params, id=method)
        while True:
            length = int(self.server.stdout.readline().split()[1])
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(length))
            if message.get("id") != method:
                continue
            if "error" in message:
                raise Refused(message["error"]["message"])
            return message["result"]

    def ask_at(self, rename: Rename, method: str, params: dict) -> dict | list | None:
        file = self.root / rename.path
        document = {"uri": file.as_uri()}
        opened = {**document, "languageId": "python", "version": 1, "text": file.read_text("utf-8")}
        position = {"line": rename.line - 1, "character": rename.column}
        self.send("textDocument/didOpen", {"textDocument": opened})
        try:
            return self.ask(method, {"textDocument": document, "position": position, **params})
        finally:
            self.send("textDocument/didClose", {"textDocument": document})

    def references(self, rename: Rename) -> list[dict]:
        return self.ask_at(rename, "textDocument/references", {"context": {"includeDeclaration": True}}) or []

    def changes(self, rename: Rename) -> dict[str, list[dict]]:
        """The server's text edits, by the URI of each file."""
        reply = self.ask_at(rename, "textDocument/rename", {"newName": rename.new})
        if reply is None:
            raise Refused("The server gave no edit.")
        return reply["changes"]

    def rename(self, rename: Rename) -> Edit:
        edit: Edit = {}
        for uri, changes in self.changes(rename).items():
            path = Path(url2pathname(urlparse(uri).path))
            edit[path_in(self.root, path)] = with_changes(path.read_text("utf-8"), changes)
        return edit


def path_in(root: Path, path: Path) -> str:
    """Relative for a file of the project, and absolute for any other."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def with_changes(text: str, changes: list[dict]) -> str:
    def offset(position: dict) -> int:
        return offset_of(text, position["line"] + 1, position["character"])

    spans = {(offset(c["range"]["start"]), offset(c["range"]["end"]), c["newText"]) for c in changes}
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


@contextmanager
def ty_server(root: Path) -> Iterator[Ty]:
    command = [Path(sys.executable).with_name("ty"), "server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=root, **pipes) as server:
        try:
            yield Ty(root, server)
        finally:
            server.kill()
