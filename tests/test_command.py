"""`nnet RATE HIDDEN EPOCHS TRAIN TEST`, run as a process."""

import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, HEART, assert_refused, write_images

REFERENCES = ["banknote_0.01_0_10", "banknote_0.01_5_10", "heart_0.05_0_20", "heart_0.05_7_20"]


def numbers(lines):
    return [[float(word) for word in line.split()] for line in lines]


@pytest.mark.parametrize("reference", REFERENCES)
def test_it_matches_the_courses_published_outputs(nnet, shared, reference):
    folder, (name, *settings) = shared / "course" / "reference", reference.split("_")
    files = [folder / f"{name}_{part}.arff" for part in ("train", "test")]
    ours = numbers(nnet(*settings, *files, "--no-shuffle").stdout.splitlines())
    *theirs, _f1 = numbers((folder / f"{reference}.txt").read_text().splitlines())
    for line, expected in zip(ours, theirs, strict=True):
        assert line == pytest.approx(expected, abs=1e-8, rel=0)


def test_stdout_holds_the_three_kinds_of_line_and_nothing_else(nnet):
    done = nnet(0.1, 5, 3, *HEART)
    epoch, row = r"\d\t\d+\.\d{9}\t\d+\t\d+\n", r"[01]\.\d{9}\t[01]\t[01]\n"
    assert re.fullmatch(rf"({epoch}){{3}}({row}){{103}}\d+\t\d+\n", done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    *rows, totals = numbers(done.stdout.splitlines()[3:])
    assert all((activation > 0.5) == predicted for activation, predicted, _ in rows)
    right = sum(predicted == true for _, predicted, true in rows)
    assert totals == [right, 103 - right]


def test_the_seed_decides_the_output(nnet):
    flags = [], ["--seed", 0], ["--seed", 1], ["--no-shuffle"]
    default, same, *others = (nnet(0.1, 5, 2, *HEART, *more).stdout for more in flags)
    assert default == same
    assert len({default, *others}) == 3


def test_classes_can_be_printed_by_name(nnet):
    lines = nnet(0.1, 0, 1, *HEART, "--class-names").stdout.splitlines()[1:-1]
    assert {word for line in lines for word in line.split("\t")[1:]} == {"negative", "positive"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required"),
        (["fast", 5, 1, *HEART], "rate must be a number above 0, not 'fast'"),
        (["nan", 5, 1, *HEART], "rate must be"),
        ([0.1, "5,0", 1, *HEART], "hidden must be"),
        ([0.1, 5, 0, *HEART], "epochs must be"),
        ([0.1, 5, 1, "absent.arff", HEART[1]], "absent.arff"),
        ([0.1, 5, 1, HEART[0], "absent.arff"], "absent.arff"),
        ([0.1, 5, 1, *HEART, "--seed", -1], "seed must be"),
        ([0.1, 5, 1, *HEART, "--sed", 1], "--sed"),
        ([0.1, 5, 1, *HEART, "--conv", "4,4", "--image-shape", "5x5"], "too small"),
        ([0.1, 5, 1, *HEART, "--conv", "4"], "are for images"),
        ([1e200, "9,9", 1, *HEART, "--activation", "relu"], "diverged"),
    ],
)
def test_a_mistake_gets_one_line(nnet, arguments, cause):
    assert_refused(nnet(*arguments), cause)


@pytest.mark.parametrize("command", [[], ["predict"], ["hw3"], ["hw5"], ["study"], ["template"]])
def test_help_shows_examples(nnet, command):
    assert "examples:\n  nnet " in nnet(*command, "--help").stdout


@pytest.mark.parametrize("ending", ["head", "interrupt"])
def test_a_closed_pipe_and_ctrl_c_end_it_quietly(ending):
    command = [COMMAND, "0.1", "20", "1000000", *HEART]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"1\t")
        if ending == "head":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == (141 if ending == "head" else -signal.SIGINT)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no full device to write to")
def test_a_full_stdout_is_one_error():
    with Path("/dev/full").open("w") as full:
        command = [COMMAND, "0.1", "0", "1", *HEART]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "nnet: error: No space left on device\n")


def test_it_imports_no_slow_library(nnet):
    imports = nnet(0.1, 0, 1, *HEART, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    packages = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "numpy" in packages
    assert not packages & {"sklearn", "matplotlib", "numba", "scipy"}


def test_images_with_and_without_test_labels(nnet, tmp_path):
    train, labels, test, test_labels = write_images(tmp_path)
    command = [0.5, 16, 10, train, test, "--labels", labels, "--batch-size", 10]
    *rows, totals = numbers(nnet(*command, "--test-labels", test_labels).stdout.splitlines()[10:])
    assert totals[0] > 0.9 * len(rows)
    assert [true for *_, true in rows] == np.loadtxt(test_labels).tolist()
    assert min(probability for probability, *_ in rows) > 1 / 3

    *blind, totals = nnet(*command).stdout.splitlines()[10:]
    assert blind == [f"{probability:.9f}\t{ours:.0f}\t?" for probability, ours, _ in rows]
    assert totals == "0\t0"
