"""How good a model is, as plain text for page 1, so that a terminal can show it too.

Every conclusion arrives computed. These functions only choose words.
"""

from dataclasses import dataclass

from ...core.decision import EVEN
from ...core.errors import option
from ...experiments.study.assessment import Assessment
from ...experiments.study.calibration import Confidence
from ...experiments.study.classes import ClassResult
from ...experiments.study.residuals import ValueAssessment
from ...experiments.study.thresholds import Thresholds
from ..wording import (
    amount,
    counted,
    digits_apart,
    interval,
    number,
    percent,
    percent_interval,
    quoted,
    whole_percent,
)


@dataclass(frozen=True)
class Answer:
    """One sentence that can stand alone, and those that back it."""

    lead: str
    detail: str

    def __str__(self) -> str:
        return f"{self.lead} {self.detail}".strip()


def class_quality(
    test: Assessment, noun: str, target: str, thresholds: Thresholds | None, division: str
) -> Answer:
    error, positive = test.score.error, test.positive
    wrong = (
        f"wrong on {percent(error.value)} of the test {noun}s "
        f"({number(test.score.wrong)} of {number(test.rows)})"
    )
    expected = f"On {_cases(division, noun)}, expect an error of {percent_interval(error)}."
    if not (positive and positive.test_rows):
        return Answer(f"The network is {wrong}.", f"{expected} {_hardest(test, noun)}".strip())
    finding = _finding(positive, noun, target)
    backing = [_flagging(positive, test.rows, noun), _ranking(positive, noun)]
    backing += [_threshold(thresholds, noun)] if thresholds else []
    detail = " ".join(filter(None, backing))
    if not test.finding_first:
        return Answer(f"The network is {wrong}.", f"{expected} It {finding}. {detail}")
    recall = interval(positive.recall, 0, percent)
    overall = f"In all it is {wrong}."
    return Answer(
        f"The network {finding}.",
        f"On {_cases(division, noun)}, expect it to find {recall}. {detail} {overall}",
    )


def _cases(division: str, noun: str) -> str:
    """The new cases to which the figures apply, given how the test's were set apart."""
    return {"groups": "new groups", "time": f"later {noun}s"}.get(
        division, f"new {noun}s like these"
    )


def _finding(one: ClassResult, noun: str, target: str) -> str:
    which = f"where {quoted(target)} is" if target else "of class"
    missed = one.test_rows - one.found
    if one.found in (0, one.test_rows) and one.test_rows > 1:
        share = "all" if one.found else "none of the"
        return f"finds {share} {counted(one.test_rows, f'test {noun}')} {which} {quoted(one.name)}"
    return (
        f"finds {number(one.found)} of the {counted(one.test_rows, f'test {noun}')} {which} "
        f"{quoted(one.name)} ({whole_percent(one.recall.value)}) "
        f"and misses {number(missed)}"
    )


def _flagging(one: ClassResult, rows: int, noun: str) -> str:
    if not one.flagged:
        return f"It flags no {noun} at all."
    return (
        f"Of the {counted(one.flagged, noun)} that it flags, {whole_percent(one.precision.value)} "
        f"are right, against {whole_percent(one.test_rows / rows)} for a blind pick."
    )


def _ranking(one: ClassResult, noun: str) -> str:
    if not one.ranking:
        return ""
    area = one.ranking.auc.value
    return (
        f"Given one {noun} of that class and one outside it, it ranks them correctly "
        f"{whole_percent(area)} of the time (AUC {number(area, 3)})."
    )


def _threshold(thresholds: Thresholds, noun: str) -> str:
    chosen, balanced = thresholds.chosen, thresholds.balanced
    if not balanced or balanced.threshold == chosen.threshold:
        return "" if chosen.threshold == EVEN else f"The threshold is {chosen.threshold:g}."
    if not balanced.flagged:
        return ""
    return (
        f"With the balanced threshold of {balanced.threshold:g} in place of {chosen.threshold:g} "
        f"({option('metric', 'balanced')}), it finds {whole_percent(balanced.recall)} "
        f"by flagging {counted(balanced.flagged, noun)}, "
        f"of which {whole_percent(balanced.precision)} are right."
    )


def _hardest(test: Assessment, noun: str) -> str:
    one = test.hardest
    if one.found == one.test_rows:
        return ""
    return (
        f"It is weakest on class {quoted(one.name)}, where it finds {number(one.found)} of "
        f"{counted(one.test_rows, noun)} ({whole_percent(one.recall.value)})."
    )


def value_quality(test: ValueAssessment, target: str, unit: str, division: str) -> Answer:
    score = test.score

    def shown(value: float) -> str:
        return amount(value, unit=unit)

    lead = f"The network's prediction of {quoted(target)} is off by {shown(score.mae.value)}"
    cases, limits = _cases(division, "row"), f"{shown(score.mae.low)} to {shown(score.mae.high)}"
    detail = [
        f"The test is too small to say what to expect on {cases}."
        if test.vague
        else f"On {cases}, expect an average miss of {limits}."
    ]
    if (least := test.actual.min()) < (most := test.actual.max()):
        low, high = (amount(one, digits_apart(least, most), unit) for one in (least, most))
        detail += [
            f"Half of the {counted(test.rows, 'test row')} are within {shown(test.median_miss)}, "
            f"and the actual values run from {low} to {high}."
        ]
    rmse = f"RMSE, which weighs large misses more, is {shown(score.rmse.value)}"
    if score.r2.value > 0:
        explained = f"explains {whole_percent(score.r2.value)} of the variation"
        detail += [f"It {explained} (R² {number(score.r2.value, 3)}), and its {rmse}."]
    elif score.r2.value <= 0:
        detail += [f"It explains none of the variation, and its {rmse}."]
    if test.coverage:
        detail += [
            f"Each prediction comes with a {percent(test.coverage.promised, 0)} range, typically "
            f"{shown(test.coverage.width)} wide, which held the actual value in "
            f"{whole_percent(test.coverage.share.value)} of the test rows."
        ]
        if test.coverage.verdict is Confidence.OVER:
            detail += [f"That is too few, so treat the ranges as too narrow for {cases}."]
    return Answer(f"{lead} on average.", " ".join(detail))
