"""The simpler classifiers that a network has to beat, from scikit-learn and untuned."""

import warnings

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from ...core.dataset import Dataset, Floats

TREES = 100
MAX_ITERATIONS = 1_000


def baseline_probabilities(
    train: Dataset, inputs: Floats, seed: int, cores: int
) -> dict[str, Floats]:
    """Each baseline's (rows, classes) for `inputs`, after training on `train`."""
    classifiers = {
        "majority class": DummyClassifier(),
        "logistic regression": LogisticRegression(max_iter=MAX_ITERATIONS),
        "random forest": RandomForestClassifier(TREES, random_state=seed, n_jobs=cores),
    }
    results: dict[str, Floats] = {}
    for name, classifier in classifiers.items():
        with warnings.catch_warnings(action="ignore"):  # They advise on settings that are ours.
            classifier.fit(train.inputs, train.labels)
        classifier.n_jobs = None  # Threads would add up the trees' votes in any order.
        results[name] = np.zeros((len(inputs), len(train.classes)))
        results[name][:, classifier.classes_] = classifier.predict_proba(inputs)
    return results
