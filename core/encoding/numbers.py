"""How a column of numbers becomes inputs: the course's standardisation, or a robust scaling."""

import math
from dataclasses import dataclass

import numpy as np

from ..columns import Column
from ..dataset import Floats

MAX_DEVIATIONS = 1e6
"""Standardised values are clipped here, which no training row can reach."""
ROUNDING_NOISE = 4 * np.finfo(np.float64).eps
LARGEST = float(np.finfo(np.float64).max)
LINEAR_REACH = 4
FENCE = 10
"""A value this many interquartile ranges of the distinct values away is not of the bulk."""


@dataclass(frozen=True)
class Standardised:
    """One input, (x - mean) / deviation. Missing values and constant columns give 0."""

    mean: float
    deviation: float

    width = 1

    def __post_init__(self) -> None:
        _check(self.mean, self.deviation)

    @classmethod
    def fit(cls, column: Column) -> "Standardised":
        present = column.values[~column.missing]
        if not len(present):
            return cls(0.0, 0.0)
        scaled, exponent = _scaled(present)
        low, high = scaled.min(), scaled.max()
        mean = min(max(scaled.mean(), low), high)
        deviation = min(scaled.std(), (high - low) / 2) if high - low > ROUNDING_NOISE else 0.0
        return cls(math.ldexp(mean, exponent), math.ldexp(deviation, exponent))

    def write(self, column: Column, out: Floats) -> None:
        """Fill `out`, which is (rows, 1) and zero."""
        if self.deviation:
            out[:, 0] = _scores(column, self.mean, self.deviation, MAX_DEVIATIONS)


@dataclass(frozen=True)
class Robust:
    """z = (x - centre) / scale, linear up to ±4 and logarithmic beyond, so never flat.

    A missing value gives 0 and, if `flagged`, sets a second input. Two values give 0 and 1.
    """

    centre: float
    scale: float
    flagged: bool

    def __post_init__(self) -> None:
        _check(self.centre, self.scale)

    @classmethod
    def fit(cls, column: Column) -> "Robust":
        present = np.sort(column.values[~column.missing])
        flagged = 0 < len(present) < len(column.values)
        if not len(present):
            return cls(0.0, 0.0, flagged)
        scaled, exponent = _scaled(bulk(present))
        centre, scale = _centre_and_scale(scaled)
        scale = min(math.ldexp(scale / 2, exponent) * 2, LARGEST)
        return cls(math.ldexp(centre, exponent), scale, flagged)

    @property
    def width(self) -> int:
        return 1 + self.flagged

    def write(self, column: Column, out: Floats) -> None:
        """Fill `out`, which is (rows, width) and zero."""
        if self.scale:
            scores = _scores(column, self.centre, self.scale, LARGEST)
            far = np.flatnonzero(np.abs(scores) > LINEAR_REACH)
            tail = LINEAR_REACH + np.log1p(np.abs(scores[far]) - LINEAR_REACH)
            scores[far] = np.copysign(tail, scores[far])
            out[:, 0] = scores
        if self.flagged:
            out[:, 1] = column.missing


def bulk(ordered: Floats) -> Floats:
    """Sorted values, without any that lie far from the rest.

    Each distinct value counts once, so that a sentinel is found even where it fills most rows.
    """
    levels = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(levels) < 3:
        return ordered
    quarter = (len(levels) + 2) // 4
    low, high = levels[quarter], levels[-1 - quarter]
    with np.errstate(over="ignore"):
        reach = FENCE * max(high - low, np.diff(levels[quarter - 1 : quarter + 2]).min())
        return ordered[
            ordered.searchsorted(low - reach) : ordered.searchsorted(high + reach, "right")
        ]


def flattening_value(column: Column) -> float | None:
    """A value so far from all the others that standardising leaves little of their differences."""
    ordered = np.sort(column.values[~column.missing])
    if not len(ordered) or len(rest := bulk(ordered)) == len(ordered):
        return None
    scaled, exponent = _scaled(ordered)
    rest = np.ldexp(rest, -exponent)
    low, high = rest[0], rest[-1]
    gaps = np.maximum(low - scaled, scaled - high)
    # A long tail leads up to its far values, and a sentinel stands alone.
    alone = gaps[gaps > 0].min(initial=np.inf) > FENCE * (high - low)
    return float(ordered[gaps.argmax()]) if alone and scaled.std() > FENCE * rest.std() else None


def _centre_and_scale(ordered: Floats) -> tuple[float, float]:
    low, high, last = ordered[0], ordered[-1], len(ordered) - 1
    if high - low <= ROUNDING_NOISE:
        return low, 0.0
    if not ((low < ordered) & (ordered < high)).any():
        return low, high - low
    median = ordered[last // 2]
    # Where most rows share one value, the quartiles say little, and the other rows set the scale.
    distances = np.abs(ordered - median)
    distances = distances[distances > ROUNDING_NOISE / 2]
    typical = np.partition(distances, len(distances) // 2)[len(distances) // 2]
    return median, max(ordered[last - last // 4] - ordered[last // 4], typical)


def _scaled(values: Floats) -> tuple[Floats, int]:
    """Scaling by a power of two is exact, and keeps sums from overflowing or vanishing."""
    exponent = math.frexp(np.abs(values).max())[1]
    return np.ldexp(values, -exponent), exponent


def _scores(column: Column, centre: float, scale: float, most: float) -> Floats:
    with np.errstate(over="ignore"):
        # The difference of two halves cannot overflow.
        scores = (column.values / 2 - centre / 2) / scale * 2
    return np.where(np.isnan(scores), 0, scores.clip(-most, most))


def _check(centre: float, scale: float) -> None:
    if not (math.isfinite(centre) and 0 <= scale < math.inf):
        raise ValueError("a coding needs a finite centre and scale")
