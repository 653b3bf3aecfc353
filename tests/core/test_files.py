import os
import subprocess
import sys
from pathlib import Path

import pytest

from g6.core import Refusal
from g6.core.files import read_bytes, staged_directory, write_atomically


def test_an_atomic_write_keeps_the_mode_and_a_link(tmp_path):
    target, link = tmp_path / "script", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o750)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o750, True)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "file", "not bytes")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_staged_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyError), staged_directory(tmp_path / "out") as staging:
        (staging / "half").touch()
        raise KeyError
    assert not list(tmp_path.iterdir())
    with staged_directory(tmp_path / "out") as staging:
        (staging / "whole").touch()
    assert (tmp_path / "out/whole").exists()
    with pytest.raises(Refusal, match="already exists"), staged_directory(tmp_path / "out"):
        pass


def test_what_a_killed_process_staged_is_cleared_and_live_work_is_kept(tmp_path):
    killed = """
import os, pathlib, sys
from g6.core.files import staged_directory
with staged_directory(pathlib.Path(sys.argv[1])) as staging:
    (staging / "half").touch()
    os.kill(os.getpid(), 9)
"""
    (tmp_path / "other").mkdir()
    with staged_directory(tmp_path / "live") as live:
        (live / "whole").touch()
        for destination in ("dead", "other/dead"):
            subprocess.run([sys.executable, "-c", killed, tmp_path / destination])
    assert (tmp_path / "live/whole").exists()
    assert list(tmp_path.glob("other/.g6-*/half"))
    with staged_directory(tmp_path / "other/out"):
        pass
    assert [path.name for path in (tmp_path / "other").iterdir()] == ["out"]


def test_a_pipe_and_a_large_file_are_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "large").write_bytes(b"1234")
    with pytest.raises(Refusal, match="not a regular file"):
        read_bytes(tmp_path / "pipe")
    with pytest.raises(Refusal, match="limit of 3 bytes"):
        read_bytes(tmp_path / "large", limit=3)


def test_the_working_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with staged_directory(Path()) as staging:
        (staging / "whole").touch()
    assert list(Path().iterdir()) == [Path("whole")]
