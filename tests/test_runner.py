"""Sweeps: the cache and local threads."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT
from test_training import random_data

from nnet.core.errors import NnetError
from nnet.core.recipe import Recipe
from nnet.experiments import cache
from nnet.experiments.cache import RunCache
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


@pytest.mark.parametrize(
    "edited", ["core/training.py", "core/kernels/toolchain/compiler.py", "experiments/runs.py"]
)
def test_a_change_to_the_code_trains_it_again(runner, monkeypatch, tmp_path, edited):
    for part in "core", "experiments":
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(cache, "SOURCE", tmp_path)
    monkeypatch.setattr(cache, "code_digest", cache.code_digest.__wrapped__)
    runner.run([TRIAL])
    runner.run([TRIAL])
    assert runner.workers.count == 1
    with (tmp_path / edited).open("a") as source:
        source.write("# Edited\n")
    runner.run([TRIAL])
    assert runner.workers.count == 2


def test_a_full_cache_drops_what_was_used_longest_ago(runner):
    trials = [replace(TRIAL, recipe=replace(TRIAL.recipe, seed=seed)) for seed in range(5)]
    folder, (run, *_) = runner.cache.folder, runner.run(trials[:4])
    entries = [folder / cache.trial_key(trial) for trial in trials]
    for age, entry in enumerate(entries[:4]):
        os.utime(entry, (age, age))
    (folder / "notes.txt").write_text("mine")
    os.utime(folder / "notes.txt", (0, 0))
    blocks = -(-entries[0].stat().st_size // 4096)
    small = RunCache(folder, limit=4 * blocks * 4096)
    assert small.get(trials[0])
    small.put(trials[4], run)
    assert [entry.exists() for entry in entries] == [True, False, False, True, True]
    assert (folder / "notes.txt").exists()


def test_the_environment_sets_the_limit(monkeypatch, tmp_path):
    monkeypatch.setenv("NNET_CACHE_MB", "0")
    Runner(cache=RunCache(tmp_path)).run([TRIAL])
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("NNET_CACHE_MB", "lots")
    with pytest.raises(NnetError, match="NNET_CACHE_MB"):
        RunCache(tmp_path)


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
