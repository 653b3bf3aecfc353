"""An edit reaches all of its files or none, survives a kill, and can be undone."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from g6.code.meta_programming import MetaProgrammingBlock, previewed_edit
from g6.code.meta_programming.edits.journal import Record, open_journal
from g6.code.meta_programming.edits.previews import MAX_PREVIEWS, keep_preview
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.core import Call, Policy
from support.mcp_session import mcp_session
from support.projects import read_project, write_project
from support.renames import ask, rename

BEFORE = {"a.py": b"a", "b.py": b"b", "gone.py": b"g", "old": None, "old/run.sh": b"\xff"}
AFTER = {"a.py": b"A", "b.py": b"B", "new": None, "new/__init__.py": b"", "new/run.sh": b"\xff"}
STORED = Path(__file__).with_name("stored")

# Applies an edit, and dies without any clean-up just before its Nth replacement of a file.
KILLED = """
import json, os, sys
from g6.code.meta_programming import MetaProgrammingBlock
left = int(sys.argv[1])
def die_in_time(event, args):
    global left
    if event == "os.rename":
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(die_in_time)
MetaProgrammingBlock().invoke(sys.argv[2], json.load(sys.stdin))
"""


def contents(root):
    paths = sorted(root.rglob("*"))
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None for path in paths
    }


def code(reply):
    return reply["warning_card"]["code"]


def kill_during(op, replacements, **args):
    command = [sys.executable, "-B", "-c", KILLED, str(replacements), op]
    assert subprocess.run(command, input=json.dumps({**args, "dry_run": False}), text=True).returncode == 9


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "project"
    (root / "old").mkdir(parents=True)
    for name, data in BEFORE.items():
        if data is not None:
            (root / name).write_bytes(data)
    (root / "old/run.sh").chmod(0o750)
    (root / "gone.py").chmod(0o600)
    return root


@pytest.fixture
def edit_id(root):
    files = [
        FileEdit(path="a.py", before=b"a", after=b"A"),
        FileEdit(path="b.py", before=b"b", after=b"B"),
        FileEdit(path="gone.py", before=b"g", after=None),
        FileEdit(path="old/run.sh", before=b"\xff", after=b"\xff", new_path="new/run.sh"),
        FileEdit(path="new/__init__.py", before=None, after=b""),
    ]
    return keep_preview(Edit(root=root, summary="Rework", files=files))


def test_a_dry_run_is_the_default_and_writes_nothing(root, edit_id):
    reply = ask("apply_edit", edit_id=edit_id)
    assert (code(reply), reply["file_count"]) == ("G6_E_DRY_RUN", 6)
    assert contents(root) == BEFORE
    assert not Path(os.environ["G6_HOME"], "edits.sqlite3").exists()


def test_an_edit_changes_moves_creates_and_deletes_and_is_undone_with_modes(root, edit_id):
    modes = {name: (root / name).stat().st_mode for name in BEFORE}
    assert code(ask("apply_edit", edit_id=edit_id, dry_run=False)) == "G6_E_EDIT_APPLIED"
    assert contents(root) == AFTER
    assert (root / "new/run.sh").stat().st_mode == modes["old/run.sh"]
    assert code(ask("undo_edit")) == "G6_E_DRY_RUN"
    assert contents(root) == AFTER
    assert code(ask("undo_edit", edit_id=edit_id, dry_run=False)) == "G6_E_EDIT_UNDONE"
    assert contents(root) == BEFORE
    assert {name: (root / name).stat().st_mode for name in BEFORE} == modes
    assert code(ask("undo_edit", dry_run=False)) == "G6_E_EDIT_EXPIRED"


@pytest.mark.parametrize("name", ["b.py", "gone.py", "new/run.sh"])
def test_nothing_is_written_if_a_file_changed_after_the_preview(root, edit_id, name):
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).write_bytes(b"!")
    changed = contents(root)
    reply = ask("apply_edit", edit_id=edit_id, dry_run=False)
    assert (code(reply), reply["changed"]) == ("G6_E_EDIT_STALE", [name])
    assert contents(root) == changed


def test_undo_keeps_work_done_after_the_edit(root, edit_id):
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    (root / "b.py").write_bytes(b"mine")
    assert code(ask("undo_edit", dry_run=False)) == "G6_E_EDIT_STALE"
    assert contents(root) == AFTER | {"b.py": b"mine"}


def test_a_write_that_fails_leaves_every_file_as_it_was(root, edit_id):
    (root / "new").write_bytes(b"a file where a folder is needed")
    blocked = contents(root)
    assert code(ask("apply_edit", edit_id=edit_id, dry_run=False)) == "G6_E_EDIT_NOT_WRITTEN"
    assert contents(root) == blocked


@pytest.mark.parametrize("replacements", [0, 3])
def test_undo_rolls_back_an_edit_that_was_killed(root, edit_id, replacements):
    kill_during("apply_edit", replacements, edit=previewed_edit(edit_id))
    assert contents(root) not in (BEFORE, AFTER)
    assert code(ask("undo_edit", dry_run=False)) == "G6_E_EDIT_UNDONE"
    assert contents(root) == BEFORE


def test_the_next_apply_first_recovers_from_a_kill(root, edit_id):
    kill_during("apply_edit", 1, edit=previewed_edit(edit_id))
    assert "cut off" in ask("apply_edit", edit_id=edit_id)["warning_card"]["next"]
    assert len(ask("apply_edit", edit_id=edit_id, dry_run=False)["recovered"]) == 1
    assert contents(root) == AFTER


def test_an_undo_that_was_killed_can_be_finished(root, edit_id):
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    kill_during("undo_edit", 1)
    ask("undo_edit", dry_run=False)
    assert contents(root) == BEFORE


def test_old_previews_expire_but_the_edit_itself_still_applies(root, edit_id):
    edit = previewed_edit(edit_id)
    for number in range(MAX_PREVIEWS):
        keep_preview(Edit(root=root, summary=str(number), files=[]))
    assert code(ask("apply_edit", edit_id=edit_id)) == "G6_E_EDIT_EXPIRED"
    ask("apply_edit", edit=edit, dry_run=False)
    assert contents(root) == AFTER


def test_a_caller_reaches_no_edit_outside_its_roots(root, edit_id, tmp_path):
    (tmp_path / "other").mkdir()
    call = Call(
        Policy(trusted=False, allowed=frozenset({"meta_programming"}), given_roots=(tmp_path / "other",))
    )
    climbing = previewed_edit(edit_id) | {"root": str(tmp_path / "other")}
    climbing["files"] = [climbing["files"][0] | {"path": "../project/a.py"}]
    for args in ({"edit_id": edit_id}, {"edit": climbing}):
        result = MetaProgrammingBlock().invoke("apply_edit", args | {"dry_run": False}, call)
        assert result.code == "G6_E_PATH_OUTSIDE_ROOTS"
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    assert MetaProgrammingBlock().invoke("undo_edit", {"dry_run": False}, call).code == "G6_E_EDIT_EXPIRED"
    assert contents(root) == AFTER


def test_python_does_not_run_the_cached_old_version(tmp_path):
    (tmp_path / "m.py").write_text("a = 1\n")
    run = [sys.executable, "-E", "-c", "import m; print(dir(m)[-1])"]
    subprocess.run(run, cwd=tmp_path, check=True)
    ask("apply_edit", edit=rename(path=tmp_path / "m.py", old="a", new="b"), dry_run=False)
    assert subprocess.run(run, cwd=tmp_path, capture_output=True, text=True).stdout == "b\n"


def test_an_agent_previews_applies_and_undoes_by_id(tmp_path):
    (tmp_path / "m.py").write_text("a = 1\n")
    env = {"G6_MCP_SENSITIVE": "meta_programming.apply_edit"}
    with mcp_session("--root", tmp_path, env=env) as session:
        preview = session.invoke("meta_programming", "rename", {"path": "m.py", "old": "a", "new": "b"})
        args = {"edit_id": preview["edit_id"], "dry_run": False}
        assert code(session.invoke("meta_programming", "apply_edit", args)) == "G6_E_EDIT_APPLIED"
        assert (tmp_path / "m.py").read_text() == "b = 1\n"
        assert (
            code(session.invoke("meta_programming", "undo_edit", args)) == "G6_E_SENSITIVE_COMPONENT_DENIED"
        )


def test_a_stored_edit_of_format_1_applies(root, monkeypatch):
    monkeypatch.chdir(root)
    ask("apply_edit", edit=json.loads((STORED / "edit-1.json").read_text()), dry_run=False)
    assert contents(root) == AFTER


def test_a_stored_journal_of_format_1_undoes(root, edit_id):
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    journal = Path(os.environ["G6_HOME"], "edits.sqlite3")
    journal.unlink()
    with closing(sqlite3.connect(journal)) as database:
        database.executescript((STORED / "edits-1.sql").read_text().replace("/project", root.as_posix()))
    stored = journal.read_bytes()
    assert [(edit["summary"], edit["file_count"]) for edit in ask("list_edits")["edits"]] == [("Rework", 5)]
    assert journal.read_bytes() == stored
    assert ask("undo_edit", dry_run=False)["edit_id"] == "2cbe1aeb6ce1"
    assert contents(root) == BEFORE
    ask("redo_edit", dry_run=False)
    assert contents(root) == AFTER


def test_a_damaged_journal_stops_the_write_and_is_named(root, edit_id):
    Path(os.environ["G6_HOME"], "edits.sqlite3").write_text("not a database" * 20)
    card = ask("apply_edit", edit_id=edit_id, dry_run=False)["warning_card"]
    assert "edits.sqlite3" in card["message"]
    assert contents(root) == BEFORE


def test_an_undone_edit_is_listed_and_redone(root, edit_id):
    def states():
        return [(edit["edit_id"], edit["state"]) for edit in ask("list_edits", root=root)["edits"]]

    assert code(ask("redo_edit", dry_run=False)) == "G6_E_EDIT_EXPIRED"
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    assert states() == [(edit_id, "applied")]
    ask("undo_edit", dry_run=False)
    assert code(ask("redo_edit")) == "G6_E_DRY_RUN"
    assert (states(), contents(root)) == ([(edit_id, "undone")], BEFORE)
    assert code(ask("redo_edit", dry_run=False)) == "G6_E_EDIT_APPLIED"
    assert (states(), contents(root)) == ([(edit_id, "applied")], AFTER)
    ask("undo_edit", dry_run=False)
    (root / "a.py").write_bytes(b"mine")
    assert code(ask("redo_edit", dry_run=False)) == "G6_E_EDIT_STALE"
    assert contents(root) == BEFORE | {"a.py": b"mine"}


def test_edits_are_redone_in_the_order_that_they_were_made(tmp_path):
    (tmp_path / "m.py").write_text("a = 1\n")
    for old, new in ("ab", "bc"):
        ask("apply_edit", edit=rename(path=tmp_path / "m.py", old=old, new=new), dry_run=False)
    texts = []
    for op in ("undo_edit", "undo_edit", "redo_edit", "redo_edit", "undo_edit"):
        ask(op, dry_run=False)
        texts.append((tmp_path / "m.py").read_text()[0])
    assert texts == list("babcb")


@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("references", {"root": ".", "path": "b.py", "name": "b"}),
        ("rename_symbol", {"root": ".", "path": "b.py", "old": "b", "new": "c"}),
        ("rename", {"path": "a.py", "old": "a", "new": "c"}),
    ],
)
def test_nothing_is_previewed_on_a_half_written_project(tmp_path, monkeypatch, op, args):
    monkeypatch.chdir(write_project(tmp_path, {"a.py": "a = 1", "b.py": "b = 1"}))
    files = [FileEdit(path=f"{name}.py", before=f"{name} = 1".encode(), after=b"a = 2") for name in "ab"]
    edit = Edit(root=tmp_path, summary="Rework", files=files)
    with open_journal(writing=True) as journal:
        journal.begin(edit.id, Record(edit=edit, modes={}, new_folders=[]))
    assert code(ask(op, **args)) == "G6_E_EDIT_INTERRUPTED"
    ask("undo_edit", dry_run=False)
    assert ask(op, **args)["completion_state"] == "qualified-draft"


def test_a_file_changed_after_a_kill_stops_the_roll_back_until_it_is_forced(root, edit_id, g6):
    kill_during("apply_edit", 2, edit=previewed_edit(edit_id))
    (root / "a.py").write_bytes(b"A = 1")
    half = contents(root)
    written = g6("rename", "a.py", "A", "C", "--project", ".", "--write", cwd=root)
    assert (written.returncode, "a.py changed" in written.stderr) == (1, True)
    assert code(ask("undo_edit", dry_run=False)) == "G6_E_EDIT_INTERRUPTED"
    assert contents(root) == half
    assert "a.py" in ask("undo_edit", dry_run=False, force=True)["warning_card"]["message"]
    assert contents(root) == BEFORE | {"a.py": b"A = 1"}


def test_a_bare_undo_takes_only_an_edit_from_or_under_its_folder(root, edit_id, tmp_path, monkeypatch, g6):
    folders = [tmp_path / "made in", tmp_path / "unrelated", root / "docs"]
    for folder in folders:
        folder.mkdir()
    monkeypatch.chdir(folders[0])
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    places = [*folders, root, root / "new"]
    assert [bool(ask("list_edits", made_in=place)["edits"]) for place in places] == [1, 0, 0, 1, 1]
    assert g6("undo", cwd=folders[1]).returncode == 1
    assert contents(root) == AFTER | {"docs": None}


def test_a_read_only_file_stops_the_write(root, edit_id):
    (root / "b.py").chmod(0o444)
    for dry_run in (True, False):
        card = ask("apply_edit", edit_id=edit_id, dry_run=dry_run)["warning_card"]
        assert (card["code"], "b.py is read-only" in card["message"]) == ("G6_E_EDIT_NOT_WRITTEN", True)
    assert contents(root) == BEFORE


def test_hard_links_stay_one_file(root, edit_id, tmp_path):
    (tmp_path / "a").hardlink_to(root / "a.py")
    (tmp_path / "run").hardlink_to(root / "old/run.sh")
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    assert (tmp_path / "a").read_bytes() == b"A"
    assert (tmp_path / "run").samefile(root / "new/run.sh")
    ask("undo_edit", dry_run=False)
    assert (contents(root), (tmp_path / "a").read_bytes()) == (BEFORE, b"a")


def test_a_hard_link_within_the_project_is_not_changed_unseen(tmp_path):
    write_project(tmp_path, {"lib.py": "total = 1\n", "main.py": "from twin import total\n"})
    (tmp_path / "twin.py").hardlink_to(tmp_path / "lib.py")
    preview = ask("rename_symbol", root=tmp_path, path="lib.py", old="total", new="price")
    assert code(ask("apply_edit", edit=preview, dry_run=False)) == "G6_E_EDIT_NOT_WRITTEN"
    assert (tmp_path / "twin.py").read_text() == "total = 1\n"


def test_extended_attributes_are_kept(root, edit_id):
    try:
        for name in ("a.py", "old/run.sh"):
            os.setxattr(root / name, "user.note", b"kept")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    assert [os.getxattr(root / name, "user.note") for name in ("a.py", "new/run.sh")] == [b"kept"] * 2


def test_a_journal_with_no_room_is_not_called_damaged(root, edit_id):
    ask("apply_edit", edit_id=edit_id, dry_run=False)
    (root / "big.py").write_text("a = 1\n" + "#" * 200_000)
    preview = rename(path=root / "big.py", old="a", new="b")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        card = ask("apply_edit", edit=preview, dry_run=False)["warning_card"]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (card["code"], "keep it" in card["next"]) == ("G6_E_EDIT_NOT_WRITTEN", True)
    assert ask("undo_edit", dry_run=False)["edit_id"] == edit_id


def test_a_stored_edit_and_journal_of_format_2_open(tmp_path, monkeypatch):
    files = {"shop/__init__.py": "", "shop/words.txt": "a", "main.py": "import shop\n"}
    monkeypatch.chdir(write_project(tmp_path, files))
    ask("apply_edit", edit=json.loads((STORED / "edit-2.json").read_text()), dry_run=False)
    assert read_project(tmp_path).keys() == {"store/__init__.py", "store/words.txt", "main.py"}
    journal = Path(os.environ["G6_HOME"], "edits.sqlite3")
    journal.unlink()
    with closing(sqlite3.connect(journal)) as database:
        database.executescript((STORED / "edits-2.sql").read_text().replace("/project", tmp_path.as_posix()))
    ask("undo_edit", dry_run=False)
    assert read_project(tmp_path) == files
