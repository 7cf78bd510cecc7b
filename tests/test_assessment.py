"""Known answers for all that a study measures on its test rows, from hand-made outputs."""

import math

import numpy as np
import pytest
from sklearn import metrics

from nnet.core.decision import Decision
from nnet.core.errors import NnetError
from nnet.experiments.plan import Plan
from nnet.experiments.statistics import Difference, Estimate, wilson
from nnet.experiments.study.advice import Contest
from nnet.experiments.study.assessment import assess
from nnet.experiments.study.calibration import judge_confidence
from nnet.experiments.study.growth import judge_growth
from nnet.experiments.study.residuals import assess_values
from nnet.experiments.study.thresholds import (
    best_threshold,
    decide,
    positive_class,
    rarer_class,
    try_thresholds,
)

NO_YES = ("no", "yes")


def two(chances):
    return np.column_stack([1 - np.array(chances), chances])


def sure(answers, classes=2, confidence=0.9):
    rest = (1 - confidence) / (classes - 1)
    return np.where(np.arange(classes) == np.array(answers)[:, None], confidence, rest)


def wrong_on(labels, rows, classes=2):
    answers = labels.copy()
    answers[rows] = (answers[rows] + 1) % classes
    return sure(answers, classes)


def differ(first, second):
    """Of two losses, where a gap of more than 5 is beyond chance."""
    return Difference(first - second, p=0.0 if abs(first - second) > 5 else 1.0)


# Ten rows: of three "yes" it finds two, and it raises two false alarms.
LABELS = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
CHANCES = two([0.9, 0.7, 0.25, 0.8, 0.6, 0.4, 0.2, 0.1, 0.1, 0.05])


def test_every_score_of_ten_rows_worked_by_hand():
    test = assess(CHANCES, LABELS, NO_YES, np.repeat([0, 1], [30, 10]))
    assert (test.rows, test.score.wrong, test.score.error) == (10, 3, wilson(3, 10))
    assert test.score.balanced_error == pytest.approx((1 / 3 + 2 / 7) / 2)
    assert test.score.auc.value == pytest.approx((7 + 6 + 4) / 21)
    assert test.score.brier == pytest.approx(2 * metrics.brier_score_loss(LABELS, CHANCES[:, 1]))
    assert test.confusion.tolist() == [[5, 2], [1, 2]]
    no, yes = test.classes
    assert test.positive is yes
    assert (yes.name, yes.train_rows, yes.test_rows, yes.found, yes.flagged) == ("yes", 10, 3, 2, 4)
    assert (yes.recall, yes.precision) == (wilson(2, 3), wilson(2, 4))
    assert (no.recall, no.precision) == (wilson(5, 7), wilson(5, 6))
    assert yes.ranking.average_precision == pytest.approx((1 + 2 / 3 + 3 / 6) / 3)
    [curves] = test.curves
    assert curves.name == "yes"
    assert (1 / 3, 1) in zip(curves.recall, curves.precision, strict=True)
    assert curves.roc.auc == yes.ranking.auc == test.score.auc
    assert (test.comparisons, test.advice) == ([], None)


def test_many_classes_agree_with_scikit_learn_and_only_the_hardest_are_drawn():
    random, labels = np.random.default_rng(0), np.arange(400) % 8
    scores = np.exp(random.normal(size=(400, 8)) + np.eye(8)[labels] * [4, 0, 2, 1, 1, 5, 1, 2])
    outputs = scores / scores.sum(axis=1, keepdims=True)
    test, answers = assess(outputs, labels, "abcdefgh", labels), outputs.argmax(axis=1)
    precision, recall, *_ = metrics.precision_recall_fscore_support(labels, answers, average=None)
    assert [one.recall.value for one in test.classes] == pytest.approx(recall)
    assert [one.precision.value for one in test.classes] == pytest.approx(precision)
    area = metrics.roc_auc_score(labels, outputs, multi_class="ovr")
    assert test.score.auc.value == pytest.approx(area)
    assert [one.name for one in test.curves] == list("bcdegh")
    assert (test.positive, test.finding_first, test.hardest.name) == (None, False, "b")


def test_classes_without_training_or_test_rows_have_no_ranking():
    test = assess(sure([0, 0, 1], 4), np.array([0, 4, 1]), "abcde", np.array([0, 1, 3]))
    assert [(one.name, bool(one.ranking)) for one in test.classes] == [
        ("a", True),
        ("b", True),
        ("d", False),
        ("e", False),
    ]
    assert test.score.balanced_error == pytest.approx(1 / 3)
    assert test.hardest.name == "e"


@pytest.mark.parametrize(
    ("yes_rows", "decision", "expected"),
    [(33, None, True), (34, None, False), (50, Decision(1), False), (50, Decision(1, 0.3), True)],
)
def test_finding_comes_first_for_a_rare_class_or_a_moved_threshold(yes_rows, decision, expected):
    trained = np.repeat([0, 1], [100 - yes_rows, yes_rows])
    assert assess(CHANCES, LABELS, NO_YES, trained, decision=decision).finding_first is expected


def test_a_threshold_applies_to_rivals_but_not_to_the_guess_or_to_calibration():
    baselines = {"majority class": two([0.3] * 10), "random forest": CHANCES}
    test = assess(CHANCES, LABELS, NO_YES, LABELS, baselines, decision=Decision(1, 0.2))
    assert (test.positive.found, test.positive.flagged, test.score.wrong) == (3, 7, 4)
    assert [one.score.wrong for one in test.comparisons] == [3, 4]
    assert test.accuracy.value == 0.7
    assert assess(CHANCES, LABELS, NO_YES, LABELS, decision=Decision(0)).positive.name == "no"


def test_comparisons_point_the_right_way_and_are_corrected_by_holm():
    labels = np.arange(300) % 3
    ours = wrong_on(labels, slice(0, 30), 3)
    baselines = {
        "weak": wrong_on(labels, slice(0, 60), 3),
        "strong": wrong_on(labels, slice(0, 10), 3),
        "six worse": wrong_on(labels, slice(0, 36), 3),
        "same": ours,
    }
    test = assess(ours, labels, "abc", labels, baselines)
    weak, strong, six, same = test.comparisons
    assert [one.verdict for one in test.comparisons] == ["better", "worse", *["cannot tell"] * 2]
    assert (weak.auc_verdict, strong.auc_verdict, same.auc_p) == ("better", "worse", 1)
    assert (weak.disagreement.only_first, strong.disagreement.only_second) == (30, 20)
    assert (six.disagreement.p, six.p) == pytest.approx((2 / 2**6, 4 / 2**6))
    assert (test.advice.standing, test.advice.use, test.advice.measure) == (
        "beaten",
        "strong",
        "error",
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_a_rare_class_is_judged_by_ranking_where_the_error_cannot_tell(classes):
    labels = np.repeat([0, 1, classes - 1], [360, 20, 20])
    noise = np.random.default_rng(0).random((400, classes))
    outputs = np.eye(classes)[0] + 0.1 * (np.eye(classes)[labels] + 1.5 * noise)
    guess = {"majority class": np.tile(np.bincount(labels) / 400, (400, 1))}
    test = assess(outputs, labels, "abc"[:classes], labels, guess)
    [one] = test.comparisons
    assert (one.verdict, one.auc_verdict, one.score.auc.value) == ("cannot tell", "better", 0.5)
    assert (test.advice.measure, test.advice.use) == ("auc", "network")


def test_a_perfect_ranking_of_twelve_rows_beats_the_guess():
    labels = np.arange(12) % 2
    baselines = {"majority class": two([0.5] * 12), "a": sure(labels), "b": sure(labels)}
    assert assess(sure(labels), labels, NO_YES, labels, baselines).advice.standing == "matched"


def test_groups_widen_every_interval_and_weaken_every_test():
    labels, groups = np.arange(400) // 20 % 2, np.arange(400) // 20
    ours, rival = wrong_on(labels, slice(0, 40)), {"rival": wrong_on(labels, slice(0, 80))}
    rows, grouped = (assess(ours, labels, NO_YES, labels, rival, one) for one in (None, groups))
    for estimate in (
        lambda test: test.score.error,
        lambda test: test.score.auc,
        lambda test: test.accuracy,
        lambda test: test.positive.recall,
        lambda test: test.positive.precision,
        lambda test: test.positive.ranking.auc,
        lambda test: test.calibration[-1].accuracy,
    ):
        assert estimate(grouped).low < estimate(rows).low
    verdicts = [
        (test.comparisons[0].verdict, test.comparisons[0].auc_verdict) for test in (rows, grouped)
    ]
    assert verdicts == [("better",) * 2, ("cannot tell",) * 2]


@pytest.mark.parametrize(
    ("confidence", "verdict"), [(0.95, "overconfident"), (0.8, "fitting"), (0.6, "underconfident")]
)
def test_confidence_is_judged_against_an_accuracy_of_four_in_five(confidence, verdict):
    labels = np.arange(200) % 2
    answers = np.where(np.arange(200) < 40, 1 - labels, labels)
    test = assess(sure(answers, confidence=confidence), labels, NO_YES, labels)
    assert (test.confidence, test.accuracy.value) == pytest.approx((confidence, 0.8))
    assert (test.confidence_verdict, len(test.calibration)) == (verdict, 10)


def test_a_claim_at_the_edge_of_the_interval_fits():
    assert {judge_confidence(claim, Estimate(0.8, 0.7, 0.9)) for claim in (0.7, 0.9)} == {"fitting"}


def test_calibration_bins_rise_in_confidence_and_hold_the_share_that_is_right():
    labels = np.repeat([1, 0, 1, 0], [14, 1, 9, 6])
    low, high = assess(two([0.95] * 15 + [0.6] * 15), labels, NO_YES, labels).calibration
    assert (low.rows, low.confidence, low.accuracy) == (15, pytest.approx(0.6), wilson(9, 15))
    assert (high.confidence, high.accuracy) == (pytest.approx(0.95), wilson(14, 15))


@pytest.mark.parametrize(
    ("guess", "linear", "forest", "boosting", "standing", "baseline", "use"),
    [
        (90, 40, 30, 35, "best", "forest", "network"),
        (90, 21, 30, 19, "matched", "ridge regression", "ridge regression"),
        (90, 40, 21, 19, "matched", "boosting", "boosting"),
        (90, 40, 21.05, 35, "matched", "forest", "forest"),
        (90, 23, 21.06, 35, "ahead", "forest", "network"),
        (90, 21, 12, 10, "beaten", "boosting", "boosting"),
        (22, 21, 20, 19, "unproven", "mean", None),
        (10, 11, 12, 9, "unproven", "mean", None),
        (14, 11, 12, 2, "beaten", "boosting", "boosting"),
    ],
)
def test_the_advice_for_a_network_that_loses_twenty(
    guess, linear, forest, boosting, standing, baseline, use
):
    losses = {"mean": guess, "ridge regression": linear, "forest": forest, "boosting": boosting}
    advice = Contest.of("rmse", 20, losses, differ).advice(20)
    assert (advice.standing, advice.baseline, advice.use) == (standing, baseline, use)


@pytest.mark.parametrize(
    ("linear", "forest", "simpler"), [(206, 201, True), (206, 300, True), (212, 201, False)]
)
def test_a_linear_model_that_is_surely_but_slightly_behind_is_mentioned(linear, forest, simpler):
    losses = {"mean": 900, "ridge regression": linear, "forest": forest}
    advice = Contest.of("rmse", 200, losses, differ).advice(200)
    assert advice.use != "ridge regression"
    assert advice.simpler == ("ridge regression" if simpler else None)


def test_a_regression_agrees_with_scikit_learn_and_knows_its_place():
    random = np.random.default_rng(0)
    actual = random.normal(50, 10, 300)
    ours, weak, strong = (actual[:, None] + random.normal(1, s, (300, 1)) for s in (3, 6, 1))
    test = assess_values(ours, actual, {"mean": weak, "random forest": strong})
    for score, predicted in (test.score, ours), (test.comparisons[0].score, weak):
        assert score.rmse.value == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
        assert score.mae.value == pytest.approx(metrics.mean_absolute_error(actual, predicted))
        assert score.r2.value == pytest.approx(metrics.r2_score(actual, predicted))
    assert test.median_miss == pytest.approx(metrics.median_absolute_error(actual, ours))
    assert [one.verdict for one in test.comparisons] == ["better", "worse"]
    assert (test.rows, test.advice.use, test.coverage) == (300, "random forest", None)
    leanings = [assess_values(ours + shift, actual).leaning for shift in (0, -test.bias.value, -2)]
    assert leanings == ["high", None, "low"]
    grouped = assess_values(ours, actual, groups=np.argsort(np.argsort(ours[:, 0] - actual)) // 30)
    assert grouped.score.rmse.high > test.score.rmse.high
    assert grouped.bias.high > test.bias.high


def test_one_wild_row_does_not_hide_that_the_mean_is_beaten():
    actual = np.append(np.linspace(0, 10, 60), 1000)
    test = assess_values(0.98 * actual[:, None], actual, {"mean": np.full((61, 1), 20.0)})
    assert (test.comparisons[0].verdict, test.advice.use) == ("cannot tell", "network")
    ours = np.append(actual[:-1], 0)[:, None]
    assert assess_values(ours, actual, {"mean": np.full((61, 1), 20.0)}).advice.use is None


@pytest.mark.parametrize(
    ("reach", "verdict"), [(35, "overconfident"), (45, "fitting"), (49, "underconfident")]
)
def test_the_coverage_of_prediction_intervals(reach, verdict):
    actual, bounds = np.arange(-49.5, 50), np.tile([-reach, reach], (100, 1))
    coverage = assess_values(np.zeros((100, 1)), actual, bounds=bounds).coverage
    assert (coverage.share, coverage.width) == (wilson(2 * reach, 100), 2 * reach)
    assert coverage.verdict == verdict


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(
    ("metric", "merit"),
    [
        ("error", metrics.accuracy_score),
        ("balanced", metrics.balanced_accuracy_score),
        ("f1", metrics.f1_score),
    ],
)
def test_no_threshold_beats_the_chosen_one(metric, merit, positive):
    random = np.random.default_rng(0)
    outputs = two(random.beta(1, 5, 300).round(1).clip(0.05, 0.95) + 0.001)
    labels = (random.random(300) < outputs[:, 1]).astype(int)
    decision = decide(outputs, labels, positive, Plan(metric=metric))
    merits = [
        merit(labels == positive, outputs[:, positive] >= threshold)
        for threshold in (decision.threshold, *np.unique(outputs[:, positive]))
    ]
    assert (decision.positive, merits[0]) == (positive, max(merits))


def test_the_threshold_stays_even_unless_asked_or_bettered():
    assert decide(CHANCES, LABELS, 1, Plan()) == Decision(1, 0.5)
    assert decide(CHANCES, LABELS, 0, Plan(threshold=0.3)) == Decision(0, 0.3)
    assert decide(sure([0, 1, 2], 3), np.arange(3), 1, Plan()) is None
    assert best_threshold(sure(LABELS), LABELS, 1, "f1") == 0.5
    assert best_threshold(two(0.001 + 0.002 * LABELS), LABELS, 1, "balanced") == 0.003


def test_the_table_of_thresholds_worked_by_hand():
    trained = np.repeat([0, 1], [8, 2])
    found = try_thresholds(CHANCES, LABELS, Decision(1, 0.65), two(0.1 + 0.14 * trained), trained)
    assert [one.threshold for one in found.table] == [0.1, 0.2, 0.24, 0.3, 0.5, 0.65, 0.7, 0.9]
    assert list(vars(found.chosen).values()) == pytest.approx(
        [0.65, 3, 2, 2 / 3, 2 / 3, 20 / 9, 0.2]
    )
    assert list(vars(found.balanced).values()) == pytest.approx([0.24, 6, 3, 1, 0.5, 5 / 3, 0.3])
    assert (found.table[-2].flagged, found.table[0].flagged) == (3, 9)
    even = np.arange(10) % 2
    assert try_thresholds(CHANCES, LABELS, Decision(1), CHANCES, even).balanced is None


def test_the_class_that_matters():
    def positive(table, **options):
        return positive_class("t.csv", table[0], np.array(table[1]), Plan(**options))

    assert [rarer_class(np.array(one)) for one in ([0, 2, 2], [0, 2], [0, 1, 2])] == [0, 2, None]
    pair, three, numbers = (NO_YES, [0, 1, 1]), (tuple("abc"), [0, 1, 2]), ((), [1.5, 2.5])
    assert [positive(one) for one in (pair, three, numbers)] == [0, None, None]
    assert positive(pair, positive="yes", metric="f1") == 1
    assert positive(three, positive="c") == 2
    for one, options, message in (
        (pair, {"positive": "Yes"}, "positive='Yes' is no class; the classes are 'no', 'yes'$"),
        (three, {"threshold": 0.2}, "threshold=0.2 needs two classes, but there are 3"),
        (numbers, {"metric": "f1"}, "the target is numeric"),
        (numbers, {"positive": "1.5"}, "the target is numeric"),
    ):
        with pytest.raises(NnetError, match=message):
            positive(one, **options)


@pytest.mark.parametrize(
    ("after", "outlook", "gain"),
    [
        ([8.0, 8.1, 7.9, 8.0], "help", 0.2),
        ([9.9, 9.91, 9.89, 9.9], "little", 0.01),
        ([11.0, 11.1, 10.9, 11.0], "little", -0.1),
        ([5.0, 12.8, 6.4, 10.0], "cannot tell", 0.2),
        ([8.0, 12.5, 12.5, 8.0], "cannot tell", 0),
    ],
)
def test_whether_more_rows_would_help(after, outlook, gain):
    growth = judge_growth([25, 50, 100], [[99] * 5, [10] * 5, [*after, math.nan]])
    assert (growth.outlook, growth.fewer, growth.more) == (outlook, 50, 100)
    assert growth.gain == pytest.approx(gain, abs=1e-3)


def test_a_curve_with_one_point_or_no_error_says_nothing():
    assert judge_growth([10], [[1, 2]]) is judge_growth([5, 10], [[0, 0], [0, 0]]) is None


@pytest.mark.parametrize(("rows", "scarce"), [(10, True), (29, True), (30, False)])
def test_figures_are_rough_with_few_rows_of_the_class_that_matters_or_in_all(rows, scarce):
    pair, three = np.repeat([0, 1], [100, rows]), np.arange(rows) % 3
    assert assess(sure(pair), pair, NO_YES, pair).scarce is scarce
    assert assess(sure(three, 3), three, "abc", three).scarce is scarce
    assert assess_values(np.zeros((rows, 1)), np.arange(rows) / 2).scarce is scarce


def test_a_lead_in_auc_is_measured_against_what_is_left_to_gain():
    rival = np.where(np.arange(10)[:, None] == 2, [0.85, 0.15], CHANCES)
    advice = assess(CHANCES, LABELS, NO_YES, LABELS, {"rival": rival}).advice
    assert (advice.measure, advice.standing) == ("auc", "ahead")
