"""The exact limits of the less common intervals, each worked out another way."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

from nnet.experiments import statistics
from nnet.experiments.statistics import Difference


def limits(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize(("losses", "wins", "rows"), [(9, 2, 40), (1, 12, 30), (0, 0, 10)])
def test_a_gap_in_errors_has_walds_interval_after_adding_a_row_each_way(losses, wins, rows):
    gaps = np.repeat([1, -1, 0], [losses, wins, rows - losses - wins])
    padded = np.append(gaps, [1, -1])
    expected = stats.norm.interval(0.95, padded.mean(), stats.sem(padded, ddof=0))
    found = statistics.compare_errors(gaps > 0, gaps < 0)
    assert limits(found) == pytest.approx((gaps.mean(), *expected))


def test_a_gap_in_errors_stays_within_one():
    everything = np.ones(5, bool)
    assert statistics.compare_errors(everything, ~everything).high == 1
    assert statistics.compare_errors(~everything, everything).low == -1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_long_tail_gets_halls_limit_and_the_other_side_students(sign):
    values = stats.expon.ppf((np.arange(30) + 0.5) / 30) ** 1.5
    error, skew = stats.sem(values), stats.skew(values) / math.sqrt(30)
    reach = stats.t.ppf(0.975, 2 * 30 / (stats.kurtosis(values, fisher=False) - 1))
    bent = optimize.brentq(
        lambda t: t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6 + reach, -99, 0
    )
    expected = values.mean() - error * np.array([reach, bent])
    found = statistics.mean(sign * values)
    assert (found.low, found.high) == pytest.approx(sorted(sign * expected))
    for limit in found.low, found.high:
        assert statistics.compare_means(sign * values, limit).p == pytest.approx(0.05)
    assert statistics.compare_means(sign * values, sign * values.mean()).p > 0.95


def test_the_limits_of_r2_are_those_of_the_unexplained_share():
    actual = np.tile([1.0, -1.0], 20)
    misses = np.random.default_rng(0).normal(0, 0.4, 40)
    share = statistics.mean_loss(misses**2)
    expected = 1 - share.value, 1 - share.high, 1 - share.low
    assert limits(statistics.r2(actual, actual + misses)) == pytest.approx(expected)


def test_groups_are_worth_the_rows_that_their_scatter_shows():
    counts = np.array([0, 1, 1, 2, 2, 3, 4, 7])
    hits = (np.arange(10) < counts[:, None]).ravel()
    inflation = (8 * counts.var(ddof=1) + 0.1 * 10**2) / (80 * 0.25 * 0.75 + 0.1 * 10)
    worth = 80 / inflation * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 7)) ** 2
    found = statistics.proportion(hits, np.arange(80) // 10)
    assert limits(found) == pytest.approx(limits(statistics.wilson(worth / 4, worth)))


def test_a_part_is_judged_by_the_larger_of_its_own_spread_and_that_of_all_rows():
    inside = np.arange(100) < 10
    for wrong_inside, variance in (0, 0.2 * 0.8 * (1 / 10 + 1 / 90)), (8, None):
        wrong = np.where(inside, np.arange(100) < wrong_inside, np.arange(100) >= 80)
        own = sum(
            np.mean((wrong[part] - wrong.mean()) ** 2) / part.sum() for part in (inside, ~inside)
        )
        gap, error = wrong_inside / 10 - 20 / 90, math.sqrt(variance or own)
        found = statistics.compare_parts(wrong, inside)
        assert limits(found) == pytest.approx((gap, *stats.t.interval(0.95, 9, gap, error)))
        assert found.p == pytest.approx(2 * stats.t.sf(abs(gap) / error, 9))


def test_what_a_group_shares_cancels_between_parts_that_both_hold_it():
    groups, inside = np.arange(400) // 10, np.arange(400) % 2 == 0
    losses = groups % 2 + 0.5 * inside
    assert statistics.compare_parts(losses, inside, groups).p < 1e-6


def test_a_class_of_one_row_widens_the_mean_auc_and_one_of_none_is_passed_over():
    labels = np.append(np.arange(400) % 2 * 2, 3)
    scores = np.eye(4)[labels] + np.random.default_rng(0).normal(size=(401, 4))
    found = statistics.mean_auc(labels, scores)
    each = [statistics.auc(labels == one, scores[:, one]).value for one in (0, 2, 3)]
    assert found.value == pytest.approx(np.mean(each))
    error = (special.logit(found.high) - special.logit(found.value)) / 1.97
    assert error * found.value * (1 - found.value) == pytest.approx(math.sqrt(1 / 12) / 3, rel=0.03)


def test_a_perfect_ranking_is_the_better_one():
    labels = np.arange(12) < 6
    assert (
        statistics.judge([statistics.compare_auc(labels, labels, 0 * labels)])[0].verdict
        == "better"
    )


@pytest.mark.parametrize("gap", [Difference(1, p=0.05), Difference(-1, p=0.05), Difference(0, p=0)])
def test_no_verdict_comes_without_both_a_gap_and_a_small_p(gap):
    assert statistics.judge([gap])[0].verdict == "cannot tell"


def test_seeds_that_point_the_other_way_lend_no_p_value():
    by_seed = [Difference(-1.0, p=0.001)] * 20 + [Difference(-1.0, p=0.4)] * 15
    together = statistics.over_seeds(by_seed + [Difference(0.1, p=0.001)] * 10)
    assert together.p == 0.8
