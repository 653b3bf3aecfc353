import pytest

from support.environments import PYTEST, install, make_venv


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """An environment without pytest, where tests run on unittest."""
    folder = tmp_path_factory.mktemp("bare")
    make_venv(folder)
    return str(folder)


@pytest.fixture(scope="session")
def with_pytest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytest")
    install(make_venv(folder), *PYTEST)
    return str(folder)
