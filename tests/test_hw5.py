"""The hw5 study, on small made-up images."""

import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from conftest import COMMAND, ROOT, assert_refused, contents, pdf_text, write_images

from nnet.experiments.hw5.data import load_images
from nnet.experiments.hw5.settings import QUICK
from nnet.experiments.hw5.study import run_hw5
from nnet.experiments.runner import Runner
from nnet.report import hw5
from nnet.report.document import Options


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    shutil.copy(write_images(folder, (600, 60))[2], folder / "TestDigitX2.csv.gz")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return run_hw5(load_images(folder), QUICK, Runner())


def test_the_holdout_images_are_not_trained_on(result):
    train, holdout = result.images.train.inputs, result.images.holdout.inputs
    assert (len(train), len(holdout)) == (540, 60)
    assert len(np.unique(np.vstack([train, holdout]), axis=0)) == 600


def test_the_holdout_set_makes_the_choices(result):
    assert result.steps[0].holdout_error == min(point.score for point in result.finalists)
    assert result.submitted.holdout_error == min(step.holdout_error for step in result.steps)


def test_wrong_test_labels_change_no_choice(result):
    test = replace(result.images.test, labels=(result.images.test.labels + 1) % 3)
    misled = run_hw5(replace(result.images, test=test), QUICK, Runner())
    assert misled.submitted.test_error.value > 0.8 > 0.2 > result.submitted.test_error.value
    assert [one.recipe for one in misled.finalists] == [one.recipe for one in result.finalists]
    assert [one.recipe for one in misled.steps] == [one.recipe for one in result.steps]
    assert np.array_equal(misled.submitted.test_scores, result.submitted.test_scores)


def test_the_report_on_other_images_does_not_call_them_digits(result, tmp_path):
    files = hw5.build(result, Options())
    (tmp_path / "hw5.pdf").write_bytes(files["hw5.pdf"])
    text = pdf_text(tmp_path / "hw5.pdf")
    assert all(words in text for words in ("quick version", "on 540 images", "not independent"))
    assert not any(word in text for word in ("on the MNIST", "digit", "LeCun"))
    expected = "".join(f"{best}\n" for best in result.submitted.test_scores.argmax(axis=1))
    assert files["TestDigitX.predictions.csv"].decode() == expected
    assert files["TestDigitX2.predictions.csv"].decode() == expected


def test_a_killed_study_resumes_and_gives_the_same_results(nnet, folder, empty_cache, tmp_path):
    def finished():
        return {path: path.stat().st_mtime_ns for path in (empty_cache / "runs").glob("[!.]*")}

    def results(name):
        """All but the files that state training times, which are measured."""
        files = contents(tmp_path / name)
        return {key: value for key, value in files.items() if key.endswith((".csv", ".png"))}

    command = ["hw5", "--quick", "--data", folder, "--out"]
    with subprocess.Popen([COMMAND, *command, tmp_path / "resumed"]) as process:
        while len(finished()) < 5 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    early = finished()
    assert not (tmp_path / "resumed").exists()
    assert nnet(*command, tmp_path / "resumed").returncode == 0
    assert early.items() < finished().items()

    shutil.rmtree(empty_cache / "runs")
    nnet(*command, tmp_path / "whole")
    assert results("resumed") == results("whole")


def test_the_quick_study_of_mnist_stands_beside_published_results(nnet, tmp_path):
    assert nnet("hw5", "--quick", "--out", tmp_path).returncode == 0
    text = pdf_text(tmp_path / "hw5.pdf")
    assert all(words in text for words in ("MNIST digits", "LeNet-5", "ours on 2,700"))
    labels = load_images(ROOT / "data" / "mnist", 100).test.labels
    error = np.mean(np.loadtxt(tmp_path / "TestDigitX.predictions.csv") != labels)
    assert error < 0.1
    assert f"prefers. Its test error is {error:.2%}" in text


def test_a_folder_without_the_files_is_refused(nnet, tmp_path):
    write_images(tmp_path)[1].unlink()
    assert_refused(nnet("hw5", "--data", tmp_path), "TrainDigitY.csv")
