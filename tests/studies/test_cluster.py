import os
import signal
import socket
import time

import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.learning.learner import warm_up
from k2ga_core.studies.cluster import connect
from tests.studies.tables import collider, noise, with_gaps

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=100,
    )


@pytest.fixture(scope="module")
def client():
    warm_up()
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def deliveries(dask_worker):
    return [name for name in dask_worker.plugins if name.startswith("k2ga")]


def test_a_cluster_gives_what_threads_give_even_when_a_worker_is_killed_midway(client):
    table, plan = collider(150), {"resamples": 280, "edge_penalty": 0, "ess": 10}
    pids, killed = list(client.run(os.getpid).values()), []

    def kill_one(so_far):
        if so_far.done >= 10 and not killed:
            killed.append(pids[0])
            os.kill(pids[0], signal.SIGKILL)

    with connect(client.scheduler.address) as executor:
        found = k2ga.bootstrap(table, executor=executor, on_progress=kill_one, **plan)
    assert len(pids) == 2 and killed and found.done == 280
    pd.testing.assert_frame_equal(found.edges, k2ga.bootstrap(table, **plan).edges)
    client.wait_for_workers(2, timeout=120)
    assert pids[0] not in client.run(os.getpid).values()


def test_tuning_and_checking_take_dasks_own_executor(client):
    table, executor = with_gaps(collider(150)), client.get_executor()
    there, here = (k2ga.tune(table, trials=6, folds=2, executor=each) for each in (executor, None))
    assert there.trials.equals(here.trials) and there.gain == here.gain
    there, here = (k2ga.cross_validate(table, 3, "c", each) for each in (executor, None))
    assert there.folds.equals(here.folds)


def test_the_table_is_delivered_once_and_a_stop_frees_the_workers(client):
    def sizes(dask_scheduler):
        return [
            len(distributed.protocol.pickle.dumps(t.run_spec))
            for t in dask_scheduler.tasks.values()
        ]

    seen = {}

    def look_then_stop(_):
        seen.update(held=client.run(deliveries), tasks=client.run_on_scheduler(sizes))
        return bool(seen["tasks"])

    endless = {"patience": None, "generations": 10_000_000}
    found = k2ga.bootstrap(noise(20_000, 2), 4, client.get_executor(), look_then_stop, **endless)
    assert (found.done, found.stop_reason) == (0, "stopped")
    assert [len(names) for names in seen["held"].values()] == [1, 1]
    assert max(seen["tasks"]) < 5_000
    assert not any(client.run(deliveries).values())
    free = [client.submit(abs, -1, workers=[each], pure=False) for each in seen["held"]]
    assert [future.result(timeout=60) for future in free] == [1, 1]


def test_an_unreachable_scheduler_gives_a_clear_message_within_ten_seconds():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address, start = f"tcp://127.0.0.1:{closed.getsockname()[1]}", time.monotonic()
        with (
            pytest.raises(k2ga.K2GAError, match=f'Could not reach .* "{address}"'),
            connect(address),
        ):
            pass
    assert time.monotonic() - start < 10


def test_a_scheduler_without_workers_says_how_to_start_one(monkeypatch):
    monkeypatch.setattr("k2ga_core.studies.cluster.WORKER_SECONDS", 0.2)
    with (
        local_cluster(0) as cluster,
        pytest.raises(k2ga.K2GAError, match="dask worker tcp://"),
        connect(cluster.scheduler_address),
    ):
        pass


def test_no_address_means_threads():
    with connect(" ") as executor:
        assert executor is None
