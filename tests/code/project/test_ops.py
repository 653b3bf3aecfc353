import hashlib
import os
import subprocess

import pytest

from g6.code.meta_programming import MetaProgrammingBlock
from support.mcp_session import mcp_session
from support.projects import apply, ask, code_of, read_project, write_project

LIBRARY = "def ping():\n    return 1\n"
USER = "from lib import ping\nping()\n"
PING = {"path": "lib.py", "old": "ping", "new": "pong"}
SHAPES = {
    "shapes.py": "class Tile:\n    def area(self):\n        return 1\n",
    "a.py": "def f(x, y):\n    return x.area(), y.area()\n",
    "b.py": "def g(z):\n    return z.area()\n",
}
AREA = {"path": "shapes.py", "old": "area", "new": "size"}


def changed(reply):
    return [file["path"] for file in reply["files"]]


def test_references_gives_each_use_with_its_kind(tmp_path):
    write_project(tmp_path, {"lib.py": LIBRARY, "use.py": USER + "import lib\nlib.ping  # ping\n"})
    reply = ask("references", tmp_path, path="use.py", name="ping")
    assert [(use["path"], use["line"], use["column"], use["kind"]) for use in reply["references"]] == [
        ("lib.py", 1, 4, "definition"),
        ("use.py", 1, 16, "import"),
        ("use.py", 2, 0, "use"),
        ("use.py", 4, 4, "attribute"),
    ]
    assert [entry["kind"] for entry in reply["left_alone"]] == ["comment"]


def test_references_lists_what_a_rename_would_refuse(tmp_path):
    source = "class Bag(dict):\n    def keys(self): ...\nBag().keys()\nlambda x: x.keys()\n"
    reply = ask("references", write_project(tmp_path, {"bag.py": source}), path="bag.py", name="keys")
    assert [use["line"] for use in reply["references"]] == [2, 3]
    assert [use["id"] for use in reply["uncertain"]] == ["bag.py:4:12"]


def test_the_preview_has_digests_checks_and_a_diff_that_applies(tmp_path):
    write_project(tmp_path, {"lib.py": LIBRARY, "use.py": USER})
    reply = ask("rename_symbol", tmp_path, **PING)
    assert reply["files"][1]["sha256_before"] == hashlib.sha256(USER.encode()).hexdigest()
    assert "imports_still_resolve" in {check["check"] for check in reply["checks"]}
    subprocess.run(["git", "apply", "-"], cwd=tmp_path, input=reply["diff"].encode(), check=True)
    for file in reply["files"]:
        assert hashlib.sha256((tmp_path / file["path"]).read_bytes()).hexdigest() == file["sha256_after"]


@pytest.mark.parametrize(
    ("choice", "renamed"),
    [
        ("rename", {"x", "y", "z"}),
        ("skip", set()),
        ({"a.py:2:13": "rename", "*": "skip"}, {"x"}),
        ({"a.py": "rename", "a.py:2:13": "skip", "b.py:2": "rename"}, {"y", "z"}),
    ],
)
def test_uncertain_uses_follow_the_callers_choice(tmp_path, choice, renamed):
    reply = ask("rename_symbol", write_project(tmp_path, SHAPES), **AREA, uncertain=choice)
    apply(reply)
    text = "".join(read_project(tmp_path).values())
    assert {name for name in "xyz" if f"{name}.size()" in text} == renamed
    assert sum(entry["kind"] == "skipped" for entry in reply["left_alone"]) == 3 - len(renamed)


def test_a_partial_choice_is_refused_with_the_undecided_first(tmp_path):
    reply = ask("rename_symbol", write_project(tmp_path, SHAPES), **AREA, uncertain={"a.py": "skip"})
    assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
    assert [(use["path"], use["choice"]) for use in reply["uncertain"]][:2] == [
        ("b.py", None),
        ("a.py", "skip"),
    ]


def test_a_choice_for_no_listed_use_is_a_wrong_call(tmp_path):
    reply = ask("rename_symbol", write_project(tmp_path, SHAPES), **AREA, uncertain={"a.py:9:9": "skip"})
    assert code_of(reply) == "G6_E_INPUT_VALIDATION"


def test_pages_add_up_to_the_whole_edit(tmp_path):
    write_project(tmp_path, {"lib.py": LIBRARY} | {f"use{number}.py": USER for number in range(7)})
    pages, offset = [], 0
    while offset is not None:
        pages.append(ask("rename_symbol", tmp_path, **PING, limit=4, offset=offset))
        offset = pages[-1]["next_offset"]
    changes = [(file["path"], c["line"]) for page in pages for file in page["files"] for c in file["changes"]]
    assert len(pages) == 4
    assert len(changes) == len(set(changes)) == pages[0]["counts"]["changes"] == 15
    assert len({page["edit_id"] for page in pages}) == 1
    assert "offset=4" in pages[0]["warning_card"]["message"]
    apply(pages[0])
    assert "ping" not in "".join(read_project(tmp_path).values())


def test_ignored_files_and_environments_are_skipped(tmp_path):
    users = ["build/a.py", "gen_a.py", "gen_keep.py", "sub/local.py", "local.py", "env/lib/a.py", ".tox/a.py"]
    rules = {
        ".gitignore": "\ufeffbuild/\r\n\\\r\ngen_*.py\r\n!gen_keep.py\r\n",
        "sub/.gitignore": "/local.py",
    }
    write_project(tmp_path, {"lib.py": LIBRARY, "env/pyvenv.cfg": ""} | rules | dict.fromkeys(users, USER))
    assert changed(ask("rename_symbol", tmp_path, **PING)) == ["gen_keep.py", "lib.py", "local.py"]


def test_a_script_without_a_suffix_is_renamed(tmp_path):
    write_project(tmp_path, {"lib.py": LIBRARY, "bin/run": f"#!/usr/bin/env python3\n{USER}", "NOTES": USER})
    assert changed(ask("rename_symbol", tmp_path, **PING)) == ["bin/run", "lib.py"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("old.py", b"from lib import ping\nprint ping()\n"),
        ("old.py", USER.encode("utf-16")),
        ("old.py", USER.encode() + b"# \xff\n"),
        ("fast.pyx", USER.encode()),
    ],
)
def test_a_file_that_spells_the_name_but_cannot_be_read_holds_the_edit(tmp_path, path, content):
    write_project(tmp_path, {"lib.py": LIBRARY, path: content, "unrelated.py": "def (:\n"})
    reply = ask("rename_symbol", tmp_path, **PING)
    assert [file["path"] for file in reply["unparsed"]] == [path]
    assert path in reply["warning_card"]["message"]
    assert [use["cause"] for use in reply["uncertain"]] == ["unread"]
    assert changed(ask("rename_symbol", tmp_path, **PING, uncertain={path: "skip"})) == ["lib.py"]


def test_references_give_each_role_and_the_arguments_of_a_call(tmp_path):
    source = "def net(gross, tax=0): ...\nnet(1, tax=2 + 3)\nnet(*[1], 2)\nalias = net\n"
    write_project(tmp_path, {"lib.py": source, "use.py": "from lib import net\n"})
    found = ask("references", tmp_path, path="lib.py", name="net")["references"]
    assert [(use["role"], use["arguments"]) for use in found] == [
        ("definition", None),
        ("call", {"gross": "1", "tax": "2 + 3"}),
        ("call", {}),
        ("read", None),
        ("import", None),
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbffrom lib import ping\r\nping()\r\n",
        b"# coding: latin-1\nfrom lib import ping\nprint('\xe9', ping())",
        b"from lib import \\\r\tping\rif 1:\r\tping()\r",
        b'from lib import ping\r\n"""\r\n>>> if 1:\r\n...     ping()\r\n1\r\n"""\r\n',
    ],
)
def test_encodings_and_line_ends_are_kept(tmp_path, content):
    write_project(tmp_path, {"lib.py": LIBRARY, "use.py": content})
    apply(ask("rename_symbol", tmp_path, **PING))
    assert (tmp_path / "use.py").read_bytes() == content.replace(b"ping", b"pong")


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege on Windows")
def test_links_that_leave_the_root_are_not_followed(tmp_path):
    outside = write_project(tmp_path / "outside", {"use.py": USER})
    root = write_project(tmp_path / "root", {"lib.py": LIBRARY})
    (root / "file.py").symlink_to(outside / "use.py")
    (root / "folder").symlink_to(outside)
    reply = ask("rename_symbol", root, **PING)
    assert (changed(reply), reply["left_alone"]) == (["lib.py"], [])
    for path in ("file.py", "folder/use.py", "../outside/use.py", str(outside / "use.py")):
        assert code_of(ask("rename_symbol", root, **PING | {"path": path})) == "G6_E_PATH_OUTSIDE_ROOTS"
    assert (
        code_of(ask("rename_module", root, path="lib.py", new="folder/lib.py")) == "G6_E_PATH_OUTSIDE_ROOTS"
    )
    assert code_of(ask("rename_module", root, path="lib.py", new="folder.lib")) == "G6_E_PATH_OUTSIDE_ROOTS"


def test_a_package_may_be_the_root(tmp_path):
    files = {"__init__.py": "", "lib.py": LIBRARY, "use.py": "from shop.lib import ping\n"}
    root = write_project(tmp_path / "shop", files)
    assert changed(ask("rename_symbol", root, **PING | {"path": str(root / "lib.py")})) == [
        "lib.py",
        "use.py",
    ]


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        ({"path": "lob.py"}, "G6_E_FILE_UNREADABLE", "Did you mean `lib.py`?"),
        ({"path": "."}, "G6_E_FILE_UNREADABLE", "folder"),
        ({"path": "bad.py"}, "G6_E_SYNTAX_DOES_NOT_PARSE", "line 1"),
        ({"path": "a\0.py"}, "G6_E_INPUT_VALIDATION", "path"),
        ({"old": "pinng"}, "G6_E_SYNTAX_RENAME_REFUSED", "Did you mean `ping`?"),
        ({"new": "class"}, "G6_E_SYNTAX_RENAME_REFUSED", "keyword"),
        ({"new": "a; b"}, "G6_E_SYNTAX_RENAME_REFUSED", "identifier"),
        ({"new": "ping"}, "G6_E_SYNTAX_RENAME_REFUSED", "already has that name"),
        ({"line": 2}, "G6_E_SYNTAX_RENAME_REFUSED", "defined on line 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, args, code, words):
    reply = ask(
        "rename_symbol", write_project(tmp_path, {"lib.py": LIBRARY, "bad.py": "def (:"}), **PING | args
    )
    assert code_of(reply) == code
    assert words in reply["warning_card"]["message"]


def test_the_import_check_stops_an_edit_that_strands_an_import(tmp_path):
    library = "def ping(): pass\n__all__ = ['pi' 'ng']  "
    reply = ask(
        "rename_symbol", write_project(tmp_path, {"lib.py": library + "# ping\n"}), **PING, uncertain="skip"
    )
    assert code_of(reply) == "G6_E_SYNTAX_EDIT_UNCHECKED"
    assert "imports_still_resolve" in reply["warning_card"]["message"]


def test_a_move_can_be_undone(tmp_path):
    files = {"shop/__init__.py": "", "shop/data.txt": "1", "main.py": "import shop\n"}
    reply = ask("rename_module", write_project(tmp_path, files), path="shop", new="app.store")
    apply(reply)
    assert (tmp_path / "app/store/data.txt").exists()
    assert not (tmp_path / "shop").exists()
    MetaProgrammingBlock().invoke("undo_edit", {"dry_run": False}).raise_for_refusal()
    assert read_project(tmp_path) == files


def test_an_mcp_client_previews_and_applies_inside_its_root_only(tmp_path):
    root = write_project(tmp_path / "root", {"lib.py": LIBRARY, "use.py": USER})
    with mcp_session("--root", root, env={"G6_MCP_SENSITIVE": "meta_programming.apply_edit"}) as session:
        outside = session.invoke("meta_programming", "rename_symbol", {"root": str(tmp_path), **PING})
        preview = session.invoke("meta_programming", "rename_symbol", {"root": ".", **PING})
        session.invoke("meta_programming", "apply_edit", {"edit_id": preview["edit_id"], "dry_run": False})
    assert code_of(outside) == "G6_E_PATH_OUTSIDE_ROOTS"
    assert (root / "use.py").read_text() == USER.replace("ping", "pong")
