import pytest
from g6_synth_postgres.generators import GENERATORS
from g6_synth_postgres.server import scratch_database

from support.programs import need_postgres

from .trial import blueprint_of, fault_left_by_solver


@pytest.fixture(scope="module")
def database():
    need_postgres()
    with scratch_database() as url:
        yield url


@pytest.mark.parametrize("difficulty", ["easy", "standard", "hard"])
@pytest.mark.parametrize("key", [generator.key for generator in GENERATORS])
def test_the_description_is_enough_to_pass(key, difficulty, database):
    assert fault_left_by_solver(key, blueprint_of(key, difficulty, seed=1), database) is None
