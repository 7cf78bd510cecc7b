"""Means, and other ratios of two sums, of values that may be skewed and may come in groups."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .estimates import (
    NEGLIGIBLE,
    Difference,
    Estimate,
    effective_count,
    sign_test,
    spread,
    t_limit,
    t_test,
    totals,
)

MOST_LOG_REACH = 100


@dataclass(frozen=True)
class Ratio:
    """A ratio of sums, with its jackknife standard error and the skewness of its estimate.

    Student's interval misses on the side of a long tail, where a sample that lacks the rare large
    values has both a low mean and a low spread. So that side follows Hall's cubic transformation
    (1992), and a few values that dominate the spread cost degrees of freedom.
    """

    value: float
    error: float = math.nan
    freedom: float = math.nan
    skew: float = 0.0

    def interval(self) -> Estimate:
        plain = t_limit(self.freedom)
        below, above = max(plain, self._bent(plain)), max(plain, -self._bent(-plain))
        return Estimate(
            self.value, self.value - below * self.error, self.value + above * self.error
        )

    def positive_interval(self) -> Estimate:
        """For a ratio that cannot be negative. It spans Student's interval for the logarithm."""
        if math.isnan(self.error):
            return Estimate(self.value)
        factor = math.exp(min(t_limit(self.freedom) * self.error / self.value, MOST_LOG_REACH))
        high = max(self.value * factor, self.interval().high)
        return Estimate(self.value, self.value / factor, high)

    def p(self) -> float:
        """Below ALPHA just when the interval leaves out zero."""
        if math.isnan(self.error):
            return 1.0
        t, skew = self.value / self.error, self.skew
        straightened = t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
        return t_test(min(abs(t), max(0.0, straightened * math.copysign(1, t))), self.freedom)

    def _bent(self, limit: float) -> float:
        """The t statistic that Hall's transformation takes to `limit`."""
        if abs(self.skew) < 1e-6:
            return limit
        return 3 / self.skew * (math.cbrt(1 + self.skew * (limit - self.skew / 6)) - 1)


def ratio(above: ArrayLike, below: ArrayLike, groups: ArrayLike | None) -> Ratio:
    """sum(above) / sum(below), where `below` is not negative."""
    tops, bottoms = totals(above, groups), totals(below, groups)
    count, whole = len(tops), float(bottoms.sum())
    if not whole > 0:
        return Ratio(math.nan)
    value = float(tops.sum()) / whole
    if bottoms.max() >= whole * (1 - NEGLIGIBLE):
        return Ratio(value)
    shifts = (tops - value * bottoms) / (whole - bottoms)  # What leaving out each group takes off.
    size = float(np.abs(shifts).max())
    if not size > NEGLIGIBLE * abs(value):
        return Ratio(value)
    shifts = shifts / size
    second, third, fourth = (float(np.sum(shifts**power)) for power in (2, 3, 4))
    # Satterthwaite's: twice the square of the variance, over the variance of its estimate.
    freedom = min(count - 1, 2 / max(fourth / second**2 - 1 / count, 1 / count))
    return Ratio(value, size * math.sqrt(second * (1 - 1 / count)), freedom, third / second**1.5)


def mean(values: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    return ratio(values, np.ones(np.shape(values)), groups).interval()


def mean_loss(losses: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The mean of values that cannot be negative, and so neither can its limits."""
    return ratio(losses, np.ones(np.shape(losses)), groups).positive_interval()


def compare_means(
    first: ArrayLike, second: ArrayLike, groups: ArrayLike | None = None
) -> Difference:
    """The paired test of two models' losses on the same rows."""
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    found = ratio(gaps, np.ones_like(gaps), groups)
    # However alike their gaps, a few groups can all fall one way by chance.
    least = sign_test(int(np.count_nonzero(totals(gaps, groups))), 0)
    limits = found.interval()
    constant = math.isnan(found.error) and not math.isnan(found.value)
    return Difference(
        found.value, limits.low, limits.high, least if constant else max(least, found.p())
    )


def compare_parts(
    losses: ArrayLike, inside: ArrayLike, groups: ArrayLike | None = None
) -> Difference:
    """The mean loss of the rows `inside` less that of the other rows.

    The standard error supposes no difference, and is never below that of a random choice of rows.
    So a small part with no errors, or with nothing but errors, proves little.
    """
    values, chosen = np.asarray(losses, dtype=float), np.asarray(inside, dtype=bool)
    if chosen.all() or not chosen.any():
        return Difference(math.nan)
    gap = float(values[chosen].mean() - values[~chosen].mean())
    weights = np.where(chosen, 1 / chosen.sum(), -1 / (~chosen).sum())
    residuals = values - values.mean()
    shares, sizes = totals(weights * residuals, groups), totals(np.ones_like(values), groups)
    scatter = np.square(totals(residuals, groups)).sum() / np.square(sizes).sum()
    by_chance = max(
        np.square(weights).sum() * residuals.var(),
        np.square(totals(weights, groups)).sum() * scatter,
    )
    error = math.sqrt(max(np.square(shares).sum(), by_chance))
    freedom = min(effective_count(totals(part, groups)) for part in (chosen, ~chosen)) - 1
    if not (error > NEGLIGIBLE * np.abs(values).max() and freedom > 0):
        return Difference(gap)
    return _student(gap, error, freedom)


def compare_seeds(first: ArrayLike, second: ArrayLike) -> Difference:
    """The paired t-test on one measurement per seed. It sees seed noise, not test-set noise."""
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    if len(gaps) < 2:
        return Difference(float(gaps[0]) if len(gaps) else math.nan)
    gap = float(gaps.mean())
    if np.allclose(gaps, gap, rtol=0, atol=NEGLIGIBLE):
        # Error rates are discrete, so a few equal gaps are no proof that the gap never varies.
        return Difference(gap, p=sign_test(int(np.sum(np.abs(gaps) > NEGLIGIBLE)), 0))
    return _student(gap, spread(gaps) / math.sqrt(len(gaps)), len(gaps) - 1)


def _student(gap: float, error: float, freedom: float) -> Difference:
    reach = t_limit(freedom) * error
    return Difference(gap, gap - reach, gap + reach, t_test(gap / error, freedom))
