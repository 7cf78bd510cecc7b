"""An interrupt ends training at once, wherever it lands, and leaves no thread running."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from nnet.core import team
from nnet.core.dataset import Dataset
from nnet.core.recipe import Recipe
from nnet.core.training import Descent
from nnet.experiments.runner import Runner, Threads
from nnet.experiments.runs import Trial

DATA = Dataset(np.ones((2000, 500), np.float32), np.arange(2000) % 2, ("a", "b"))
RECIPE = Recipe(hidden=(1000, 1000), batch_size=16, rate=1e-6)
HOURS = 50_000
"""Epochs, which would take that long."""


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize(("threads", "call"), [(1, 1), (3, 1), (3, 2), (3, 3)])
@pytest.mark.parametrize("method", ["start", "join"])
def test_an_interrupt_among_the_threads_stops_the_kernels(monkeypatch, threads, call, method):
    calls = []

    class Interrupted(threading.Thread):
        pass

    def interrupted(thread, *arguments):
        getattr(threading.Thread, method)(thread, *arguments)
        calls.append(thread)
        if len(calls) == call:
            raise KeyboardInterrupt

    setattr(Interrupted, method, interrupted)
    monkeypatch.setattr(team, "Thread", Interrupted)
    descent = Descent(replace(RECIPE, shuffle="never"), DATA, np.arange(100), threads)
    with pytest.raises(KeyboardInterrupt):
        descent.advance(HOURS)


def test_leaving_a_sweep_stops_its_other_runs():
    short, long = replace(RECIPE, hidden=(), epochs=1), replace(RECIPE, epochs=HOURS)
    finished = Threads(2).perform([Trial(one, DATA, {}) for one in (long, short)], lambda _: None)
    assert next(finished)[0].recipe == short
    finished.close()


def test_a_recipe_that_cannot_be_built_fails_alone():
    recipes = Recipe(epochs=1, conv=(4,)), Recipe(epochs=1)
    unbuilt, built = Runner(cache=None).run([Trial(one, DATA, {}) for one in recipes])
    assert "not square" in unbuilt.failure
    assert built.failure is None
