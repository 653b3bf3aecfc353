"""Which files a project has, what is kept from one call to the next, and what is never shown."""

import gc
import json
import subprocess
import weakref

import pytest

from g6.code.meta_programming import MetaProgrammingBlock
from g6.code.meta_programming.workspace import blobs, walking, warm
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.code.meta_programming.workspace.opening import open_snapshot
from g6.core import Call, Policy
from support.programs import need
from support.projects import apply, ask, code_of, output_of, read_project, write_project

LIBRARY = "def total():\n    return 3\n"
USER = "from lib import total\n\nVALUE = total()\n"
RENAME = {"path": "lib.py", "old": "total", "new": "price"}
HELD = "G6_E_SYNTAX_UNCERTAIN_USES"


def changed(reply):
    return [file["path"] for file in reply["files"]]


def as_client(op, root, **args):
    return MetaProgrammingBlock().invoke(op, {"root": ".", **args}, Call(Policy.mcp([root]))).to_dict()


@pytest.mark.parametrize("call", [ask, as_client])
@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("references", {"path": "lib.py", "name": "total"}),
        ("rename_symbol", RENAME),
        ("rename_module", {"path": "lib.py", "new": "prices"}),
    ],
)
def test_g6s_own_files_are_in_no_reply(tmp_path, monkeypatch, call, op, args):
    secret = json.dumps({"total": "s3cret", "lib": "s3cret"})
    own = {".g6/mcp-servers.json": secret, "servers.json": secret, "g6.toml": "roots = [] # lib total s3cret"}
    write_project(tmp_path, {"lib.py": LIBRARY, "open.json": secret.replace("s3cret", "public"), **own})
    (tmp_path / "linked.py").symlink_to(".g6/mcp-servers.json")
    for name, path in {
        "G6_HOME": ".g6",
        "G6_CODE_CONFIG": "g6.toml",
        "G6_MCP_SERVERS": "servers.json",
    }.items():
        monkeypatch.setenv(name, str(tmp_path / path))
    reply = json.dumps(call(op, tmp_path, **args))
    assert "public" in reply
    assert not any(text in reply for text in ("s3cret", "linked.py", *own))


def test_a_package_that_holds_g6s_folder_does_not_move(tmp_path, monkeypatch):
    write_project(tmp_path, {"app/__init__.py": "", "app/.g6/.env": "KEY=s3cret"})
    monkeypatch.setenv("G6_HOME", str(tmp_path / "app/.g6"))
    assert code_of(as_client("rename_module", tmp_path, path="app", new="shop")) == "G6_E_PATH_OUTSIDE_ROOTS"


@pytest.mark.parametrize(
    ("gitignore", "user", "importer"),
    [
        ("scripts/**\n!scripts/keep.py\n", "scripts/keep.py", ""),
        ("local.py\n", "local.py", "from local import VALUE\n"),
        ("local.py\n", "app/local.py", "from . import (  # import\n    local as settings)\n"),
        ("local.py\n", "app/local.py", "SETTINGS = 'app.local'\n"),
        ("gen/\n", "app/gen/api.py", "import os, app.gen.api\n"),
    ],
)
def test_a_file_is_edited_if_git_would_keep_it_or_it_is_imported(tmp_path, gitignore, user, importer):
    files = {"lib.py": LIBRARY, "app/__init__.py": importer, "scripts/other.py": USER, "build/lib/x.py": USER}
    ignored = f"build/\nother.py\n{gitignore}"
    write_project(tmp_path, {**files, user: USER, ".gitignore": ignored, "tool.py": "import build\n"})
    assert set(changed(ask("rename_symbol", tmp_path, **RENAME))) == {"lib.py", user}


def test_a_tracked_file_is_never_ignored(tmp_path):
    need("git")
    files = {
        "lib.py": LIBRARY,
        "app/build/kept.py": USER,
        "app/build/made.py": USER,
        ".gitignore": "build/\n",
    }
    root = write_project(tmp_path / "inner", files)
    for command in (["init", "-q"], ["add", "-f", "inner/app/build/kept.py"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    assert changed(ask("rename_symbol", root, **RENAME)) == ["app/build/kept.py", "lib.py"]


@pytest.mark.parametrize(
    ("link", "target", "module"), [("job.py", "jobs/job.py", "job"), ("ext", "jobs", "ext.job")]
)
@pytest.mark.parametrize("call", [ask, as_client])
def test_an_imported_module_behind_a_link_holds_the_edit(tmp_path, call, link, target, module):
    write_project(tmp_path, {"jobs/job.py": USER.replace("VALUE", "S3CRET")})
    root = write_project(tmp_path / "root", {"lib.py": LIBRARY, "main.py": f"import {module}\n"})
    (root / link).symlink_to(tmp_path / target)
    reply = call("rename_symbol", root, **RENAME)
    assert (code_of(reply), [use["path"].partition("/")[0] for use in reply["uncertain"]]) == (HELD, [link])
    assert "S3CRET" not in json.dumps(reply)


@pytest.mark.parametrize(
    ("link", "target", "module"), [("alias.py", "app/lib.py", "alias"), ("ln", "app", "ln.lib")]
)
def test_a_link_within_the_project_is_another_name_for_its_module(tmp_path, link, target, module):
    write_project(tmp_path, {"app/lib.py": LIBRARY, "main.py": f"import {module}\nprint({module}.total())\n"})
    (tmp_path / link).symlink_to(target)
    apply(ask("rename_symbol", tmp_path, **RENAME | {"path": "app/lib.py"}))
    assert output_of(tmp_path) == "3\n"
    assert ask("rename_module", tmp_path, path=target, new="moved")["reason"] == "link"


@pytest.mark.parametrize(
    ("path", "text", "line", "said"),
    [
        ("new.py", "\nfrom lib import total\nmatch! x\n", 2, "python3.14 -m venv"),
        ("fast.pyx", "from lib import total\n", 1, "Cython"),
        ("study.ipynb", '{"cells": ["total"', 1, "not a Jupyter notebook"),
        ("big.py", "total\n" + "#" * 5_000_001, 1, "limit of 5 MB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_spells_the_name_and_was_not_read_holds_the_edit(tmp_path, path, text, line, said):
    write_project(tmp_path, {"lib.py": LIBRARY, path: text, "unrelated.py": "def broken(:\n"})
    (doubt,) = ask("rename_symbol", tmp_path, **RENAME)["uncertain"]
    assert (doubt["path"], doubt["line"], doubt["choice"], said in doubt["reason"]) == (
        path,
        line,
        None,
        True,
    )
    assert changed(ask("rename_symbol", tmp_path, **RENAME, uncertain={path: "skip"})) == ["lib.py"]


def test_a_snapshot_with_an_edit_is_another_and_writes_nothing(tmp_path):
    files = {"lib.py": LIBRARY, "use.py": USER, "gone.py": USER, "same.py": "x = 1\n"}
    edits = [
        FileEdit(
            path="lib.py", before=LIBRARY.encode(), after=b"class price(Base): ...\n", new_path="a/lib.py"
        ),
        FileEdit(path="gone.py", before=USER.encode(), after=None),
    ]
    with open_snapshot(write_project(tmp_path, files), Call()) as before:
        after = before.with_edit(Edit(root=tmp_path, summary="", files=edits))
        assert (before.paths_spelling("total"), after.paths_spelling("total")) == (
            ["gone.py", "lib.py", "use.py"],
            ["use.py"],
        )
        assert after.layout.resolve("use.py", "a.lib") == "a/lib"
        assert (before.classes.names_below("Base"), after.classes.names_below("Base")) == (
            {"Base"},
            {"Base", "price"},
        )
        assert after.module("same.py") is before.module("same.py")
    assert read_project(tmp_path) == files


def test_files_of_any_kind_and_size_are_searched(tmp_path):
    files = {"a.html": "{{ x.apiUrl }}", "b.csv": "API-URL", "Dockerfile": "ENV API_URL", "c.py": "api = url"}
    files["big.json"] = " " * 3_999_998 + "api_url"
    with open_snapshot(write_project(tmp_path, files), Call()) as project:
        assert project.paths_containing(["apiUrl", "api_url"]) == ["a.html", "big.json"]


@pytest.mark.parametrize(
    "code",
    [
        "class Heir(Mixin, Other): ...",
        "class Heir(  # not (a, b):\n    f(':'), m.Mixin[int]\n): ...",
        "from m import (Mixin  # as this\n  as base)\nclass Heir(base, Other): ...",
        "if x:\n    a: type = m.Mixin if y else z  # why\n    b = (a)\nclass \\\n Heir(b, *more): ...",
    ],
)
def test_the_index_finds_an_heir_however_it_is_written(tmp_path, code):
    decoys = "# class No(Mixin, A): ...\ntext = '''\nclass No(Mixin, A): ...'''\nmodel = Mixin\n"
    with open_snapshot(write_project(tmp_path, {"m.py": f"{decoys}{code}\n"}), Call()) as project:
        assert [heir[1:3] for heir in project.classes.classes_below("Mixin")] == [("Heir", True)]
        assert "model" not in project.classes.names_below("Mixin")


@pytest.mark.parametrize("tick_ns", [0, 10**12], ids=["settled", "within one tick of the clock"])
def test_each_call_sees_the_files_as_they_are(tmp_path, monkeypatch, tick_ns):
    monkeypatch.setattr(blobs, "_CLOCK_TICK_NS", tick_ns)
    if tick_ns:
        stamp = blobs.stamp_of(str(tmp_path))
        monkeypatch.setattr(walking, "stamp_of", lambda _: stamp)

    def users():
        return [path for path in changed(ask("rename_symbol", tmp_path, **RENAME)) if path != "lib.py"]

    write_project(
        tmp_path, {"lib.py": LIBRARY, "a/one.py": USER.replace("total", "other"), ".gitignore": "x"}
    )
    assert users() == []
    write_project(tmp_path, {"a/one.py": USER, "a/two.py": USER})
    assert users() == ["a/one.py", "a/two.py"]
    write_project(tmp_path, {".gitignore": "t*"})
    assert users() == ["a/one.py"]
    (tmp_path / "a/one.py").unlink()
    assert users() == []


def test_trees_are_kept_within_the_bound_and_then_freed_though_a_cycle_holds_them(tmp_path, monkeypatch):
    write_project(tmp_path, {"lib.py": LIBRARY})

    def tree():
        with open_snapshot(tmp_path, Call()) as project:
            assert gc.isenabled()
            cycle = [project.module("lib.py").scopes.source.tree]
            cycle.append(cycle)
            return weakref.ref(cycle[0])

    first = tree()
    assert tree()() is first() is not None
    monkeypatch.setattr(warm, "MAX_PARSED_BYTES", 0)
    tree(), tree()
    assert first() is None
