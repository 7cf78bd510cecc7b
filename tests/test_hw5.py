"""The hw5 study, on made-up 8x8 images that no network gets all right."""

import csv
import io
import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from conftest import COMMAND, ROOT, assert_refused, pdf_text, write_images

from nnet.core.model import load_model
from nnet.core.recipe import Recipe
from nnet.experiments.hw5.climb import Step, beside_published, gains_of
from nnet.experiments.hw5.data import load_images
from nnet.experiments.hw5.search import Errors, Line
from nnet.experiments.hw5.settings import QUICK
from nnet.experiments.hw5.study import run_hw5
from nnet.experiments.runner import Runner
from nnet.report import hw5
from nnet.report.document import Options

TINY = replace(QUICK, committee_seconds=0.2, rates=(0.01, 1), batches=(4, 32), grid_batches=(10,))


class Watched(Runner):
    """Keeps every trial."""

    def __init__(self):
        super().__init__(cache=None)
        object.__setattr__(self, "trials", [])

    def run(self, trials, label=""):
        self.trials.extend(trials)
        return super().run(trials, label)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("images"), np.random.default_rng(0)
    for part, count in ("Train", 400), ("Test", 200):
        labels, images = np.sort(random.integers(3, size=count)), random.random((count, 8, 8)) * 0.8
        images[np.arange(count), 1 + 2 * labels] += 0.2
        np.savetxt(folder / f"{part}DigitX.csv", images.reshape(count, -1), "%.3f", ",")
        np.savetxt(folder / f"{part}DigitY.csv", labels, "%d")
    shutil.copy(folder / "TestDigitX.csv", folder / "TestDigitX2.csv")
    return folder


@pytest.fixture(scope="module")
def watched():
    return Watched()


@pytest.fixture(scope="module")
def result(folder, watched):
    return run_hw5(load_images(folder), TINY, watched)


def step(name, wrong):
    """One that gets these of 10,000 test images wrong."""
    return Step(name, Recipe(), None, 0, None, None, np.isin(np.arange(10_000), wrong))


def line(setting, errors):
    """From hold-out errors by value and seed. Test errors are one less those."""
    arrays = {value: np.array(seeds) for value, seeds in errors.items()}
    return Line(setting, {value: Errors(Recipe(), one, 1 - one) for value, one in arrays.items()})


RATES = {
    0.1: [0.2, 0.21, 0.19],
    0.3: [0.02, 0.021, 0.02],
    1: [0.019, 0.03, 0.02],
    3: [0, 0, np.nan],
}


def test_only_the_submitted_committee_trains_on_the_holdout_images(result, watched):
    images, members = result.images, len(result.submitted.network.members)
    assert (len(images.train), len(images.holdout)) == (360, 40)
    assert len(np.unique(np.vstack([images.train.inputs, images.holdout.inputs]), axis=0)) == 400
    assert (
        np.abs(np.bincount(images.holdout.labels) * 9 - np.bincount(images.train.labels)).max() < 10
    )
    assert all(trial.train is images.train for trial in watched.trials[:-members])
    final = watched.trials[-members:]
    assert all(len(trial.train) == 400 for trial in final)
    assert len({trial.recipe.seed for trial in final}) == members > 1
    assert {replace(trial.recipe, seed=0) for trial in final} == {result.preferred.recipe}
    assert result.submitted.holdout is None


def test_the_holdout_set_makes_the_choices(result):
    assert [one.name for one in result.steps] == ["sigmoid", "dense", "convolutional", "committee"]
    assert result.steps[0].holdout[0] == min(one.holdout[0] for one in result.finalists)
    assert result.preferred.holdout[0] == min(one.holdout[0] for one in result.steps[:-1])
    best = min(result.grid, key=lambda one: one.holdout.mean())
    assert result.finalists[0].recipe.rate == best.recipe.rate


def test_test_labels_that_favour_another_network_change_no_choice(result):
    rival = next(one for one in reversed(result.steps[:-1]) if one is not result.preferred)
    test = replace(result.images.test, labels=rival.test_scores.argmax(axis=1))
    misled = run_hw5(replace(result.images, test=test), TINY, Runner(cache=None))
    assert misled.preferred.test_error.value > 0
    assert [one.recipe for one in misled.finalists] == [one.recipe for one in result.finalists]
    assert [one.recipe for one in misled.steps] == [one.recipe for one in result.steps]
    assert np.array_equal(misled.submitted.test_scores, result.submitted.test_scores)


def test_each_error_belongs_to_its_own_images_and_epochs(result):
    sigmoid, images = result.steps[0], result.images
    chosen = next(one for one in result.finalists if one.recipe == sigmoid.recipe)
    wrong = sigmoid.network.probabilities(images.test.inputs).argmax(axis=1) != images.test.labels
    assert chosen.test[0] == sigmoid.test_error.value == wrong.mean()
    base = result.sweeps["units"].errors[128]
    assert np.array_equal(result.sweeps["epochs"].errors[TINY.base.epochs].holdout, base.holdout)


def test_a_sweep_ranks_by_holdout_error_and_names_what_seeds_cannot_tell_apart():
    rates = line("rate", RATES)
    assert (rates.ranked, rates.rivals) == ([0.3, 1, 0.1], [1])


def test_a_gain_must_survive_the_correction():
    """Six images one way have p = 0.031 alone, and twice that here."""
    wrong = [range(100), range(40), range(80), range(74), range(74)]
    gains = gains_of([step("", one) for one in wrong])
    assert [(one.mended, one.broken) for one in gains] == [(60, 0), (0, 40), (6, 0), (0, 0)]
    assert [one.verdict for one in gains] == ["better", "worse", "cannot tell", "cannot tell"]
    assert gains[2].p == 4 / 2**6


def test_ours_is_lower_than_published_only_beyond_the_luck_of_the_images():
    entries = beside_published([step("sigmoid", range(290)), step("committee", range(27))])
    assert [one.percent for one in entries] == [4.7, 2.95, 1.6, 0.23]
    assert [one.verdict for one in entries] == ["better", "cannot tell", "worse", "cannot tell"]


def test_the_report_words_each_conclusion_the_right_way(result):
    errors = 290, 40, 80, 78
    steps = [
        replace(one, wrong=np.arange(10_000) < count)
        for one, count in zip(result.steps, errors, strict=True)
    ]
    made_up = replace(
        result,
        images=replace(result.images, name="MNIST"),
        sweeps={**result.sweeps, "rate": line("rate", RATES)},
        steps=steps,
        gains=gains_of(steps),
        published=beside_published(steps),
    )
    files = hw5.build(made_up, Options())
    text = " ".join(files["hw5.tex"].decode().replace("~", " ").replace("\\%", "%").split())
    for words in (
        "lowest at 0.3 (2.03%; test 97.97%) and highest at 0.1 (20.00%; test 80.00%)",
        "we cannot tell 0.3 from 1. Training diverged at 3.",
        "the ReLU network puts 250 test digits right and 0 wrong: it is better",
        "the convolutional net puts 0 test digits right and 40 wrong: it is worse",
        "puts 2 test digits right and 0 wrong: we cannot tell",
        "4.7% & sigmoid & 2.90% & lower",
        "1.6% & sigmoid & 2.90% & higher",
        "included. Its test error is 0.78%",
        "trials that were scored on MNIST's test set",
        "a little optimistic",
        "on all 400 images, the hold-out ones included",
        "0.1 & 20.00 ± 1.00 & 80.00 ± 1.00",
    ):
        assert words in text
    rows = list(csv.reader(io.StringIO(files["figures/hw5/rate.csv"].decode())))
    means = {row[0]: float(row[2]) for row in rows if row[1] == "0.1"}
    assert means == pytest.approx({"Hold-out": 0.2, "Test": 0.8})


def test_a_killed_study_resumes_and_saves_the_model_that_made_its_predictions(
    nnet, folder, empty_cache, tmp_path
):
    def finished():
        return {path: path.stat().st_ino for path in (empty_cache / "runs").glob("[!.]*")}

    out = tmp_path / "out"
    command = ["hw5", "--quick", "--data", folder, "--out", out]
    with subprocess.Popen([COMMAND, *command]) as process:
        while len(finished()) < 5 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    early = finished()
    assert not out.exists()
    assert nnet(*command).returncode == 0
    assert early.items() < finished().items()

    answers = load_model(out / "hw5.npz").predict(folder / "TestDigitX.csv")
    for name in "TestDigitX", "TestDigitX2":
        assert (out / f"{name}.predictions.csv").read_text().split() == list(map(str, answers))
    error = np.mean(answers.astype(int) != np.loadtxt(folder / "TestDigitY.csv"))
    text = pdf_text(out / "hw5.pdf")
    assert error < 0.4 and f"included. Its test error is {error:.2%}" in text
    assert all(words in text for words in ("quick version", "on 360 images", "not independent"))
    assert not any(word in text for word in ("on the MNIST", "digit", "LeCun", "optimistic"))


def test_the_bundled_digits_are_recognised_and_sampled():
    images = load_images(ROOT / "data" / "mnist", 100)
    assert (images.name, len(images.train), len(images.holdout)) == ("MNIST", 90, 10)


def test_a_folder_without_the_files_is_refused(nnet, tmp_path):
    write_images(tmp_path)[1].unlink()
    assert_refused(nnet("hw5", "--data", tmp_path), "TrainDigitY.csv")
