"""Each 95% interval holds the true value about that often, in seeded draws from known laws."""

import math

import numpy as np
import pytest
from scipy.special import ndtri

from nnet.experiments import statistics

DRAWS = 400
SHAPES = [(40, 1), (12, 10), (5, 20)]
"""Groups, and rows in each."""


@pytest.fixture
def random():
    return np.random.default_rng(0)


def coverage(draw, truth):
    """Also checks that a p-value for a true gap of zero is seldom small."""
    estimates = [draw() for _ in range(DRAWS)]
    if truth == 0:
        assert np.mean([getattr(one, "p", 1) < statistics.ALPHA for one in estimates]) < 0.085
    return np.mean([one.low <= truth <= one.high for one in estimates])


def noise(random, groups):
    """Standard normal, with half of its variance shared within each group."""
    shared = random.normal(size=groups.max() + 1)[groups]
    return (shared + random.normal(size=len(groups))) / math.sqrt(2)


@pytest.mark.parametrize(("count", "size"), SHAPES)
@pytest.mark.parametrize("share", [0.02, 0.3])
def test_a_proportion(random, count, size, share):
    groups = np.repeat(range(count), size)

    def draw():
        return statistics.proportion(noise(random, groups) < ndtri(share), groups)

    assert coverage(draw, share) > 0.93


def test_a_proportion_of_many_groups_is_no_wider_than_it_must_be(random):
    groups = np.repeat(range(100), 5)

    def draw():
        return statistics.proportion(noise(random, groups) < 0, groups)

    assert 0.93 < coverage(draw, 0.5) < 0.98


@pytest.mark.parametrize(("count", "size"), SHAPES)
@pytest.mark.parametrize(
    ("score", "truth"),
    [
        (lambda actual, predicted, groups: statistics.mean(actual + 1, groups), 1),
        (statistics.rmse, 1),
        (statistics.mae, math.sqrt(2 / math.pi)),
        (statistics.r2, 0.8),
    ],
)
def test_regression_scores(random, count, size, score, truth):
    groups = np.repeat(range(count), size)

    def draw():
        predicted = 2 * noise(random, groups)
        return score(predicted + noise(random, groups), predicted, groups)

    assert 0.9 < coverage(draw, truth) < 0.99


@pytest.mark.parametrize(
    ("score", "truth"), [(statistics.rmse, math.e), (statistics.mae, math.sqrt(math.e))]
)
def test_scores_of_lognormal_residuals(random, score, truth):
    """Student's interval covers this RMSE less than three times in four."""
    assert coverage(lambda: score(np.zeros(100), random.lognormal(size=100)), truth) > 0.89


@pytest.mark.parametrize(("positives", "negatives"), [(20, 22), (5, 40)])
@pytest.mark.parametrize("area", [0.7, 0.95])
def test_an_auc(random, positives, negatives, area):
    positive = np.arange(positives + negatives) < positives
    shift = positive * math.sqrt(2) * ndtri(area)

    def draw():
        return statistics.auc(positive, shift + random.normal(size=len(shift)))

    assert coverage(draw, area) > 0.93


@pytest.mark.parametrize(("count", "size"), SHAPES[:2])
def test_a_mean_auc_of_groups(random, count, size):
    groups = np.repeat(range(count), size)
    shift = np.eye(3)[groups % 3] * math.sqrt(2) * ndtri(0.8)

    def draw():
        scores = shift + np.column_stack([noise(random, groups) for _ in range(3)])
        return statistics.mean_auc(groups % 3, scores, groups)

    assert coverage(draw, 0.8) > 0.92


@pytest.mark.parametrize(("count", "size"), SHAPES)
@pytest.mark.parametrize(
    "compare",
    [
        statistics.compare_rmse,
        lambda y, first, second, groups: statistics.compare_auc(y > 0, first, second, groups),
        lambda y, first, second, groups: statistics.compare_errors(first > y, second > y, groups),
        lambda y, first, _, groups: statistics.compare_parts(first > y, groups % 5 < 3, groups),
    ],
)
def test_the_gap_between_two_equally_good_models(random, count, size, compare):
    groups = np.repeat(range(count), size)

    def draw():
        actual = random.normal(size=len(groups))
        first, second = (actual + noise(random, groups) for _ in range(2))
        return compare(actual, first, second, groups)

    assert coverage(draw, 0) > 0.91
