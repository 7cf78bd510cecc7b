import pickle
from dataclasses import asdict

import numpy as np
import oracle
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

from nnet import NeuralNetClassifier, NeuralNetRegressor
from nnet.core.estimator import PARAMETERS
from nnet.core.recipe import SETTINGS, Recipe

BOTH = pytest.mark.parametrize("kind", [NeuralNetClassifier, NeuralNetRegressor])
INPUTS = np.random.default_rng(0).normal(size=(60, 3))
LABELS = (INPUTS[:, 0] > 0).astype(int)


@BOTH
def test_it_passes_the_checks_of_scikit_learn(kind):
    excused = {"check_sample_weight_equivalence_on_dense_data": "SGD follows the order of the rows"}
    results = check_estimator(kind(), expected_failed_checks=excused, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50
    others = {result["check_name"] for result in results if result["status"] != "passed"}
    assert others <= {*excused, "check_array_api_input"}  # That needs SCIPY_ARRAY_API to be set.


@BOTH
def test_every_setting_is_a_parameter_with_the_recipes_default(kind):
    parameters = kind().get_params()
    defaults = {name: parameters.pop(PARAMETERS[name]) for name in SETTINGS}
    assert defaults == asdict(Recipe(shuffle="epoch"))
    assert set(parameters) <= {"n_jobs", "class_weight"}


@BOTH
def test_a_whole_weight_counts_as_so_many_copies_in_a_full_batch(kind):
    counts = np.arange(60) % 3
    options = {"batch_size": 200, "epochs": 30, "learning_rate": 0.5}
    labels, inputs = np.arange(60) % 2, INPUTS
    weighted = kind(**options).fit(inputs, labels, sample_weight=1000 * counts)
    repeated = kind(**options).fit(inputs.repeat(counts, axis=0), labels.repeat(counts))
    assert weighted.network_.outputs(inputs) == pytest.approx(repeated.network_.outputs(inputs))


def test_class_weights_multiply_the_rows_weights():
    labels = np.array(["rare", "common"])[np.minimum(np.arange(60) % 10, 1)]

    def share(class_weight, sample_weight=None):
        estimator = NeuralNetClassifier((), batch_size=60, epochs=400, class_weight=class_weight)
        return estimator.fit(0 * INPUTS, labels, sample_weight).predict_proba(INPUTS[:1] * 0)[0, 1]

    heavy = np.where(labels == "rare", 3, 1)
    shares = share(None), share("balanced"), share({"rare": 3}, heavy), share("balanced", heavy)
    assert shares == pytest.approx((0.1, 0.5, 0.5, 0.5), abs=0.02)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_regressor_learns_a_target_of_any_magnitude(unit):
    target = unit * (100 + INPUTS[:, 0] - 2 * INPUTS[:, 1])
    assert NeuralNetRegressor().fit(INPUTS[:40], target[:40]).score(INPUTS[40:], target[40:]) > 0.95


@BOTH
def test_a_failed_fit_leaves_the_estimator_as_it_was(kind):
    estimator, bad = kind(epochs=2), np.full((60, 5), np.nan)
    with pytest.raises(ValueError, match="NaN"):
        estimator.fit(bad, LABELS + 5)
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)
    before = estimator.fit(INPUTS, LABELS).predict(INPUTS)
    with pytest.raises(ValueError, match="NaN"):
        estimator.fit(bad, LABELS + 5)
    assert np.array_equal(estimator.predict(INPUTS), before)


@pytest.mark.parametrize(("flag", "word"), [(True, "epoch"), (False, "never")])
def test_shuffle_may_be_true_or_false(flag, word):
    first, second = (NeuralNetClassifier(epochs=3, shuffle=one) for one in (flag, word))
    assert first.fit(INPUTS, LABELS).loss_curve_ == second.fit(INPUTS, LABELS).loss_curve_


def test_n_jobs_counts_as_in_joblib_and_changes_no_result():
    fits = [NeuralNetClassifier(epochs=2, n_jobs=n).fit(INPUTS, LABELS) for n in (None, 3, -2)]
    logs = [one.predict_log_proba(INPUTS) for one in fits]
    assert np.array_equal(logs, [np.log(fits[0].predict_proba(INPUTS))] * 3)
    with pytest.raises(ValueError, match="n_jobs"):
        NeuralNetClassifier(n_jobs=0).fit(INPUTS, LABELS)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_it_trains_on_the_inputs_as_given_in_their_own_type(dtype):
    inputs = np.random.default_rng(0).normal(3, 2, (60, 5)).astype(dtype)
    labels = np.arange(60) % 3
    recipe = Recipe(hidden=(7,), epochs=4, batch_size=8, init="small", momentum=0.5, seed=3)
    estimator = NeuralNetClassifier.of(recipe).fit(inputs, np.array(["a", "b", "c"])[labels])
    weights, losses = oracle.train_dense(recipe, inputs.astype(float), labels, 3)
    probabilities = estimator.predict_proba(inputs)
    assert probabilities.dtype == dtype
    assert probabilities == pytest.approx(oracle.probabilities(recipe, weights, inputs), abs=1e-5)
    assert estimator.loss_curve_ == pytest.approx(np.divide(losses, 60), rel=1e-5)


def test_it_works_in_a_pipeline_and_a_grid_search_and_pickles():
    inputs, labels = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), NeuralNetClassifier(epochs=20))
    grid = {"neuralnetclassifier__learning_rate": [1e-7, 0.1]}
    search = GridSearchCV(pipeline, grid).fit(inputs, labels)
    assert list(search.best_params_.values()) == [0.1]
    assert search.best_score_ > 0.95
    copy = pickle.loads(pickle.dumps(search))
    assert np.array_equal(copy.predict_proba(inputs), search.predict_proba(inputs))


def test_a_convolutional_net_learns_digits():
    inputs, labels = load_digits(return_X_y=True)
    estimator = NeuralNetClassifier(
        (32,), conv_channels=(8,), kernel_size=3, activation="relu", batch_size=16, epochs=20
    )
    estimator.fit(inputs[::2] / 16, labels[::2])
    assert estimator.score(inputs[1::2] / 16, labels[1::2]) > 0.93


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("features", [3, 41])
@pytest.mark.parametrize("holdout", [0, 0.5])
def test_one_bad_value_anywhere_is_refused(bad, features, holdout):
    clean, labels = np.ones((4, features)), [0, 1, 0, 1]
    fitted = NeuralNetClassifier(epochs=1, holdout=holdout).fit(clean, labels)
    for place in np.ndindex(clean.shape):
        inputs = clean.copy()
        inputs[place] = bad
        with pytest.raises(ValueError, match="NaN, infinity"):
            NeuralNetClassifier(epochs=1, holdout=holdout).fit(inputs, labels)
        with pytest.raises(ValueError, match="NaN, infinity"):
            fitted.predict(inputs)


@pytest.mark.parametrize("names", [[0, 1], [False, True], [0, 2], [-1, 1], [1, 2], ["no", "yes"]])
def test_the_spelling_of_the_classes_changes_nothing(names):
    inputs, labels = INPUTS, LABELS
    numbered = NeuralNetClassifier(epochs=20, holdout=0.2).fit(inputs, labels)
    named = NeuralNetClassifier(epochs=20, holdout=0.2).fit(inputs, np.array(names)[labels])
    assert named.classes_.tolist() == names
    assert named.predict(inputs).tolist() == [names[label] for label in numbered.predict(inputs)]
    assert np.array_equal(named.predict_proba(inputs), numbered.predict_proba(inputs))
