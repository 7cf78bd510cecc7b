"""hw3's conclusions and figures, from made-up runs whose right reading is known."""

import csv
import io

import numpy as np
import pytest

from nnet.data import FOLDER
from nnet.experiments.hw3.settings import Settings
from nnet.experiments.hw3.study import run_hw3
from nnet.experiments.runs import Run
from nnet.report.document import Options
from nnet.report.hw3 import build

SETTINGS = Settings(seeds=8, epochs=(1, 10, 100))
HEART_ROWS = 103


class Scripted:
    """`wrong(hidden, seed, rows)` says how many of the first test rows a run gets wrong.

    Training error falls from 30% to 10%. With hidden units, test error is 5% after 10 epochs.
    """

    def __init__(self, wrong):
        self.wrong = wrong

    def run(self, trials, label):
        return [self.perform(trial.recipe, trial.scored["test"].labels) for trial in trials]

    def perform(self, recipe, labels):
        wrong = np.arange(len(labels)) < self.wrong(recipe.hidden, recipe.seed, len(labels))
        outputs = 0.1 + 0.8 * (labels ^ wrong)
        errors = {
            "train": np.array([0.3, 0.2, 0.1]),
            "test": np.array([0.9, 0.05 if recipe.hidden else 0.8, wrong.mean()]),
        }
        scores = {"test": np.column_stack([1 - outputs, outputs])}
        return Run(recipe, 0, checkpoints=SETTINGS.epochs, errors=errors, scores=scores)


def verdicts(wrong):
    contrasts = run_hw3(FOLDER, SETTINGS, Scripted(wrong)).contrasts
    return [one.verdict for one in contrasts if one.measure == "error"], contrasts[0]


@pytest.fixture(scope="module")
def report():
    """Hidden units help on heart and harm on lymph."""

    def wrong(hidden, seed, rows):
        return 8 + seed % 2 if bool(hidden) == (rows == HEART_ROWS) else 30

    result = run_hw3(FOLDER, SETTINGS, Scripted(wrong))
    files = build(result, Options())
    return result, files, " ".join(files["hw3.tex"].decode().replace("~", " ").split())


def test_the_verdicts_point_the_right_way(report):
    result, _, text = report
    assert [one.verdict for one in result.contrasts] == ["better", "better", "worse", "worse"]
    assert [(one.better, one.worse) for one in result.contrasts] == [(8, 0)] * 2 + [(0, 8)] * 2
    heart, lymph = text.partition(r"\end{itemize}")[0].split("Lymph.")
    assert "$h = 20$ makes fewer errors" in heart and "ranks the cases better" in heart
    assert "$h = 20$ makes more errors" in lymph and "ranks the cases worse" in lymph
    assert "larger on average" in heart and "smaller on average" in lymph
    assert "29.1\\% with $h = 0$ and 8.3\\% with $h = 20$" in heart
    heart, lymph = text.partition(r"\section{Conclusions}")[2].split("{Lymph.}")
    assert "beats $h = 0$ on all 8" in heart and "network is better at classifying" in heart
    assert "loses to $h = 0$ on all 8" in lymph and "network is worse at ranking" in lymph


def test_overfitting_is_claimed_only_where_test_error_rises(report):
    result, _, text = report
    falling, rising = result.outcomes[0].curves
    assert (falling.rises, falling.overfits, falling.lowest) == (False, False, 2)
    assert (rising.rises, rising.overfits, rising.lowest) == (True, True, 1)
    assert rising.rise.value == pytest.approx(8.5 / HEART_ROWS - 0.05)
    assert "training error ends at 10.0\\%, while test error rises from a low of 5.0\\%" in text
    assert "For $h = 20$ the rise is more than seed noise" in text


def test_the_figures_and_tables_keep_training_and_test_apart(report):
    _, files, text = report
    rows = list(csv.reader(io.StringIO(files["figures/hw3/heart_error_h20.csv"].decode())))
    means = {(series, epochs): float(mean) for series, epochs, mean, _ in rows[1:]}
    assert (means["Training", "10"], means["Test", "10"]) == pytest.approx((0.2, 0.05))
    assert "20 & 10 & 20.0" in text


def test_the_headings_name_the_assignments_parts(report):
    assert "Learning curves (Part 2)" in report[2] and "ROC curves (Part 3)" in report[2]


def test_a_gap_that_only_the_uncorrected_median_supports_is_no_verdict():
    """Seven rows one way give p = 1 / 64. Doubled, and corrected for two or more, it fails."""
    found, first = verdicts(lambda hidden, seed, rows: 0 if hidden else 7 + (seed == 0))
    assert (first.significant, first.steady) == (8, True)
    assert first.p >= 4 / 64
    assert found == ["cannot tell"] * 2


def test_a_gap_that_changes_sign_with_the_seed_is_no_verdict():
    found, first = verdicts(lambda hidden, seed, rows: (0 if seed < 5 else 40) if hidden else 20)
    assert (first.significant, first.steady) == (8, False)
    assert found == ["cannot tell"] * 2
