"""Sweeps on a real Dask cluster of this machine's, and what happens when parts of it die."""

import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from conftest import assert_refused, contents
from test_runner import DATA, TRIAL, essence

from nnet.core.errors import NnetError
from nnet.core.recipe import Recipe
from nnet.experiments import cluster as cluster_module
from nnet.experiments.cache import RunCache
from nnet.experiments.cluster import connect
from nnet.experiments.runner import Runner

TRIALS = [replace(TRIAL, recipe=Recipe(epochs=500, seed=seed)) for seed in range(16)]
ENDLESS = replace(TRIAL, recipe=Recipe(hidden=(200,), epochs=10**6))


@contextmanager
def dask_cluster(folder, workers):
    """The scheduler's address, then its process and those of the workers."""
    contact = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(part, *flags):
            command = [sys.executable, "-m", "dask", part, *common, *flags]
            command += ["--scheduler-file", contact]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=folder)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"], *processes


@pytest.fixture(autouse=True)
def slow_starts(monkeypatch):
    monkeypatch.setattr(cluster_module, "WORKER_WAIT_SECONDS", 60)


def test_runs_survive_one_workers_death_and_are_kept_after_the_last(tmp_path, monkeypatch):
    with dask_cluster(tmp_path, 2) as (address, _, first, last), connect(address) as remote:
        remote.client.wait_for_workers(2, timeout=60)
        finished = {}
        for trial, run in remote.perform(TRIALS, lambda cost: None):
            finished[trial] = run
            if len(finished) == 4:
                held = {key for key in remote.client.who_has() if key.startswith("data-")}
                first.kill()
        assert len(held) == 2
        local = Runner(cache=RunCache(tmp_path / "local")).run(TRIALS)
        assert [essence(finished[one]) for one in TRIALS] == list(map(essence, local))

        runner = Runner(remote, RunCache(tmp_path / "remote"))
        runner.run([TRIAL])
        monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1.5)
        last.kill()
        with pytest.raises(NnetError, match=r"no worker for 1\.5 s.*kept"):
            runner.run([TRIAL, ENDLESS])
        assert runner.cache.get(TRIAL)


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_large_data_and_a_lost_scheduler_give_one_error(
    tmp_path, monkeypatch, capfd, recwarn, fate
):
    wide = replace(DATA, inputs=np.random.default_rng(0).random((len(DATA), 8000)))
    large = replace(TRIAL, recipe=Recipe(epochs=1), train=wide, scored={})
    with dask_cluster(tmp_path, 1) as (address, scheduler, _), connect(address) as remote:
        finished = remote.perform([large, ENDLESS], lambda cost: None)
        assert next(finished)[0] is large
        monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1.5)
        monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
        scheduler.send_signal(fate)
        with pytest.raises(NnetError, match="scheduler has stopped answering"):
            next(finished)
    assert not [one for one in recwarn if issubclass(one.category, UserWarning)]
    assert capfd.readouterr().err == ""


def test_a_report_from_a_cluster_has_the_same_files(nnet, empty_cache, tmp_path):
    command = ["hw3", "--seeds", 2, "--epochs", "1,2", "--hidden", 3, "--out"]
    with dask_cluster(tmp_path, 1) as (address, *_):
        assert nnet(*command, tmp_path / "remote", "--scheduler", address).returncode == 0
    for entry in (empty_cache / "runs").iterdir():
        entry.unlink()
    nnet(*command, tmp_path / "local")
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_an_unreachable_scheduler_gets_one_line(nnet, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert_refused(nnet("hw3", "--out", tmp_path, "--scheduler", address), address)
