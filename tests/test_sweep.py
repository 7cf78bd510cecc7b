"""The sweep driver, with workers that only count."""

import numpy as np
import pytest

from nnet.core.dataset import Dataset
from nnet.core.recipe import Recipe
from nnet.experiments.runs import Run, Trial
from nnet.experiments.sweep import Sweep, seeded

DATA = Dataset(np.zeros((4, 3)), np.array([0, 1, 0, 1]), ("a", "b"))


class Counting:
    """Its errors are the seed at epoch 1 and ten more at epoch 5. A rate of 9 fails seed 1."""

    def __init__(self):
        self.trials = []

    def run(self, trials, label):
        self.trials += trials
        return [
            Run(recipe, 0, failure="diverged")
            if (recipe.rate, recipe.seed) == (9, 1)
            else Run(recipe, 0, checkpoints=(1, 5), errors={"x": recipe.seed + np.array([0, 10])})
            for recipe in (trial.recipe for trial in trials)
        ]


@pytest.fixture
def sweep():
    return Sweep(lambda key: seeded(Trial(Recipe(**dict([key])), DATA, {}), range(3)), Counting())


def test_each_run_is_made_once_however_it_is_asked_for(sweep):
    one, other = ("rate", 1), ("rate", 2)
    whole = sweep.cost([one, other, one])
    assert [len(found.runs) for found in sweep.run([one, other, one], first=1)] == [1, 1, 1]
    assert sweep.cost([one, other]) == pytest.approx(whole * 2 / 3)
    found = sweep.run([other, one])
    assert [run.recipe for run in found[0].runs] == [Recipe(rate=2, seed=n) for n in range(3)]
    assert len(sweep.run([one], first=2)[0].runs) == 2
    assert len(sweep.runner.trials) == 6
    assert (sweep.spent, sweep.cost([one, other])) == (pytest.approx(whole), 0)


def test_a_candidate_that_cannot_be_built_or_diverges_fails_alone(sweep):
    invalid, unbuilt, diverged, sound = sweep.run(
        [("rate", -1), ("conv", 4), ("rate", 9), ("rate", 1)]
    )
    assert "rate must be" in invalid.failure and unbuilt.failure
    assert invalid.runs == unbuilt.runs == ()
    assert (diverged.failure, list(diverged.finished)) == ("diverged", [0, 2])
    np.testing.assert_array_equal(diverged.errors("x"), [10, np.nan, 12])
    assert sound.failure is None
    assert [sound.errors("x", epoch)[2] for epoch in (1, 5, 8)] == [2, 12, 12]
