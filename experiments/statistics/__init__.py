"""Intervals and tests, which say how much of a result could be chance, and the verdict on it.

Intervals are at 95% and tests are two-sided. What the data cannot support is NaN for an estimate
or a limit, and 1 for a p-value. `groups` gives each row the number of its group: rows of one group
may depend on one another, and only groups are taken to be independent.
"""

from .estimates import ALPHA, Difference, Estimate, spread
from .means import compare_means, compare_parts, compare_seeds, mean, mean_loss
from .proportions import Disagreement, compare_errors, mcnemar, proportion, wilson
from .ranking import Roc, auc, compare_auc, compare_mean_auc, mean_auc, roc
from .regression import compare_rmse, mae, r2, rmse
from .verdicts import Finding, Verdict, holm, judge, over_seeds

__all__ = [
    "ALPHA",
    "Difference",
    "Disagreement",
    "Estimate",
    "Finding",
    "Roc",
    "Verdict",
    "auc",
    "compare_auc",
    "compare_errors",
    "compare_mean_auc",
    "compare_means",
    "compare_parts",
    "compare_rmse",
    "compare_seeds",
    "holm",
    "judge",
    "mae",
    "mcnemar",
    "mean",
    "mean_auc",
    "mean_loss",
    "over_seeds",
    "proportion",
    "r2",
    "rmse",
    "roc",
    "spread",
    "wilson",
]
