"""What earlier versions wrote still opens."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from synth import generate_tasks
from synth.changes import Changes
from synth.services.filesystem.running import in_subprocess

SHARD = Path(__file__).with_name("stored") / "shard-format-1.tar.gz"


def test_a_stored_task_is_solved_by_its_stored_solution(tmp_path):
    with tarfile.open(SHARD) as archive:
        archive.extractall(tmp_path, filter="data")
    task = tmp_path / "tasks/filesystem/standard/synth_music_report_01/music_report"
    environment = tmp_path / "test_environments/synth_music_report_01"
    Changes.from_json((task / "solution.json").read_bytes()).perform(environment)
    assert in_subprocess(task / "verify.py")(environment).passed

    stored = json.loads((task / "meta.json").read_bytes())
    fresh = tmp_path / generate_tasks(tmp_path, n=1).tasks[0]
    written = json.loads((fresh / "meta.json").read_bytes())
    assert stored["synth"]["format"] == written["synth"]["format"] == 1
    assert stored["synth"].keys() <= written["synth"].keys()


def test_numbering_continues_after_a_stored_shard(tmp_path):
    (tmp_path / "shards").mkdir()
    shutil.copy(SHARD, tmp_path / "shards/shard-000001.tar.gz")
    assert "synth_music_report_02" in generate_tasks(tmp_path, n=1, types=["music_report"]).tasks[0]


@pytest.mark.parametrize(
    "stored",
    [
        [],
        {"format": 2},
        {"format": 1, "moves": ["a"]},
        {"format": 1, "writes": {"../a": ""}},
        {"format": 1, "moves": {"a": "/b"}},
        {"format": 1, "folders": ["C:\\a"]},
    ],
)
def test_a_damaged_solution_is_refused(stored):
    with pytest.raises(ValueError, match=r"format|validation error|not inside"):
        Changes.from_json(json.dumps(stored))
