"""Composed tasks on a real PostgreSQL server."""

from contextlib import closing
from random import Random

import pytest
from g6_synth_postgres import mcp_server
from g6_synth_postgres import server as servers
from g6_synth_postgres.composed.generator import PgComposed
from g6_synth_postgres.selfcheck import examine

from g6.core import Call, Refusal
from support.programs import unavailable
from synth import generate_tasks
from synth.composing.catalogue import installed
from synth.content import Content
from synth.evaluation.solve import solve_tasks
from synth.rl import find_tasks

WITHOUT_SQL = {"cooling_off", "pair_off", "fill_budget", "from_origin", "back_to_records"}


@pytest.fixture(scope="module")
def server():
    try:
        servers.find_programs()
    except Refusal as refusal:
        unavailable(refusal.message)
    with servers.throwaway_server() as url:
        yield url


@pytest.mark.slow
def test_every_step_that_has_sql_agrees_with_its_verifier_piece(server):
    untried = {step.key for step in installed().steps} - WITHOUT_SQL
    for seed in range(2000):
        blueprint = PgComposed.at(["easy", "standard"][seed % 2]).blueprint(
            Content(Random(seed)), Random(seed)
        )
        chain = blueprint.meta["structure"]["chain"]
        assert WITHOUT_SQL.isdisjoint(chain)
        if untried.intersection(chain):
            with closing(examine(blueprint, server)) as findings:
                oracle = next(findings)
            assert oracle.judgement.passed, (chain, oracle.judgement.output)
        if not (untried := untried.difference(chain)):
            return
    pytest.fail(f"never drawn: {untried}")


@pytest.mark.slow
def test_composed_tasks_pass_their_self_check_and_gold_solves_them(server, tmp_path, monkeypatch):
    monkeypatch.setenv("G6_POSTGRES_URL", server)
    assert generate_tasks(tmp_path, n=3, types=["pg_composed"], difficulty="easy").discards == {}
    monkeypatch.delenv("G6_POSTGRES_URL")
    try:
        monkeypatch.setenv(mcp_server.SETTING, mcp_server.server_program())
    except Refusal as refusal:
        unavailable(refusal.message)
    tasks = find_tasks(tmp_path)
    assert all(task.structure for task in tasks)
    assert solve_tasks(tasks, tmp_path / "results", jobs=1, server=None, call=Call()).solved == 3
