"""Generating on a real local Dask cluster."""

import socket

import pytest
from distributed import Client, LocalCluster
from psutil import Process

from g6.core import Call, Refusal
from synth import generate_tasks
from synth.production import workers
from synth.tree import read_tree


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_a_cluster_writes_the_same_folders_as_a_local_run(cluster, tmp_path):
    for name, scheduler in [("local", None), ("cluster", cluster.scheduler_address)]:
        generate_tasks(tmp_path / name, n=20, scheduler=scheduler, solutions=tmp_path / name / "solved")
    assert read_tree(tmp_path / "cluster").same_content(read_tree(tmp_path / "local"))


@pytest.mark.slow
def test_a_cluster_composes_the_same_tasks_as_a_local_run(cluster, tmp_path):
    for name, scheduler in [("local", None), ("cluster", cluster.scheduler_address)]:
        generate_tasks(tmp_path / name, n=2, types=["composed"], difficulty="expert", scheduler=scheduler)
    assert read_tree(tmp_path / "cluster").same_content(read_tree(tmp_path / "local"))


def test_no_task_is_lost_or_doubled_when_a_worker_is_killed_halfway(cluster, tmp_path):
    victim = Process(next(iter(cluster.workers.values())).pid)

    def kill_halfway(done, total, message):
        if done == 60:
            victim.kill()

    order = {"n": 120, "shard_size": 6, "difficulty": "easy"}
    call = Call(on_progress=kill_halfway)
    summary = generate_tasks(tmp_path / "cluster", scheduler=cluster.scheduler_address, call=call, **order)
    generate_tasks(tmp_path / "local", **order)

    with Client(cluster) as client:
        events = [event["action"] for _, event in client.get_events("all")]
    assert "remove-worker" in events
    assert summary.written == 120
    assert read_tree(tmp_path / "cluster").same_content(read_tree(tmp_path / "local"))


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(Refusal, match=f"No Dask scheduler answers at {address}"):
            generate_tasks(tmp_path, scheduler=address)
    assert not any(tmp_path.iterdir())
