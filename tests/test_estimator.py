import pickle
from dataclasses import replace

import numpy as np
import oracle
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from nnet.core.estimator import NeuralNetClassifier
from nnet.core.recipe import Recipe


def test_it_passes_every_check_of_scikit_learn():
    results = check_estimator(NeuralNetClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50
    skipped = {result["check_name"] for result in results if result["status"] != "passed"}
    assert skipped <= {"check_array_api_input"}  # It runs only where SCIPY_ARRAY_API is set.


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


def test_its_defaults_are_the_recipes():
    expected = NeuralNetClassifier.of(replace(Recipe(), shuffle="epoch"))
    assert NeuralNetClassifier().get_params() == expected.get_params()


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
    inputs = np.random.default_rng(0).normal(size=(60, 3))
    labels = (inputs[:, 0] > 0).astype(int)
    numbered = NeuralNetClassifier(epochs=20).fit(inputs, labels)
    named = NeuralNetClassifier(epochs=20).fit(inputs, np.array(names)[labels])
    assert named.classes_.tolist() == names
    assert named.predict(inputs).tolist() == [names[label] for label in numbered.predict(inputs)]
    assert np.array_equal(named.predict_proba(inputs), numbered.predict_proba(inputs))
