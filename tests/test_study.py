"""`nnet study` and `nnet.study`: their options, their records and their last word."""

import csv
import html
import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import HEART, ROOT, assert_refused, pdf_text
from gallery import DEPENDENT, reordered

import nnet as package
from nnet.core.errors import NnetError
from nnet.core.readers import Reading, read_table, read_test_table
from nnet.core.table import Column, Table
from nnet.experiments.plan import Plan, read_plan
from nnet.experiments.runner import Runner
from nnet.experiments.study import run_study
from nnet.experiments.study.sources import study_table

SMALL = {"hidden": [0, 16], "rate": [0.01, 0.1], "epochs": 20, "weight_decay": 0.001}
FIXED = {"hidden": 16, "rate": 0.03, "epochs": 10, "weight_decay": 0}
FLAGS = ["--hidden", 16, "--rate", 0.03, "--epochs", 10, "--weight-decay", 0]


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
    assert (np.trace(results["confusion"]), results["cautions"]) == (right, [])
    assert f"wrong on {wrong / 103:.1%} of the test rows" in pdf_text(out / "report.pdf")


def test_the_command_and_python_do_the_same_and_say_what_they_found(nnet, tmp_path):
    columns, _ = DEPENDENT["patients"][0](np.random.default_rng(0))
    columns["ill"] = np.where(np.arange(900) < 137, "", np.where(columns["ill"], "yes", "no"))
    table = write_csv(tmp_path / "t.csv", [columns, *zip(*columns.values(), strict=True)])
    first, again = (nnet("study", table, *FLAGS, cwd=tmp_path) for _ in range(2))
    results = json.loads((tmp_path / "t-study" / "results.json").read_text())
    page = pdf_text(tmp_path / "t-study" / "report.pdf")
    assert (first.stdout, "up to date" in again.stderr) == ("", True)
    for text in first.stderr, again.stderr, page:
        assert "Skipped 137 rows" in text
        assert "each “patient_id”" in text
    assert first.stderr.count("137") == first.stderr.count(results["headline"]) == 1

    done = package.study(table, "ill", out=tmp_path / "python", **FIXED)
    assert done.results == results
    assert done.model.to_bytes() == (tmp_path / "t-study" / "model.npz").read_bytes()
    assert [caution.kind for caution in done.cautions] == ["skipped rows"]
    assert html.escape((done.folder / "report.html").read_text("utf-8")) in done._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"efort": "quick"}, "did you mean effort"),
        ({"effort": "great"}, "quick, normal or thorough"),
        ({"size": 32}, "for images"),
        ({"threshold": 0.3, "metric": "f1"}, "one or the other"),
    ],
)
def test_python_refuses_a_bad_option_and_writes_nothing(tmp_path, options, message):
    with pytest.raises(NnetError, match=message):
        package.study(HEART[0], out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_options_take_precedence_over_the_toml_file():
    stored = replace(read_plan(ROOT / "examples" / "sweep.toml"), metric="f1")
    plan = stored.changed({"folds": 3, "rate": "0.5", "threshold": 0.2})
    assert (plan.folds, plan.threshold, plan.metric) == (3, 0.2, None)
    assert plan.settings == stored.settings | {"rate": (0.5,)}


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


def test_refitting_changes_the_model_and_no_figure():
    tested, refitted = (
        run_study(xor_table(), plan=Plan(SMALL, refit=one)) for one in (False, True)
    )
    assert refitted.test.score == tested.test.score
    assert refitted.fit.model.to_bytes() == tested.model.to_bytes() != refitted.model.to_bytes()


def test_a_grid_tries_everything_and_survives_divergence(caplog):
    plan = Plan(SMALL | {"hidden": [8, 16], "rate": [0.1, 1e30], "weight_decay": 0}, grid=True)
    result = run_study(xor_table(), plan=plan)
    assert [bool(one.failure) for one in result.fit.search.candidates] == [0, 0, 1, 1]
    assert "2 of 4 recipes failed" in caplog.text


def test_names_stay_text_in_a_tiny_table_with_a_rare_class(tmp_path):
    names = [r"\input{x}", "_a%&#$^~", "=Ωé{}"]
    rows = [(place % 2 + place / 50, place % 3, names[place % 2]) for place in range(14)]
    table = write_csv(tmp_path / "t_$.csv", [("$x$", "z", "_class"), *rows, (5, 1, names[2])])
    package.study(table, out=tmp_path, **FIXED)
    text = pdf_text(tmp_path / "report.pdf").replace(" ", "")
    assert all(name in text for name in [*names, "$x$", "t_$.csv"])
    assert "'=Ωé" in (tmp_path / "figures" / "report" / "confusion.csv").read_text()


def test_too_few_rows_get_one_line(nnet, tmp_path):
    table = write_csv(tmp_path / "t.csv", [("x", "y"), *[(1, "a"), (2, "b")] * 2])
    assert_refused(nnet("study", table, cwd=tmp_path), "8 training rows or more")


def test_a_changed_template_is_used_and_retrains_nothing(nnet, empty_cache, tmp_path):
    template = tmp_path / "mine.tex"
    run_study(read_table(HEART[0]), plan=Plan(FIXED))
    runs = {path: path.stat().st_ino for path in (empty_cache / "runs").iterdir()}
    nnet("template", template)
    assert_refused(nnet("template", template), "exists")
    template.write_text(
        template.read_text().replace("How good is it?", "<< data.test_rows >> in brief")
    )
    package.study(HEART[0], out=tmp_path, template=template, **FIXED)
    assert "40 in brief" in pdf_text(tmp_path / "report.pdf")
    assert runs == {path: path.stat().st_ino for path in (empty_cache / "runs").iterdir()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold = 3", "did you mean folds"),
        ("rate = 0.1", r"belongs below the line \[settings\]"),
        ("[settings]\nlearning_rate = 0.1", "did you mean rate"),
        ("[settings]\nrate = [0.1, -1]", "rate must be a number above 0, not -1"),
        ("[settings]\nrate = []", "at least one value"),
        ("[settings]\nseed = [1, 2]", "seed cannot be swept"),
        ("folds = 1", "folds must be"),
        ("folds = ", "line 1"),
    ],
)
def test_a_bad_toml_file_is_explained(tmp_path, text, message):
    (tmp_path / "sweep.toml").write_text(text + "\n")
    with pytest.raises(NnetError, match=rf"sweep\.toml: .*{message}"):
        read_plan(tmp_path / "sweep.toml")


@pytest.mark.parametrize("named", [True, False])
def test_a_test_file_need_not_name_the_groups(named):
    columns, units = DEPENDENT["patients"][0](np.random.default_rng(0))
    train, test = reordered(columns, units < 100), reordered(columns, units >= 95)
    if not named:
        del test["patient_id"]
    result = study_table(train, test, None, (), Reading(), Plan(FIXED, refit=True), Runner())
    assert result.split.division.columns == ("patient_id",)
    assert "patient_id" not in result.model.encoder.schema.names
    [caution] = result.cautions
    assert caution.kind == ("shared groups" if named else "shared rows")
    assert "330 test rows, 30 are" in caution.text
