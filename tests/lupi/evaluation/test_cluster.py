"""Studies and the audit on a Dask cluster of this test's own, on loopback."""

import json
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from joblib import Parallel, delayed
from pandas.testing import assert_frame_equal

from lupi import read_result
from lupi.cli import main
from lupi.errors import LupiError
from lupi.evaluation import cluster as cluster_module
from lupi.evaluation.cluster import cluster

pytestmark = pytest.mark.slow

SMALL = ["seeds=2", "sizes=50,60,70,80", "epochs=100", "test_rows=50", "c_grid=1"]


def local(workers):
    return LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def run(folder, *more):
    return main(["run", "synthetic", "--out", str(folder), "--set", *SMALL, *more])


@pytest.fixture(scope="module")
def client():
    with local(2) as local_cluster, Client(local_cluster, set_as_default=False) as client:
        yield client


def test_a_cluster_gives_the_serial_rows_though_a_worker_is_killed(client, tmp_path):
    address, pids = client.scheduler.address, client.run(os.getpid)
    with ThreadPoolExecutor() as background:
        status = background.submit(run, tmp_path / "cluster", "--scheduler", address)
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not status.done()
            time.sleep(0.01)
        psutil.Process(pids[busy[0]]).kill()
        assert run(tmp_path / "serial") == status.result() == 0
    tables = (read_result("synthetic", tmp_path / name).table for name in ("cluster", "serial"))
    assert_frame_equal(*tables)


def test_the_audit_gives_the_serial_result(client, tmp_path, capsys):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("xzy"))
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    command = [
        "--target",
        "y",
        "--privileged",
        "z",
        "--methods",
        "distillation-xz",
        "--folds",
        "2",
        "--json",
    ]
    results = []
    for where in (["--jobs", "1"], ["--scheduler", client.scheduler.address]):
        before = len(client.get_task_stream())
        assert main(["audit", str(path), *command, *where]) == 0
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1]
    assert len(client.get_task_stream()) > before


def test_a_workers_error_reaches_the_user(client, tmp_path, capsys):
    assert run(tmp_path, "--scheduler", client.scheduler.address, "--device", "cuda:99") == 1
    assert "Device 'cuda:99' cannot be used" in capsys.readouterr().err


def test_a_lone_worker_does_the_work_and_a_deadly_task_ends_the_run():
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), local(1) as local_cluster:
        with cluster(local_cluster.scheduler_address):
            assert Parallel(1)([delayed(os.getpid)()]) != [os.getpid()]
        with (
            pytest.raises(LupiError, match="workers died"),
            cluster(local_cluster.scheduler_address),
        ):
            Parallel()([delayed(os._exit)(1)])


def test_a_scheduler_that_goes_away_ends_the_run(monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 5)

    def tasks(local_cluster):
        yield delayed(time.sleep)(1)
        local_cluster.close()

    lost = pytest.raises(LupiError, match="was lost")
    with local(1) as local_cluster, lost, cluster(local_cluster.scheduler_address):
        Parallel(batch_size=1)(tasks(local_cluster))


def test_a_cluster_that_cannot_work_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1)
    with local(0) as empty, socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        for address, message in [
            (empty.scheduler_address, "has no worker"),
            (f"127.0.0.1:{unanswering.getsockname()[1]}", "No Dask scheduler answers"),
            ("tcp://127.0.0.1:port", "No Dask scheduler answers"),
        ]:
            assert run(tmp_path, "--scheduler", address) == 1
            assert message in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run(tmp_path, "--scheduler", "anywhere") == 1
    assert "pip install distributed" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
