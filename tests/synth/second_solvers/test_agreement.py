import pytest

from . import SOLVERS
from .trial import DIFFICULTIES, generated, verdict
from .wording import UnknownWording


def test_every_built_in_filesystem_generator_has_a_second_solver(g6):
    rows = [line.split() for line in g6("synth", "generate", "--list").stdout.splitlines()]
    assert set(SOLVERS) == {row[0] for row in rows if row[1:2] == ["filesystem"]} - {"composed"}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize("key", SOLVERS)
def test_the_description_is_enough_to_pass(tmp_path, key, difficulty, seed):
    run = verdict(tmp_path, generated(tmp_path, key, difficulty, seed))
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_description_that_disagrees_with_its_verifier_fails(tmp_path):
    task = generated(tmp_path, "music_report")
    description = task / "description.md"
    description.write_bytes(description.read_bytes().replace(b"rating * ", b"rating * 1"))
    run = verdict(tmp_path, task)
    assert run.returncode == 1
    assert "FAIL" in run.stdout


@pytest.mark.parametrize("key", SOLVERS)
def test_a_solver_objects_to_a_rule_that_it_does_not_know(tmp_path, key):
    task = generated(tmp_path, key)
    description = task / "description.md"
    description.write_bytes(description.read_bytes() + b"\n- Skip the oldest file.\n")
    with pytest.raises(UnknownWording, match="Skip the oldest file"):
        verdict(tmp_path, task)
