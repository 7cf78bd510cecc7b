"""Sweeps: the cache, local threads and a real Dask cluster."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from conftest import HEART, assert_refused, contents
from test_training import random_data

from nnet.core.recipe import Recipe
from nnet.experiments import cache
from nnet.experiments.cache import RunCache
from nnet.experiments.cluster import connect
from nnet.experiments.runner import Runner, Threads
from nnet.experiments.runs import Trial

DATA = random_data(200, 10, 3)
TRIAL = Trial(Recipe(epochs=5), DATA, {"test": DATA.take(slice(50))}, (2,), keep_network=True)


class Counting:
    """Local threads that count the trials given to them."""

    count = 0

    def perform(self, trials, advance):
        self.count += len(trials)
        return Threads(2).perform(trials, advance)


@pytest.fixture
def runner(tmp_path):
    return Runner(Counting(), RunCache(tmp_path / "runs"))


def essence(run):
    arrays = run.losses, run.errors["test"], run.scores["test"], run.network.parameters
    return run.recipe, run.checkpoints, [array.tobytes() for array in arrays]


def test_a_trial_is_trained_once_and_comes_back_the_same(runner):
    first, repeated = runner.run([TRIAL, replace(TRIAL)])
    (cached,) = runner.run([TRIAL])
    assert runner.workers.count == 1
    assert essence(first) == essence(repeated) == essence(cached)


@pytest.mark.parametrize(
    "change",
    [
        {"recipe": replace(TRIAL.recipe, rate=np.nextafter(0.1, 1))},
        {"train": replace(DATA, inputs=np.nextafter(DATA.inputs, 9))},
        {"train": replace(DATA, labels=DATA.labels[::-1])},
        {"scored": {"test": DATA.take(slice(51))}},
        {"checkpoints": (3,)},
        {"keep_network": False},
    ],
)
def test_any_change_to_a_trial_trains_it_again(runner, change):
    runner.run([TRIAL])
    runner.run([replace(TRIAL, **change)])
    assert runner.workers.count == 2


def test_a_change_to_the_code_trains_it_again(runner, monkeypatch):
    runner.run([TRIAL])
    monkeypatch.setattr(cache, "code_digest", lambda: "edited")
    runner.run([TRIAL])
    assert runner.workers.count == 2


@pytest.mark.parametrize("damage", ["emptied", "cut", "altered", "swapped"])
def test_a_damaged_entry_is_trained_again(runner, damage):
    other = replace(TRIAL, recipe=replace(TRIAL.recipe, seed=1))
    intact, _ = runner.run([TRIAL, other])
    entry, neighbour = (runner.cache.folder / cache.trial_key(one) for one in (TRIAL, other))
    stored = entry.read_bytes()
    damaged = {"emptied": b"", "cut": stored[:-9], "altered": stored[:-9] + b"\1" * 9}
    entry.write_bytes(damaged.get(damage, neighbour.read_bytes()))
    assert essence(runner.run([TRIAL])[0]) == essence(intact)
    assert runner.workers.count == 3


def test_a_diverging_run_is_reported_and_the_others_finish(runner):
    wild = replace(TRIAL, recipe=Recipe((9, 9), rate=1e200, activation="relu"))
    for _ in "trained", "cached":
        failed, finished = runner.run([wild, TRIAL])
        assert "diverged" in failed.failure
        assert finished.error("test") < 0.3


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on this machine, and its two worker processes."""
    contact = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(part, *flags):
            command = [sys.executable, "-m", "dask", part, *common, *flags]
            command += ["--scheduler-file", contact]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"], workers


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(cluster, runner):
    address, workers = cluster
    trials = [replace(TRIAL, recipe=Recipe(epochs=1000, seed=seed)) for seed in range(16)]
    finished = {}
    with connect(address) as remote:
        remote.client.wait_for_workers(2, timeout=60)
        for trial, run in remote.perform(trials, lambda cost: None):
            finished[trial] = run
            if len(finished) == 4:
                held = {key for key in remote.client.who_has() if key.startswith("data-")}
                workers[0].kill()
    assert len(held) == 2
    assert [essence(finished[one]) for one in trials] == list(map(essence, runner.run(trials)))


def test_a_study_on_a_cluster_writes_the_same_files(cluster, nnet, empty_cache, tmp_path):
    study = ["study", HEART[0], "--hidden", 0, 8, "--epochs", 5, "--out"]
    assert nnet(*study, tmp_path / "remote", "--scheduler", cluster[0]).returncode == 0
    for entry in (empty_cache / "runs").iterdir():
        entry.unlink()
    nnet(*study, tmp_path / "local")
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_an_unreachable_scheduler_gets_one_line(nnet, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert_refused(nnet("hw3", "--out", tmp_path, "--scheduler", address), address)
