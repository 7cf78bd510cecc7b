"""The one policy by which any report calls a model better or worse than another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from .estimates import ALPHA, Difference
from .means import compare_seeds


class Verdict(StrEnum):
    """The standing of the first of two models. In templates and JSON it is its string."""

    BETTER = "better"
    WORSE = "worse"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Finding:
    """A verdict and its evidence. `p` is corrected for the others that were judged with it."""

    verdict: Verdict
    difference: Difference
    p: float


def judge(differences: Sequence[Difference]) -> list[Finding]:
    """A verdict on each of the differences that a reader will see together.

    A gap counts if its p-value is below ALPHA after Holm's correction. So the chance that noise
    gives any verdict of the family is at most ALPHA.
    """
    adjusted = holm([one.p for one in differences])
    return [Finding(_verdict(one, p), one, p) for one, p in zip(differences, adjusted, strict=True)]


def _verdict(difference: Difference, p: float) -> Verdict:
    if p < ALPHA and difference.gain > 0:
        return Verdict.BETTER
    if p < ALPHA and difference.gain < 0:
        return Verdict.WORSE
    return Verdict.CANNOT_TELL


def holm(p_values: ArrayLike) -> list[float]:
    """Holm's adjusted p-values, in the order given, for a family of tests read together."""
    raw = np.nan_to_num(np.asarray(p_values, dtype=float), nan=1.0)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def over_seeds(by_seed: Sequence[Difference]) -> Difference:
    """The mean gap of one comparison that was repeated with several seeds on one test set.

    Its interval shows seed noise. Its p-value is the larger of two, so that the gap must survive
    both kinds of noise: the t-test's over seeds, and twice the median of the test set's p-values,
    which is a p-value however these depend on one another (Rueger, 1978).
    """
    gaps = np.array([one.value for one in by_seed])
    gap = compare_seeds(gaps, np.zeros_like(gaps))
    # A seed whose gap points the other way is no evidence for this one.
    p_values = [one.p if one.value * gap.value > 0 else 1.0 for one in by_seed]
    p = min(1.0, max(gap.p, 2 * float(np.median(p_values))))
    return replace(gap, p=p, higher_is_better=by_seed[0].higher_is_better)
