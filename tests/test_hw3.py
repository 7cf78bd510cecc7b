"""The hw3 study, and that its report says what the runs found whatever the settings."""

import csv
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

from nnet.core.errors import NnetError
from nnet.data import FOLDER
from nnet.experiments.hw3.data import data_files
from nnet.experiments.hw3.settings import Settings
from nnet.experiments.hw3.study import run_hw3
from nnet.experiments.runner import Runner
from nnet.experiments.runs import Run
from nnet.report.document import Options
from nnet.report.hw3 import build

SMALL = Settings(seeds=3, epochs=(1, 10), hidden=(0, 4))


class Watched(Runner):
    """Keeps its trials and runs, and makes the recipes that `diverges` picks fail."""

    def __init__(self, diverges=lambda recipe: False):
        super().__init__()
        self.diverges = diverges

    def run(self, trials, label=""):
        self.trials = trials
        self.runs = [
            Run(run.recipe, 0, failure="diverged") if self.diverges(run.recipe) else run
            for run in super().run(trials, label)
        ]
        return self.runs


def prose(result):
    """The report's LaTeX source with plain spaces. Building it proves that it compiles."""
    return " ".join(build(result, Options())["hw3.tex"].decode().replace("~", " ").split())


def with_heart_test(folder, edit):
    """A copy of the bundled data, in which `edit` has rewritten the heart test rows."""
    for path in data_files(FOLDER):
        shutil.copy(path, folder)
    header, rows = (FOLDER / "heart_test.arff").read_text().split("@data\n")
    (folder / "heart_test.arff").write_text(f"{header}@data\n" + "\n".join(edit(rows.splitlines())))
    return folder


def unlabel(rows):
    return [row.rpartition(",")[0] + ",?" for row in rows]


@pytest.fixture(scope="module")
def default():
    runner = Watched()
    return run_hw3(FOLDER, Settings(), runner), runner


@pytest.fixture(scope="module")
def files(default):
    return build(default[0], Options(author="Zoë", command="nnet hw3 --author Zoë"))


@pytest.mark.parametrize(
    "bad",
    [
        {"seeds": 0},
        {"seeds": 2.5},
        {"rate": -1},
        {"epochs": ()},
        {"epochs": (0, 5)},
        {"hidden": "3,x"},
        {"hidden": (-1,)},
        {"roc_rate": 0},
        {"roc_epochs": 0},
        {"roc_seed": -1},
    ],
)
def test_bad_settings_are_named(bad):
    (name,) = bad
    with pytest.raises(NnetError, match=name.replace("roc_", "ROC ")):
        Settings(**bad)


def test_lists_are_sorted_and_may_be_text():
    assert Settings(epochs="500,1,100,10,1", hidden=[20, 0]) == Settings()


def test_the_roc_curves_reuse_the_runs_unless_their_settings_differ(default):
    assert default[0].runs == 120
    assert run_hw3(FOLDER, replace(SMALL, roc_rate=0.1, roc_epochs=10), Runner()).runs == 12
    assert run_hw3(FOLDER, replace(SMALL, roc_epochs=5, roc_seed=7), Runner()).runs == 28


def test_the_results_are_those_of_the_runs(default):
    result, runner = default
    labels = runner.trials[0].scored["test"].labels
    small, large = runner.runs[:30], runner.runs[31:61]
    errors, areas = (
        np.array([[measure(run.scores["test"]) for run in runs] for runs in (small, large)])
        for measure in (
            lambda scores: np.mean(scores.argmax(axis=1) != labels),
            lambda scores: roc_auc_score(labels, scores[:, 1]),
        )
    )
    heart, (by_error, by_area) = result.outcomes[0], result.contrasts[:2]
    assert [curve.final.value for curve in heart.curves] == pytest.approx(errors.mean(axis=1))
    assert [one.roc.auc.value for one in heart.rankings] == pytest.approx(areas[:, 0])
    assert by_error.gap.value == pytest.approx(np.mean(errors[1] - errors[0]))
    assert by_error.worse == np.sum(errors[1] > errors[0])
    assert by_area.gap.value == pytest.approx(np.mean(areas[1] - areas[0]))
    assert by_area.worse == np.sum(areas[1] < areas[0])


def test_the_report_has_its_figures_and_their_points(files):
    names = ("heart_error_h0", "heart_error_h20", "heart_roc", "lymph_roc")
    figures = {f"figures/hw3/{name}.{kind}" for name in names for kind in ("pdf", "png", "csv")}
    assert set(files) == {"hw3.pdf", "hw3.tex", *figures}
    rows = list(csv.reader(io.StringIO(files["figures/hw3/lymph_roc.csv"].decode())))
    points = [row[2:] for row in rows if row[0] == "h = 20"]
    assert (points[0], points[-1]) == (["0.0", "0.0"], ["1.0", "1.0"])


def test_the_pdf_states_the_results_and_their_sources(default, files):
    result = default[0]
    text = "".join(page.extract_text() for page in PdfReader(io.BytesIO(files["hw3.pdf"])).pages)
    heart = result.outcomes[0]
    assert f"{heart.curves[1].final.value:.1%}" in text
    assert f"{heart.rankings[1].roc.auc.low:.3f}" in text
    assert result.digests["lymph_test.arff"][:24] in text
    assert "nnet hw3 --author Zoë" in text
    assert "n/a" not in text


def test_a_rebuild_gives_the_same_bytes(files):
    result = run_hw3(FOLDER, Settings(), Runner())
    assert build(result, Options(author="Zoë", command="nnet hw3 --author Zoë")) == files


def test_the_courses_files_give_the_expected_curves_and_verdicts(shared):
    result = run_hw3(shared / "course" / "tables", Settings(), Runner())
    curves = {(o.problem.name, c.hidden): c for o in result.outcomes for c in o.curves}
    with (shared / "course" / "expected_curves.csv").open() as file:
        for row in csv.DictReader(file):
            curve = curves[row["data"], int(row["hidden"])]
            place = result.settings.epochs.index(int(row["epochs"]))
            for name, errors in (("train", curve.train[:, place]), ("test", curve.test[:, place])):
                noise = np.hypot(float(row[f"{name}_error_sd"]), errors.std()) / np.sqrt(30)
                assert abs(errors.mean() - float(row[f"{name}_error_mean"])) <= 4 * noise + 1e-4
    by_error, by_area = result.contrasts[:2]
    assert by_error.gap.p < 0.001
    assert (by_error.significant, by_error.verdict, by_area.verdict) == (0, "cannot tell", "worse")
    assert not result.bundled


def test_one_seed_and_one_checkpoint_claim_no_spread_or_trend():
    result = run_hw3(FOLDER, Settings(seeds=1, epochs=(1,)), Runner())
    assert {contrast.verdict for contrast in result.contrasts} == {"cannot tell"}
    text = prose(result)
    assert "One seed cannot measure it" in text
    assert not re.search(r"±|\brise\b|\bnan\b|\b1 (seeds|epochs)", text)


def test_one_size_is_compared_with_nothing():
    assert "Only one size" in prose(run_hw3(FOLDER, replace(SMALL, hidden=(5,)), Runner()))


def test_three_sizes_are_each_drawn_and_compared_with_the_smallest():
    result = run_hw3(FOLDER, replace(SMALL, hidden=(2, 4, 8), thermometer=True), Runner())
    assert [contrast.hidden for contrast in result.contrasts] == [4, 4, 8, 8] * 2
    text = prose(result)
    assert "heart_error_h8.pdf" in text
    assert "thermometers" in text


def test_a_test_file_of_one_class_has_no_roc(tmp_path):
    folder = with_heart_test(tmp_path, lambda rows: [r for r in rows if r.endswith("negative")])
    text = prose(run_hw3(folder, SMALL, Runner()))
    assert "heart do not include both classes" in text
    assert "heart_roc" not in text
    assert "lymph_roc" in text


def test_unlabelled_test_rows_are_left_out_and_counted(tmp_path):
    folder = with_heart_test(tmp_path, lambda rows: unlabel(rows[:3]) + rows[3:])
    text = prose(run_hw3(folder, SMALL, Runner()))
    assert "left out 3 test rows of heart" in text
    assert "100 test rows" in text
    assert "with nnet." not in text.partition("Reproducing")[0] and str(folder) not in text


def test_a_test_file_without_labels_is_refused(tmp_path):
    with pytest.raises(NnetError, match=r"heart_test\.arff: no row has a class"):
        run_hw3(with_heart_test(tmp_path, unlabel), SMALL, Runner())


@pytest.mark.parametrize(
    ("diverges", "said"),
    [
        (lambda recipe: recipe.hidden and recipe.seed == 0, "the run of seed 0 diverged"),
        (lambda recipe: recipe.hidden, "No larger network finished"),
        (lambda recipe: True, "Of the 12 runs, 12 diverged"),
    ],
)
def test_diverged_runs_are_reported(diverges, said):
    text = prose(run_hw3(FOLDER, SMALL, Watched(diverges)))
    assert said in text
    assert not re.search(r"\bnan\b", text)
