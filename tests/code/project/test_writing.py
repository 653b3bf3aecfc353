"""A project's edit is written, and undone, only while no code written since depends on it."""

import os
import tracemalloc
from pathlib import Path

import pytest

from support import renames
from support.projects import apply, ask, code_of, output_of, read_project, write_project

FILES = {"lib.py": "def total():\n    return 3\n", "main.py": "from lib import total\nprint(total())\n"}
RENAME = {"path": "lib.py", "old": "total", "new": "price"}
USES = [
    ("new.py", "from lib import NAME\n"),
    ("new.py", "import lib\nlib.NAME()\n"),
    ("new.py", "from lib import *\nNAME()\n"),
    ("new.py", "import lib\ngetattr(lib, 'NAME')\n"),
    ("new.py", "from lib import NAME\ndef broken(:\n"),
    ("README.md", ">>> from lib import NAME\n"),
    ("setup.cfg", "[options.entry_points]\nx = lib:NAME\n"),
]
NO_USES = [
    ("new.py", "import lib\n"),
    ("new.py", '"""The NAME."""\n# NAME\n'),
    ("new.py", "def NAME(x):\n    return x\ndef f(NAME):\n    return NAME\n"),
    ("README.md", "The NAME is 3.\n"),
]


def write(op, **args):
    return renames.ask(op, dry_run=False, **args)


@pytest.mark.parametrize(("path", "text"), USES + NO_USES)
def test_apply_notices_a_use_added_since_the_preview(tmp_path, path, text):
    preview = ask("rename_symbol", write_project(tmp_path, FILES), **RENAME)
    files = read_project(write_project(tmp_path, {path: text.replace("NAME", "total")}))
    reply = write("apply_edit", edit=preview)
    if (path, text) in USES:
        assert (code_of(reply), reply["changed"], read_project(tmp_path)) == (
            "G6_E_EDIT_STALE",
            [path],
            files,
        )
    else:
        assert code_of(reply) == "G6_E_EDIT_APPLIED"


@pytest.mark.parametrize(("path", "text"), USES + NO_USES)
def test_undo_notices_a_use_added_since_the_edit(tmp_path, path, text):
    apply(ask("rename_symbol", write_project(tmp_path, FILES), **RENAME))
    added = {path: text.replace("NAME", "price")}
    write_project(tmp_path, added)
    if (path, text) in USES:
        assert write("undo_edit")["changed"] == [path]
    write("undo_edit", force=(path, text) in USES)
    assert read_project(tmp_path) == FILES | added


def test_a_move_notices_a_new_importer(tmp_path):
    preview = ask("rename_module", write_project(tmp_path, FILES), path="lib.py", new="prices")
    write_project(tmp_path, {"new.py": "import lib\n"})
    assert write("apply_edit", edit=preview)["changed"] == ["new.py"]


@pytest.fixture
def package(tmp_path):
    write_project(tmp_path, {"shop/__init__.py": "", "shop/data/a.txt": "a", "main.py": "import shop\n"})
    (tmp_path / "shop/data/empty").mkdir(mode=0o700)
    return tmp_path


def paths_in(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*")}


def test_a_package_takes_its_data_along_unread(package):
    with (package / "shop/data/weights.bin").open("wb") as file:
        file.truncate(120_000_000)
    before, inode = paths_in(package), (package / "shop/data/weights.bin").stat().st_ino
    tracemalloc.start()
    try:
        apply(ask("rename_module", package, path="shop", new="store", limit=1))
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
    assert paths_in(package) == {path.replace("shop", "store") for path in before}
    assert (package / "store/data/weights.bin").stat().st_ino == inode
    assert (package / "store/data/empty").stat().st_mode & 0o777 == 0o700
    assert Path(os.environ["G6_HOME"], "edits.sqlite3").stat().st_size < 100_000
    write_project(package, {"store/data/log.db": "written since"})
    write("undo_edit")
    assert paths_in(package) == before | {"shop/data/log.db"}


@pytest.mark.parametrize("added", ["shop/extra.py", "store/notes.txt", "store/data/a.txt"])
def test_a_package_does_not_move_past_a_file_that_has_appeared(package, added):
    preview = ask("rename_module", package, path="shop", new="store")
    files = read_project(write_project(package, {added: "x = 1\n"}))
    assert added in write("apply_edit", edit=preview)["changed"]
    assert read_project(package) == files


@pytest.mark.parametrize("renames_made", range(3))
def test_a_package_whose_move_fails_stays_whole(package, monkeypatch, renames_made):
    preview = ask("rename_module", package, path="shop", new="store")
    before, outcomes = (paths_in(package), read_project(package)), iter(range(100))

    def failing_once(rename):
        def attempt(*args):
            if next(outcomes) == renames_made:
                raise OSError(28, "No space left on device")
            return rename(*args)

        return attempt

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, failing_once(getattr(os, name)))
    assert code_of(write("apply_edit", edit=preview)) == "G6_E_EDIT_NOT_WRITTEN"
    assert (paths_in(package), read_project(package)) == before


@pytest.mark.parametrize("folder", ["plain", os.fsdecode(b"caf\xe9")])
@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9.py"), "caf\\xe9.py"])
def test_a_name_that_is_not_utf_8_is_edited_like_any_other(tmp_path, folder, name):
    try:
        root = write_project(tmp_path / folder, FILES | {name: FILES["main.py"]})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    apply(ask("rename_symbol", root, **RENAME))
    assert (read_project(root)[name], output_of(root)) == ("from lib import price\nprint(price())\n", "3\n")
    write("undo_edit")
    apply(renames.rename(path=root / name, old="total", new="sum_up"))
    assert read_project(root)[name].endswith("print(sum_up())\n")
