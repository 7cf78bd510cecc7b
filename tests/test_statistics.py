"""Each statistic against SciPy, scikit-learn or its definition written out the slow way."""

import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from nnet.core.metrics import commonest_mistake
from nnet.experiments import statistics


@pytest.fixture
def ranked():
    """Labels and two classifiers' scores, rounded so that many tie."""
    random = np.random.default_rng(0)
    positive = random.random(60) < 0.4
    first = positive + random.normal(size=60)
    return positive, first.round(1), (first + random.normal(size=60)).round(1)


def jackknife_error(statistic, positive):
    """The two-sample jackknife, which equals DeLong's standard error for an AUC."""
    variance = 0
    for group in (positive, ~positive):
        left_out = [statistic(np.arange(len(positive)) != row) for row in np.flatnonzero(group)]
        variance += (len(left_out) - 1) * np.var(left_out)
    return math.sqrt(variance)


@pytest.mark.parametrize(("count", "total"), [(0, 10), (10, 10), (1, 1), (21, 103), (194, 10_000)])
def test_wilson_matches_scipy(count, total):
    estimate = statistics.wilson(count, total)
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (count / total, *expected)
    )


@pytest.mark.parametrize(("first", "second"), [(0, 5), (3, 12), (7, 7), (400, 460)])
def test_mcnemar_is_a_binomial_test_of_the_disagreements(first, second):
    counts = [first, second, 20, 9]
    test = statistics.mcnemar(np.repeat([1, 0, 1, 0], counts), np.repeat([0, 1, 1, 0], counts))
    assert (test.only_first, test.only_second) == (first, second)
    assert test.p == pytest.approx(stats.binomtest(first, first + second).pvalue)


def test_classifiers_that_agree_cannot_be_told_apart(ranked):
    positive, scores, _ = ranked
    assert statistics.mcnemar(positive, positive).p == 1
    assert statistics.compare_auc(positive, scores, 2 * scores).p == 1


def test_roc_matches_scikit_learn_through_ties(ranked):
    positive, scores, _ = ranked
    curve = statistics.roc(positive, scores)
    ours = (curve.false_positive_rate, curve.true_positive_rate, curve.thresholds)
    np.testing.assert_allclose(ours, roc_curve(positive, scores, drop_intermediate=False))
    assert curve.auc.value == pytest.approx(roc_auc_score(positive, scores))


def test_auc_interval_matches_the_jackknife(ranked):
    positive, scores, _ = ranked
    error = jackknife_error(lambda rows: roc_auc_score(positive[rows], scores[rows]), positive)
    estimate = statistics.auc(positive, scores)
    expected = stats.norm.interval(0.95, estimate.value, error)
    assert (estimate.low, estimate.high) == pytest.approx(expected)


def test_paired_auc_test_matches_the_jackknife(ranked):
    positive, first, second = ranked

    def gap(rows=slice(None)):
        return roc_auc_score(positive[rows], first[rows]) - roc_auc_score(
            positive[rows], second[rows]
        )

    difference = statistics.compare_auc(positive, first, second)
    assert difference.value == pytest.approx(gap())
    assert difference.p == pytest.approx(
        2 * stats.norm.sf(abs(gap()) / jackknife_error(gap, positive))
    )


def test_one_class_has_no_roc():
    assert statistics.roc([True, True], [0.1, 0.9]) is None
    assert math.isnan(statistics.auc([False, False], [0.1, 0.9]).value)


@pytest.mark.parametrize("positive", [[0, 0, 1, 1], [0, 0, 1, 0]])
def test_perfect_ranking_or_a_single_positive_claims_no_interval(positive):
    assert math.isnan(statistics.auc(positive, [1, 2, 3, 4]).low)


def test_comparison_across_seeds_matches_scipy():
    first, second = np.random.default_rng(1).random((2, 7))
    difference, expected = statistics.compare_seeds(first, second), stats.ttest_rel(first, second)
    assert difference.p == pytest.approx(expected.pvalue)
    assert (difference.low, difference.high) == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize(
    ("first", "second", "p"),
    [([0.2], [0.1], 1), ([0.1, 0.2], [0.1, 0.2], 1), ([0.2, 0.3, 0.4], [0.1, 0.2, 0.3], 0.25)],
)
def test_few_or_equal_gaps_prove_little(first, second, p):
    assert statistics.compare_seeds(first, second).p == pytest.approx(p)


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1, 0.5])
def test_holm_rejects_what_the_step_down_procedure_rejects(alpha):
    raw = [0.04, 0.001, 0.03, 0.011, 0.7, 0.03]
    remaining = sorted(raw)
    while remaining and remaining[0] <= alpha / len(remaining):
        remaining.pop(0)
    assert [p > alpha for p in statistics.holm(raw)] == [p in remaining for p in raw]


def test_holm_stays_a_probability():
    assert statistics.holm([0.9, 0.8]) == [1, 1]
    assert statistics.holm([]) == []


def test_the_commonest_mistake_lies_off_the_diagonal():
    counts = np.array([[90, 1, 0], [2, 80, 3], [7, 0, 70]])
    assert commonest_mistake(counts, "abc") == (7, "c", "a")
