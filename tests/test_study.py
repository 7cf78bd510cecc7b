"""`nnet study`: its choices, its records and its report."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import HEART, assert_refused, pdf_text
from sklearn.metrics import brier_score_loss

from nnet.core.errors import NnetError
from nnet.core.model import load_model
from nnet.core.readers import read_table, read_test_table
from nnet.core.table import Column, Table
from nnet.experiments.plan import Plan, read_plan
from nnet.experiments.splits import make_folds, split_rows
from nnet.experiments.study import run_study
from nnet.experiments.study.search import brier_score

SMALL = {"hidden": [0, 16], "rate": [0.01, 0.1], "epochs": 20, "weight_decay": 0.001}
FLAGS = ["--hidden", 0, 16, "--rate", 0.03, "--epochs", 10, "--weight-decay", 0]


def xor_table(rows=400):
    x, y, noise = np.random.default_rng(0).normal(size=(3, rows))
    columns = Column("x", x), Column("y", y), Column("noise", noise)
    return Table("xor.csv", columns, Column("class", (x * y > 0).astype(int), ("no", "yes")))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_the_defaults_write_a_report_a_model_and_records_that_agree(nnet, tmp_path):
    assert nnet("study", HEART[0], "--test", HEART[1], cwd=tmp_path).returncode == 0
    out = tmp_path / "heart_train-study"
    results = json.loads((out / "results.json").read_text())
    right, wrong = map(int, nnet("predict", out / "model.npz", HEART[1]).stdout.split()[-2:])
    assert (results["version"], results["test"]["wrong"], right + wrong) == (1, wrong, 103)
    assert np.trace(results["confusion"]) == right
    assert f"wrong on {wrong / 103:.1%} of the test rows" in pdf_text(out / "report.pdf")

    runs = list(csv.DictReader((out / "runs.csv").read_text().splitlines()))
    for setting in "hidden", "rate", "epochs", "weight_decay":
        assert len({run[setting] for run in runs}) > 2
    assert "0" in {run["hidden"] for run in runs}
    briers = np.reshape([float(run["brier"]) for run in runs], (-1, 5)).mean(axis=1)
    best = runs[5 * briers.argmin()]
    assert best["chosen"] == "1"
    assert float(best["rate"]) == load_model(out / "model.npz").recipe.rate


def test_it_finds_what_only_hidden_units_can_learn():
    result = run_study(xor_table(), plan=Plan(SMALL))
    assert result.fit.model.recipe.hidden == (16,)
    verdicts = [one.verdict for one in result.test.comparisons]
    assert verdicts[:3] == ["better", "better", "cannot tell"]
    *used, noise = result.importance.columns
    assert noise.column == "noise"
    assert abs(noise.rise) < 0.1 < min(one.rise for one in used)


def test_the_test_rows_change_nothing_in_the_model():
    table = read_table(HEART[0])
    test = read_test_table(HEART[1], table.schema)
    flipped = replace(test, target=replace(test.target, values=1 - test.target.values))
    honest, misled = (run_study(table, one, Plan(SMALL)) for one in (test, flipped.take(slice(60))))
    assert honest.fit.model.to_bytes() == misled.fit.model.to_bytes()
    assert honest.test.score.error.value < 0.5 < misled.test.score.error.value


def test_the_split_is_stratified_and_each_fold_fits_its_own_encoder():
    table = xor_table()
    split = split_rows(table, None, Plan())
    assert not set(split.train.columns[0].values) & set(split.test.columns[0].values)
    expected = 0.2 * np.bincount(table.target.values)
    assert np.bincount(split.test.target.values) == pytest.approx(expected, abs=1)
    folds = make_folds(split.train, Plan())
    assert sum(len(fold.held_out) for fold in folds) == 320
    for fold in folds:
        assert len(fold.train) + len(fold.held_out) == 320
        assert np.abs(fold.train.inputs.mean(axis=0)).max() < 1e-6


def test_the_brier_score_is_scikit_learns():
    probabilities, labels = np.random.default_rng(0).dirichlet([1] * 4, 40), np.arange(40) % 4
    assert brier_score(probabilities, labels) == pytest.approx(
        brier_score_loss(labels, probabilities)
    )


def test_a_grid_tries_everything_and_survives_divergence(caplog):
    plan = Plan(SMALL | {"hidden": [8, 16], "rate": [0.1, 1e30], "weight_decay": 0}, grid=True)
    result = run_study(xor_table(), plan=plan)
    assert [bool(one.failure) for one in result.fit.search.candidates] == [0, 0, 1, 1]
    assert "2 of 4 recipes failed" in caplog.text


def test_the_report_warns_of_shared_rows_imbalance_and_an_undefined_roc(nnet, tmp_path):
    rows = [(place % 17, place % 5, "rare" if place % 17 == 0 else "usual") for place in range(85)]
    train = write_csv(tmp_path / "train.csv", [("a", "b", "c"), *rows])
    test = write_csv(tmp_path / "test.csv", [("a", "b", "c"), *rows[1:4], (2.5, 1, "usual")])
    nnet("study", train, "--test", test, *FLAGS, "--out", tmp_path)
    text = pdf_text(tmp_path / "report.pdf")
    for words in "3 have exactly the inputs", "Imbalanced classes", "curves are undefined":
        assert words in text


def test_names_stay_text_in_a_tiny_table_with_a_rare_class(nnet, tmp_path):
    names = [r"\input{x}", "_a%&#$^~", "=Ωé{}"]
    rows = [(place % 2 + place / 50, place % 3, names[place % 2]) for place in range(14)]
    table = write_csv(tmp_path / "t_$.csv", [("$x$", "中", "_class"), *rows, (5, 1, names[2])])
    done = nnet("study", table, *FLAGS, "--out", tmp_path)
    assert done.returncode == 0
    assert "U+4E2D" in done.stderr
    text = pdf_text(tmp_path / "report.pdf").replace(" ", "")
    assert all(name in text for name in [*names, "$x$", "[U+4E2D]", "t_$.csv"])
    assert "'=Ωé" in (tmp_path / "figures" / "report" / "confusion.csv").read_text()


def test_too_few_rows_get_one_line(nnet, tmp_path):
    table = write_csv(tmp_path / "t.csv", [("x", "y"), *[(1, "a"), (2, "b")] * 2])
    assert_refused(nnet("study", table, cwd=tmp_path), "8 training rows or more")


def test_a_changed_template_is_used_and_retrains_nothing(nnet, empty_cache, tmp_path):
    template, study = tmp_path / "mine.tex", ["study", HEART[0], *FLAGS, "--out", tmp_path]
    nnet(*study)
    runs = {path: path.stat().st_mtime_ns for path in (empty_cache / "runs").iterdir()}
    nnet("template", template)
    assert_refused(nnet("template", template), "exists")
    template.write_text(template.read_text().replace("Summary", "<< data.test_rows >> in brief"))
    nnet(*study, "--template", template)
    assert "40 in brief" in pdf_text(tmp_path / "report.pdf")
    assert runs == {path: path.stat().st_mtime_ns for path in (empty_cache / "runs").iterdir()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold = 3", "did you mean folds"),
        ("rate = 0.1", r"belongs below the line \[settings\]"),
        ("[settings]\nlearning_rate = 0.1", "did you mean rate"),
        ("[settings]\nrate = [0.1, -1]", "rate must be a number above 0, not -1"),
        ("[settings]\nrate = []", "at least one value"),
        ("folds = 1", "folds must be"),
        ("folds = ", "line 1"),
    ],
)
def test_a_bad_toml_file_is_explained(tmp_path, text, message):
    (tmp_path / "sweep.toml").write_text(text + "\n")
    with pytest.raises(NnetError, match=rf"sweep\.toml: .*{message}"):
        read_plan(tmp_path / "sweep.toml")
