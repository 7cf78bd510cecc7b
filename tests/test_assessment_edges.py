"""Where the assessment's figures become rough, and where a lead in AUC becomes small."""

import numpy as np
import pytest

from nnet.experiments.study.assessment import assess


@pytest.mark.parametrize(
    ("counts", "scarce"),
    [
        ((100, 20), True),
        ((100, 29), True),
        ((100, 30), False),
        ((9, 9, 9), True),
        ((11,) * 3, False),
    ],
)
def test_few_rows_in_all_or_of_the_class_that_matters_are_scarce(counts, scarce):
    labels = np.repeat(range(len(counts)), counts)
    assert (
        assess(np.eye(len(counts))[labels], labels, "abc"[: len(counts)], labels).scarce is scarce
    )


def test_a_lead_in_auc_is_weighed_against_what_is_left_to_gain():
    """0.99 against 0.98 halves the shortfall, though one row cannot prove it."""
    labels = np.repeat([0, 1], [60, 50])
    ours, theirs = (np.where(np.arange(110) < 109, 0.2 + 0.6 * labels, last) for last in (0.2, 0.1))
    ours, theirs = (np.column_stack([1 - one, one]) for one in (ours, theirs))
    found = assess(ours, labels, "ab", labels, {"random forest": theirs})
    assert (found.score.auc.value, found.advice.standing) == (pytest.approx(0.99), "ahead")
