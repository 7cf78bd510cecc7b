"""What a study's report says and draws, for results whose truth is known. Few PDFs are made."""

import csv
import io
import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from pypdf import PdfReader
from test_assessment import CHANCES, LABELS, NO_YES, sure, two

from nnet.core.cautions import Caution
from nnet.core.decision import Decision
from nnet.core.readers import read_table
from nnet.core.readers.options import Reading
from nnet.experiments.plan import Plan
from nnet.experiments.study import run_study
from nnet.experiments.study.advice import Advice, Standing
from nnet.experiments.study.assessment import assess
from nnet.experiments.study.effects import Effect, Point, Shape
from nnet.experiments.study.failures import Subgroup, Subgroups
from nnet.experiments.study.growth import Growth, Outlook
from nnet.experiments.study.importance import Importance, Importances
from nnet.experiments.study.learning import LearningCurve
from nnet.experiments.study.residuals import assess_values
from nnet.experiments.study.thresholds import try_thresholds
from nnet.report import latex, study
from nnet.report.document import Options
from nnet.report.study.records import results_json
from nnet.report.study.rows import predictions_csv
from nnet.report.wording import plain

SMALL = {"hidden": 8, "rate": 0.03, "epochs": 10, "weight_decay": 0.001}


def shop(target, rows=300):
    """Spending rises with age and is higher in the north; it is high for one customer in five."""
    random = np.random.default_rng(0)
    age, north = random.integers(20, 70, rows), random.random(rows) < 0.5
    spend = 10 * age + 150 * north + random.normal(0, 30, rows)
    columns = {
        "customer_id": [f"C{one:04}" for one in random.permutation(rows)],
        "age": age,
        "region": np.where(north, "north", "south"),
        "noise": random.normal(size=rows),
        target: spend if target == "spend" else np.where(spend > 670, "high", "low"),
    }
    return read_table(columns, target, reading=Reading(forgiving=True))


@pytest.fixture(scope="module")
def classes():
    return run_study(shop("tier"), plan=Plan(SMALL | {"hidden": [0, 8]}, metric="balanced"))


@pytest.fixture(scope="module")
def values():
    return run_study(shop("spend"), plan=Plan(SMALL))


@pytest.fixture
def by_hand(classes):
    """The ten rows of test_assessment, with a forest that is always right."""
    trained = np.repeat([0, 1], [30, 10])
    baselines = {"majority class": two([0.25] * 10), "random forest": sure(LABELS)}
    return replace(
        classes,
        test=assess(CHANCES, LABELS, NO_YES, trained, baselines),
        thresholds=try_thresholds(CHANCES, LABELS, Decision(1), two(0.1 + 0.14 * trained), trained),
    )


def text(result, template=study.TEMPLATE):
    """The report's source, as plain words."""
    common = {"author": "", "command": "", "versions": {}, "alpha": 0.05}
    source = latex.render(template, common | {"figures": defaultdict(str)} | study.context(result))
    source = source.replace(r"\textquotesingle{}", "'").replace(r"\textminus{}", "-")
    return " ".join(plain(re.sub(r"\\(?=[%_])", "", source)).replace("~", " ").split())


def panels(result, name):
    [figure] = [one for one in study.figures(result) if one.name == name]
    canvas = Canvas()
    figure.draw(canvas)
    return canvas.axes


def points(line):
    return np.round(np.array(line.get_xydata(), float), 3).tolist()


def test_page_one_answers_all_four_questions_and_says_how_rows_were_divided(classes):
    cautions = [
        Caution("some", (), f"Caution {one} {'is of the usual length, ' * 8}") for one in "ABC"
    ]
    files = study.build(replace(classes, cautions=cautions, plan=Plan(refit=True)), Options())
    page = " ".join(PdfReader(io.BytesIO(files["report.pdf"])).pages[0].extract_text().split())
    questions = ["How good is it?", "Should I use it?", "What drives it?", "What should worry me?"]
    for words in (*questions, "Caution C", "drawn at random", "trained again on all the rows"):
        assert words in page
    assert all(one in files["report.html"].decode() for one in questions)
    assert "trained again" not in text(classes)


def test_a_study_of_classes_finds_the_truth_and_stores_its_threshold(classes):
    decision = classes.model.decision
    assert (classes.model.classes[decision.positive], classes.test.positive.name) == (
        "high",
        "high",
    )
    assert decision.threshold == classes.thresholds.chosen.threshold < 0.5
    assert classes.thresholds.chosen.error == pytest.approx(classes.test.score.error.value)
    words = text(classes)
    assert re.search(r'"age": from 2\d to 6\d, the chance of "high" rises', words)
    assert re.search(r'"region": the chance of "high" is highest for "north"', words)
    assert "lowest balanced error" in words
    assert re.search(r"customer_id & left out & 0% & .*identifier", words)


def test_a_study_of_values_finds_the_truth_and_that_a_line_will_do(values):
    assert 20 < values.test.score.rmse.value < 50
    assert values.test.advice.use == "ridge regression"
    assert values.effects[1].reach == pytest.approx(150, rel=0.15)
    assert re.search(
        r'"age": from 2\d to 6\d, the prediction rises from [23]\d\d to 7', text(values)
    )


@pytest.mark.parametrize("name", ["classes", "values"])
def test_the_records_and_the_worst_rows_agree_with_the_table(name, request):
    result = request.getfixturevalue(name)
    table = shop(result.data.target)
    rows = list(csv.DictReader(io.StringIO(predictions_csv(result).decode())))
    places = [int(row["row"]) - 1 for row in rows]
    assert [row["customer_id"] for row in rows] == table.left_out[0].texts[places].tolist()
    assert [row["actual"] for row in rows] == table.target.take(places).texts()
    record = json.loads(results_json(result, study.headline(result)))
    assert record["headline"].isascii()
    assert record["recommendation"]["use"] == result.test.advice.use
    if name == "values":
        misses = [abs(float(row["actual"]) - float(row["prediction"])) for row in rows]
        assert record["test"]["mae"]["value"] == pytest.approx(np.mean(misses))
        held = [float(row["low"]) <= float(row["actual"]) <= float(row["high"]) for row in rows]
        assert record["test"]["coverage"]["share"]["value"] == np.mean(held) > 0.75
    else:
        misses = [(row["actual"] != row["prediction"]) * float(row["probability"]) for row in rows]
        assert record["test"]["wrong"] == np.count_nonzero(misses) > 0
        threshold = record["thresholds"]["chosen"]["threshold"]
        assert all((float(r["p(high)"]) >= threshold) == (r["prediction"] == "high") for r in rows)
    worst = rows[np.argmax(misses)]
    assert study.context(result)["worst_rows"][0][:2] == [worst["row"], worst["customer_id"]]


def test_the_headline_of_a_rare_class_worked_by_hand(by_hand):
    assert study.headline(by_hand).splitlines()[0] == (
        'The network finds 2 of the 3 test rows where "tier" is "yes" (67%) and misses 1. '
        "On new rows like these, expect it to find 21% to 94%. "
        "Of the 4 rows that it flags, 50% are right, against 30% for a blind pick. "
        "Given one row of that class and one outside it, it ranks them correctly 81% of the time "
        "(AUC 0.810). With the balanced threshold of 0.24 in place of 0.5 (metric='balanced'), "
        "it finds 100% by flagging 6 rows, of which 50% are right. "
        "In all it is wrong on 30.0% of the test rows (3 of 10)."
    )


def test_the_tables_and_records_of_ten_rows_worked_by_hand(by_hand):
    words = text(by_hand)
    for expected in (
        "Network & 30.0% & 10.8% to 60.3% & 31.0% & 0.377 & &",
        "Random forest & 0.0% & 0.0% to 27.8% & 0.0% & 0.020 & 0 : 3 & 0.50",
        "Majority class & 30.0% & 0.500 & cannot tell &",
        "yes & 10 & 3 & 66.7% & 50.0% & 0.810 &",
        "0.24 (balanced) & 6 & 60.0% & 100.0% & 50.0% & 1.7 & 30.0%",
        "0.5 (in use) & 4 & 40.0% & 66.7% & 50.0% & 1.7 & 30.0%",
        'The commonest mistake is to take "no" for "yes": 2 of the 3.',
        "average precision is 0.722, where guessing gives about 0.300",
        'With only 3 test rows of class "yes", the figures are rough.',
    ):
        assert expected in words
    yes = json.loads(results_json(by_hand, ""))["classes"][1]
    assert (yes["recall"]["value"], yes["precision"]["value"]) == (2 / 3, 0.5)


def test_the_figures_of_ten_rows_worked_by_hand(by_hand):
    roc, precision = panels(by_hand, "ranking")
    assert (roc.get_xlabel(), precision.get_xlabel()) == ("False positive rate", "Recall")
    assert [0.143, 0.667] in points(roc.lines[1])
    assert [1, 0.5] in points(precision.lines[0])
    counts = {one.get_position(): one.get_text() for one in panels(by_hand, "confusion")[0].texts}
    assert counts == {(0, 0): "5", (1, 0): "2", (0, 1): "1", (1, 1): "2"}
    assert points(panels(by_hand, "calibration")[0].lines[1]) == [[79, 70]]


def test_many_classes_lead_with_the_error_and_name_the_weakest(classes):
    labels = np.arange(90) % 3
    test = assess(
        sure(np.where(labels == 2, np.arange(90) % 2 * 2, labels), 3), labels, "abc", labels
    )
    assert study.headline(replace(classes, test=test, thresholds=None)).startswith(
        "The network is wrong on 16.7% of the test rows (15 of 90). On new rows like these, expect "
        'an error of 10.4% to 25.7%. It is weakest on class "c", where it finds 15 of 30 rows'
    )


@pytest.mark.parametrize(
    ("confidence", "expected"),
    [(0.99, "is overconfident"), (0.8, "agree to within chance"), (0.55, "less confident")],
)
def test_the_words_for_calibration(classes, confidence, expected):
    labels = np.arange(200) % 2
    outputs = sure(np.where(np.arange(200) < 40, 1 - labels, labels), confidence=confidence)
    assert expected in text(replace(classes, test=assess(outputs, labels, NO_YES, labels)))


@pytest.mark.parametrize(
    ("standing", "baseline", "expected"),
    [
        ("best", "random forest", "Use the network: it beats every baseline"),
        ("ahead", "random forest", "Use the network, though a random forest may do as well."),
        ("matched", "ridge regression", "Use ridge regression: it does as well as the network"),
        ("matched", "random forest", "Use a random forest: it does as well as the network"),
        ("beaten", "random forest", "Use a random forest: it does better than the network."),
        ("unproven", "mean", "Do not rely on the network: it is not shown to beat always"),
    ],
)
def test_the_words_for_advice(values, standing, baseline, expected):
    actual = np.arange(40.0)
    offsets = {"mean": 9, "ridge regression": 5, "random forest": 3}
    theirs = {name: actual[:, None] + offset for name, offset in offsets.items()}
    test = assess_values(actual[:, None] + 2, actual, theirs)
    result = replace(
        values, test=replace(test, advice=Advice(Standing(standing), baseline, "rmse"))
    )
    advice = study.headline(result).splitlines()[1]
    assert advice.startswith(expected)
    assert f"The network's RMSE is 2, against {offsets[baseline]} for" in advice
    near = replace(test, advice=replace(result.test.advice, simpler="ridge regression"))
    assert "Ridge regression (5) is only a little" in study.headline(replace(result, test=near))
    leaky = replace(result, cautions=[Caution("leak", ("refund",), "")])
    assert study.headline(leaky).splitlines()[1].startswith('First check that "refund"')


@pytest.mark.parametrize(
    ("sign", "reach", "leaning", "width"),
    [(1, 1.5, "too high by 2", "too narrow"), (-1, 9, "too low by 2", "wider than they need be")],
)
def test_the_words_and_figures_of_a_regression_worked_by_hand(values, sign, reach, leaning, width):
    actual = np.arange(100.0)
    predicted = actual + sign * np.tile([1, 1, 1, 5], 25)
    bounds = predicted[:, None] + [-reach, reach]
    result = replace(values, test=assess_values(predicted[:, None], actual, bounds=bounds))
    words = text(result)
    for expected in (
        'prediction of "spend" is off by 2 on average',
        "Half of the 100 test rows are within 1, and the actual values run from 0 to 99",
        "explains 99.2% of the variation",
        "Network & 2.65 & 2 & 0.992",
        f"typically {2 * reach:g} wide",
        leaning,
        width,
    ):
        assert expected in words
    assert ("treat the ranges as too narrow" in study.headline(result)) == (width == "too narrow")
    assert points(panels(result, "predictions")[0].lines[0])[3] == [3, 3 + 5 * sign]
    assert points(panels(result, "residuals")[0].lines[0])[3] == [3 + 5 * sign, -5 * sign]


@pytest.mark.parametrize(("kind", "cases"), [("time", "later rows"), ("groups", "new groups")])
def test_the_headline_says_which_cases_it_speaks_for_or_that_it_cannot(
    classes, values, kind, cases
):
    split = replace(values.split, division=replace(values.split.division, kind=kind))
    for result in classes, values:
        assert f"On {cases}, expect" in study.headline(replace(result, split=split))
    actual = np.arange(40.0)
    test = assess_values(2 * actual[:, None], actual, groups=np.arange(40) // 20)
    assert f"too small to say what to expect on {cases}" in study.headline(
        replace(values, split=split, test=test)
    )


@pytest.mark.parametrize(("name", "scale"), [("classes", 100), ("values", 1)])
def test_learning_curves_keep_training_and_held_out_apart(name, scale, request):
    by_rows = LearningCurve([10, 20], [[0.1, 0.1], [0.2, np.nan]], [[0.5, 0.7], [0.4, 0.4]])
    by_epoch = LearningCurve([1, 2], [[0.3], [0.0]], [[0.9], [0.8]])
    result = replace(request.getfixturevalue(name), by_rows=by_rows, by_epoch=by_epoch)
    for figure, expected in {"rows": [0.1, 0.2, 0.6, 0.4], "epochs": [0.3, 0, 0.9, 0.8]}.items():
        [axes] = panels(result, f"learning_{figure}")
        legend = axes.get_legend()
        assert [one.get_text() for one in legend.texts] == ["Training", "Held-out fold"]
        drawn = {(one.get_color(), one.get_marker()): one.get_ydata() for one in axes.lines}
        shown = [drawn[one.get_color(), one.get_marker()] for one in legend.legend_handles]
        assert np.concatenate(shown) == pytest.approx(scale * np.array(expected))


@pytest.mark.parametrize(
    ("outlook", "gain", "lead", "change"),
    [
        ("help", 0.2, "Yes, probably", "lowered the Brier score on held-out rows by 20%"),
        ("little", -0.02, "Not much", "raised the Brier score on held-out rows by 2%"),
        ("cannot tell", 0.1, "Perhaps", "by 10%, but the folds differ"),
    ],
)
def test_the_words_for_more_rows(classes, outlook, gain, lead, change):
    words = text(replace(classes, growth=Growth(Outlook(outlook), 50, 100, gain)))
    assert re.search(f"{lead}.. Going from 50 training rows to 100 .*{change}", words)


def test_the_words_and_figures_for_drivers(classes):
    def effect(column, view, shape, *found):
        return Effect(column, view, "high", [Point(*one) for one in found], Shape(shape))

    effects = [
        effect("age", "number", "falls", ("20", 20.0, 0.6), ("60", 60.0, 0.1)),
        effect("region", "category", "varies", ("north", None, 0.4), ("south", None, 0.2)),
        effect("noise", "weekday", "mixed", ("Mon", 0.0, 0.3), ("Tue", 1.0, 0.31)),
    ]
    rises = {"age": 0.3, "region": 0.2, "noise": 0.1}
    columns = [Importance(name, rise, 0, name != "region") for name, rise in rises.items()]
    result = replace(classes, effects=effects, importance=Importances(columns, 60, 5))
    for expected in (
        '"age": from 20 to 60, the chance of "high" falls from 60% to 10%.',
        'is highest for "north" (40%) and lowest for "south" (20%).',
        '"noise" raises the chance of "high" or lowers it, depending on other columns.',
        'too few to confirm that "region" helps.',
    ):
        assert expected in text(result)
    age, region, _ = panels(result, "effects")
    assert points(age.lines[0]) == [[20, 60], [60, 10]]
    assert [(one.get_text(), one.xy[0]) for one in region.texts] == [("north", 40), ("south", 20)]
    [bars] = panels(result, "importance")
    names = [one.get_text() for one in bars.get_yticklabels()]
    assert dict(zip(names, (bar.get_width() for bar in bars.patches), strict=True)) == rises
    useless = replace(result.test, advice=Advice(Standing.UNPROVEN, "majority class", "auc"))
    assert list(study.context(replace(result, test=useless))["drivers"]) == ["age", "noise"]


@pytest.mark.parametrize(
    ("of", "low", "high", "expected"),
    [(None, 1013.21, 1013.64, "from 1,013.2 to 1,013.6"), ("high", 0.441, 0.442, "hardly moves")],
)
def test_a_small_effect_is_not_shown_as_a_change_to_the_same_number(
    classes, of, low, high, expected
):
    effect = Effect("age", "number", of, [Point("1", 1.0, low), Point("2", 2.0, high)], Shape.RISES)
    assert expected in text(replace(classes, effects=[effect]))


def test_part_of_a_confusion_matrix_is_shaded_by_whole_classes(classes):
    labels = np.repeat(np.arange(40), 2)
    answers = np.where(np.arange(80) % 2, labels, (labels + 1) % 40)
    test = assess(sure(answers, 40), labels, [f"c{one}" for one in range(40)], labels)
    shades = panels(replace(classes, test=test), "confusion")[0].images[0].get_array()
    assert shades.diagonal().tolist() == [50] * 30


def test_the_words_for_subgroups(classes):
    worse = Subgroups(12, [Subgroup("region", "south", 40, 0.3, 0.1, 0.002)])
    words = text(replace(classes, subgroups=worse))
    assert 'Trust a prediction less where "region" is south' in words
    assert "region & south & 40 & 30.0% & 10.0% & 0.002" in words
    assert "none has a clearly higher error" in text(replace(classes, subgroups=Subgroups(12, [])))


def test_the_search_is_one_figure_unless_the_user_swept(classes):
    search = classes.fit.search
    brier, error = panels(classes, "sweep_hidden")
    line = search.lines["hidden"]
    assert brier.lines[0].get_ydata().tolist() == pytest.approx([one.brier for one in line])
    assert error.lines[0].get_ydata().tolist() == pytest.approx([100 * one.error for one in line])
    assert brier.lines[-1].get_ydata() == pytest.approx(min(one.brier for one in line))
    unswept = replace(classes, fit=replace(classes.fit, search=replace(search, lines={})))
    [axes] = panels(unswept, "search")
    assert [one.get_xdata()[0] for one in axes.lines] == [one.brier for one in search.candidates]
    assert [(one.get_text(), one.xy[1]) for one in axes.texts] == [("100%", 0)]


def test_a_recipe_that_was_dropped_early_is_counted_and_not_ranked(classes):
    best, other = classes.fit.search.candidates
    dropped = replace(other, folds=other.folds[:1])
    search = replace(classes.fit.search, candidates=(best, other, dropped), lines={})
    result = replace(classes, fit=replace(classes.fit, search=search, is_committee=True))
    assert len(panels(result, "search")[0].lines) == 2
    assert re.search("tried 3 .* dropped 1 .* cross-validated 2 on 5 folds", text(result))


def test_a_copy_of_the_first_releases_template_still_renders(classes):
    words = text(classes, Path(__file__).with_name("templates") / "first_study.tex")
    assert f"The network is wrong on {classes.test.score.error.value:.1%}" in words


def test_a_network_that_learns_noise_by_heart_has_its_curves_the_right_way_round():
    random = np.random.default_rng(0)
    columns = {f"x{one}": random.normal(size=80) for one in range(30)}
    table = read_table(columns | {"y": random.choice(NO_YES, 80)}, "y")
    result = run_study(table, plan=Plan(SMALL | {"hidden": 32, "epochs": 40}))
    for curve in result.by_rows, result.by_epoch:
        assert np.mean(curve.train[-1]) < 0.05 < 0.3 < np.mean(curve.held_out[-1])
    assert (result.test.advice.use, result.test.confidence_verdict) == (None, "overconfident")
    assert "No single column is shown to help" in text(result)
