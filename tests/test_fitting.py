"""The committee, its portfolio and its prediction intervals."""

from dataclasses import replace

import numpy as np
import pytest

from nnet.core.dataset import Dataset
from nnet.core.model import load_model
from nnet.core.splitting import make_folds
from nnet.core.table import Column, Table
from nnet.experiments.plan import Plan
from nnet.experiments.runner import Runner, Threads
from nnet.experiments.runs import perform
from nnet.experiments.study import mixing, portfolio
from nnet.experiments.study.fitting import fit_model, refit
from nnet.experiments.study.folds import HELD_OUT, Fold
from nnet.experiments.study.learning import learning_curves

QUICK, RUNNER = Plan(effort="quick"), Runner(cache=None)


def prices(rows, seed):
    """The noise grows with the price, and one column is idle."""
    random = np.random.default_rng(seed)
    size, idle = random.uniform(0, 2, (2, rows))
    price = 1e6 * np.exp(size) * (1 + 0.1 * random.normal(size=rows))
    return Table("prices", (Column("size", size), Column("idle", idle)), Column("price", price))


def folds_of(rows):
    return make_folds(np.zeros(rows, int), 5, 0)


@pytest.fixture(scope="module")
def fit():
    return fit_model(prices(1500, 0), folds_of(1500), QUICK, RUNNER)


def test_the_committee_nears_the_best_possible_error(fit):
    fresh = fit.encoder.encode(table := prices(4000, 1))
    outputs = fit.model.network.outputs(fresh.inputs)
    best = np.sqrt(np.mean((1e6 * np.exp(table.columns[0].values) - fresh.labels) ** 2))
    assert fit.model.network.task.error(outputs, fresh.labels) < 1.04 * best
    assert sum(one.share for one in fit.search.candidates) == pytest.approx(1)


def test_intervals_cover_nine_in_ten_and_widen_with_the_noise(fit):
    fresh = fit.encoder.encode(table := prices(4000, 1))
    low, high = fit.model.bounds(fresh.inputs, fit.model.network.outputs(fresh.inputs)).T
    covered, size = (low <= fresh.labels) & (fresh.labels <= high), table.columns[0].values
    for part in size < 0.5, size > 1.5:
        assert covered[part].mean() == pytest.approx(0.9, abs=0.05)
    assert (high - low)[size > 1.5].mean() > 3 * (high - low)[size < 0.5].mean()


def test_each_held_out_output_comes_from_the_networks_that_did_not_see_its_row(fit):
    inputs = fit.encoder.encode(prices(1500, 0)).inputs
    for number, held in enumerate(folds_of(1500)):
        parts = [
            one.share * one.repeats.runs[number].network.outputs(inputs[held])
            for one in fit.search.candidates
            if one.share
        ]
        np.testing.assert_allclose(fit.held_out[held], sum(parts), rtol=1e-9)


def test_a_saved_committee_answers_as_before(fit, tmp_path):
    fit.model.save(tmp_path / "model.npz")
    loaded, rows = load_model(tmp_path / "model.npz"), {"size": [0.2, 1.9], "idle": [1.0, 0.0]}
    assert np.array_equal(loaded.predict(rows), fit.model.predict(rows))
    assert np.array_equal(loaded.predict_interval(rows), fit.model.predict_interval(rows))
    assert loaded.predict(rows) == pytest.approx(1e6 * np.exp([0.2, 1.9]), rel=0.05)


def test_one_seed_gives_one_model_on_any_number_of_cores():
    models = [
        fit_model(prices(60, 0), folds_of(60), QUICK, Runner(Threads(count), None)).model
        for count in (1, 3)
    ]
    assert models[0].to_bytes() == models[1].to_bytes()


@pytest.mark.parametrize(
    "plan", [QUICK, Plan({"hidden": 8, "rate": 0.03, "weight_decay": 0, "epochs": 30})]
)
def test_refitting_learns_from_the_new_rows(plan):
    table = prices(400, 0)
    early = table.take(np.flatnonzero(table.columns[0].values < 0.5))
    fit, far = fit_model(early, folds_of(len(early)), plan, RUNNER), {"size": [1.9], "idle": [1.0]}
    again = refit(fit, table, folds_of(400), plan, RUNNER)
    assert again.predict(far) == pytest.approx(1e6 * np.exp(1.9), rel=0.1)
    assert fit.model.predict(far) < 0.8e6 * np.exp(1.9)


def test_the_learning_curve_tells_training_rows_from_held_out_ones():
    random = np.random.default_rng(0)
    columns = tuple(Column(f"x{place}", random.normal(size=100)) for place in range(40))
    noise = Table("noise", columns, Column("y", np.arange(100) % 2, ("a", "b")))
    plan = Plan({"hidden": 64, "rate": 0.03, "weight_decay": 0, "epochs": 30})
    fit = fit_model(noise, folds_of(100), plan, RUNNER)
    for curve in learning_curves(fit, noise, folds_of(100), RUNNER):
        assert np.mean(curve.train[-1]) < 0.05 < 0.3 < np.mean(curve.held_out[-1])
    assert curve.steps == [10, 20, 40, 80]


def test_mixing_finds_the_shares_that_cancel_the_errors():
    truth, miss = np.random.default_rng(0).normal(size=(2, 500, 1))
    data = Dataset(np.zeros((500, 1)), truth[:, 0], ())
    outputs = [truth + miss, truth + 5, truth - 3 * miss]
    assert mixing.mix(outputs, data).tolist() == [0.75, 0, 0.25]


def test_mixing_counts_rows_by_their_weights():
    data = Dataset(np.zeros((2, 1)), np.array([0, 1]), ("a", "b"), weights=np.array([1.0, 9.0]))
    always = [np.array([[1.0, 0], [1, 0]]), np.array([[0.0, 1], [0, 1]])]
    assert mixing.mix(always, data).tolist() == [0.1, 0.9]


def test_a_recipe_that_loses_its_first_fold_gets_no_more():
    x = np.random.default_rng(0).normal(size=(5000, 2)).astype(np.float32)
    data = Dataset(x, (x[:, 0] * x[:, 1] > 0).astype(int), ("a", "b"))
    able = replace(portfolio.BASE, hidden=(16,), activation="relu", rate=0.03, epochs=3)
    folds = [Fold.of(data, held) for held in folds_of(5000)]
    results = mixing.cross_validate([replace(able, hidden=()), able], folds, 1, RUNNER)
    assert [len(one.runs) for one in results] == [1, 5]


def test_a_member_ends_with_its_best_checkpoint():
    random = np.random.default_rng(0)
    data = Dataset(random.normal(size=(100, 30)), random.normal(size=100), ())
    recipe = replace(portfolio.BASE, hidden=(64,), activation="relu", rate=0.03, epochs=50)
    fold = Fold.of(data, np.arange(30))
    run = perform(fold.trial(recipe, is_member=True))
    kept = run.network.task.error(run.network.outputs(data.inputs[:30]), data.labels[:30])
    assert kept == run.error(HELD_OUT) == min(run.errors[HELD_OUT]) < run.errors[HELD_OUT][-1]


@pytest.mark.parametrize("effort", portfolio.EFFORTS.values())
def test_a_wide_table_stays_within_the_limits_of_work_and_weights(effort):
    inputs = np.random.default_rng(0).normal(size=(200, 16_000)).astype(np.float32)
    fold = Fold.of(Dataset(inputs, inputs[:, 0].astype(float), ()), np.arange(40))
    trials = [fold.trial(recipe) for recipe in portfolio.portfolio(fold, effort, 0)]
    assert sum(trial.architecture.weight_count for trial in trials) <= portfolio.MAX_WEIGHTS
    assert sum(trial.cost for trial in trials) <= 1.05 * effort.work * portfolio.USUAL_ROWS
    assert {trial.recipe.output for trial in trials} == {"auto"}  # The target has negative values.
