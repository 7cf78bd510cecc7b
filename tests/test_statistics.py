"""Each statistic against SciPy, scikit-learn or its definition written out the slow way."""

import json
import math

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.metrics import roc_auc_score, roc_curve

from nnet.core.metrics import commonest_mistake
from nnet.experiments import statistics
from nnet.experiments.statistics import Difference, Verdict


@pytest.fixture
def ranked():
    """Labels and two classifiers' scores, rounded so that many tie."""
    random = np.random.default_rng(0)
    positive = random.random(60) < 0.4
    first = positive + random.normal(size=60)
    return positive, first.round(1), (first + random.normal(size=60)).round(1)


def area(positive, scores):
    return np.mean(np.sign(scores[positive, None] - scores[~positive]) + 1) / 2


def limits(estimate):
    return estimate.value, estimate.low, estimate.high


def jackknife_error(statistic, positive):
    """The two-sample jackknife, which equals DeLong's standard error, and its freedom."""
    variances, freedoms = [], []
    for group in (positive, ~positive):
        left_out = [statistic(np.arange(len(positive)) != row) for row in np.flatnonzero(group)]
        variances.append((len(left_out) - 1) * np.var(left_out))
        freedoms.append(len(left_out) - 1)
    welch = sum(variances) ** 2 / sum(np.square(variances) / freedoms)
    return math.sqrt(sum(variances)), welch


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
    error, freedom = jackknife_error(lambda rows: area(positive[rows], scores[rows]), positive)
    estimate = statistics.auc(positive, scores)
    slope = 1 / (estimate.value * (1 - estimate.value))
    expected = stats.t.interval(0.95, freedom, special.logit(estimate.value), error * slope)
    assert (estimate.low, estimate.high) == pytest.approx(special.expit(expected))


def test_paired_auc_test_matches_the_jackknife(ranked):
    positive, first, second = ranked

    def gap(rows=slice(None)):
        return area(positive[rows], first[rows]) - area(positive[rows], second[rows])

    difference = statistics.compare_auc(positive, first, second)
    assert difference.value == pytest.approx(gap())
    error, freedom = jackknife_error(gap, positive)
    assert difference.p == pytest.approx(2 * stats.t.sf(abs(gap()) / error, freedom))
    assert limits(difference)[1:] == pytest.approx(stats.t.interval(0.95, freedom, gap(), error))
    assert difference.gain == difference.value > 0


def test_one_class_has_no_roc():
    assert statistics.roc([True, True], [0.1, 0.9]) is None
    assert math.isnan(statistics.auc([False, False], [0.1, 0.9]).value)


@pytest.mark.parametrize(
    ("positive", "right", "pairs"), [([0, 0, 0, 1, 1], 2, 2), ([0, 0, 1, 0, 0], 0.5, 1)]
)
def test_a_ranking_with_no_spread_is_worth_a_pair_for_each_rare_row(positive, right, pairs):
    assert statistics.auc(positive, range(5)) == statistics.wilson(right, pairs)


def test_a_perfect_ranking_beats_constant_scores_by_a_sign_test():
    labels = np.arange(30) // 8 == 0
    assert statistics.compare_auc(labels, labels, np.ones(30)).p == 2 / 2**8
    assert statistics.compare_mean_auc(labels, np.ones((30, 2)), np.eye(2)[1 * labels]).p == 2**-7


def test_mean_auc_matches_scikit_learn_and_is_the_auc_of_two_classes(ranked):
    random = np.random.default_rng(2)
    labels = random.integers(3, size=80)
    first, second = special.softmax(np.eye(3)[labels] + random.normal(size=(2, 80, 3)), axis=2)
    ours, theirs = (roc_auc_score(labels, one, multi_class="ovr") for one in (first, second))
    assert statistics.mean_auc(labels, first).value == pytest.approx(ours)
    assert statistics.compare_mean_auc(labels, first, second).value == pytest.approx(ours - theirs)
    positive, scores, _ = ranked
    both = statistics.mean_auc(positive, np.column_stack([-scores, scores]))
    assert limits(both) == pytest.approx(limits(statistics.auc(positive, scores)), abs=0.005)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_regression_scores_match_scikit_learn_at_any_magnitude(unit):
    actual, near, far = np.cumsum(np.random.default_rng(3).normal(size=(3, 200)), axis=0)
    for ours, theirs, scale in [
        (statistics.rmse, metrics.root_mean_squared_error, unit),
        (statistics.mae, metrics.mean_absolute_error, unit),
        (statistics.r2, metrics.r2_score, 1),
    ]:
        score = ours(actual * unit, near * unit)
        assert score.value / scale == pytest.approx(theirs(actual, near))
        assert score.low < score.value < score.high
    gap = statistics.compare_rmse(actual * unit, near * unit, far * unit)
    first, second = (metrics.root_mean_squared_error(actual, one) for one in (near, far))
    assert gap.value / unit == pytest.approx(first - second)
    assert gap.low < gap.value < gap.high
    assert statistics.judge([gap])[0].verdict == "better"


def test_the_mean_of_even_values_has_students_interval():
    values = np.linspace(-1, 3, 9)
    test = stats.ttest_1samp(values, 0)
    assert limits(statistics.mean(values)) == pytest.approx((1, *test.confidence_interval()))
    assert statistics.compare_means(values, 0 * values).p == pytest.approx(test.pvalue)


def test_copies_of_rows_add_no_evidence_when_they_are_grouped(ranked):
    positive, first, second = ranked
    for statistic, *columns in [
        (statistics.mean, first),
        (statistics.rmse, first, second),
        (statistics.r2, first, second),
        (statistics.auc, positive, first),
        (statistics.compare_auc, positive, first, second),
        (statistics.compare_rmse, positive, first, second),
        (statistics.compare_parts, first, positive),
    ]:
        for names in np.arange(60) * 2, np.arange(60) * -1000:
            copied = statistic(*(np.tile(one, 5) for one in columns), np.tile(names, 5))
            assert limits(copied) == pytest.approx(limits(statistic(*columns)))


def test_no_errors_in_a_few_groups_is_worth_a_row_each():
    groups = np.repeat(range(6), 20)
    assert limits(statistics.proportion(groups < 0, groups)) == pytest.approx(
        limits(statistics.wilson(0, 6))
    )
    assert statistics.proportion(groups < 0) == statistics.wilson(0, 120)


def test_four_groups_that_all_fall_one_way_prove_nothing():
    groups = np.repeat(range(4), 50)
    wrong = np.arange(200) % 3 == 0
    assert statistics.compare_errors(wrong, groups < 0).p < 1e-9
    assert statistics.compare_errors(wrong, groups < 0, groups).p == 2 / 2**4


@pytest.mark.parametrize(("rows", "groups"), [(0, None), (1, None), (5, [7] * 5)])
def test_one_group_or_none_gives_no_interval_and_no_verdict(rows, groups):
    values = np.arange(rows) + 1.0
    for score in statistics.rmse, statistics.mae, statistics.r2:
        assert math.isnan(score(values, -values, groups).low)
    assert statistics.compare_rmse(values, values, -values, groups).p == 1
    assert statistics.compare_errors(values > 0, values < 0, groups).p == 1
    assert statistics.compare_auc(values > 2, values, -values, groups).p == 1
    assert statistics.compare_parts(values, values > 2, groups).p == 1


def test_a_constant_target_has_no_r2():
    assert math.isnan(statistics.r2([0.1] * 7, range(7)).value)


def test_a_verdict_follows_the_gap_its_direction_and_holms_correction():
    family = [
        Difference(-1, p=0.001),
        Difference(1, p=0.002),
        Difference(1, p=0.003, higher_is_better=True),
        Difference(-1, p=0.004, higher_is_better=True),
        Difference(-1, p=0.03),
        Difference(math.nan, p=math.nan),
    ]
    findings = statistics.judge(family)
    verdicts = ["better", "worse", "better", "worse", "cannot tell", "cannot tell"]
    assert json.loads(json.dumps([one.verdict for one in findings])) == verdicts
    assert (findings[4].difference, findings[4].p) == (family[4], 0.06)
    assert statistics.judge(family[4:5])[0].verdict is Verdict.BETTER


@pytest.mark.parametrize(
    ("gaps", "p_values", "p"),
    [
        ([1, 1.01, 1.02], [0.01, 0.03, 0.5], 0.06),
        ([1, 1.01, 1.02], [0.6, 0.7, 0.8], 1),
        ([1, 2, 6], [0.001] * 3, stats.ttest_1samp([1, 2, 6], 0).pvalue),
    ],
)
def test_a_gap_over_seeds_must_survive_both_kinds_of_noise(gaps, p_values, p):
    by_seed = [Difference(gap, p=one) for gap, one in zip(gaps, p_values, strict=True)]
    together = statistics.over_seeds(by_seed)
    assert (together.value, together.p) == pytest.approx((np.mean(gaps), p))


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
