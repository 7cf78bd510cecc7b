"""Every small file in cases/ has the outcome that cases.json states."""

import json
import math
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from nnet.cli import train
from nnet.core.errors import NnetError

FOLDER = Path(__file__).parent / "cases"
CASES = {case["name"]: case for case in json.loads((FOLDER / "cases.json").read_bytes())}
EPOCHS = 3


def named(*kinds):
    return [name for name, case in CASES.items() if case["kind"] in kinds]


@pytest.fixture
def run(capsys, caplog, monkeypatch):
    """The training command's outcome. It runs in this process, which is ten times quicker."""
    monkeypatch.chdir(FOLDER)

    def run_case(name):
        caplog.clear()
        errors = []
        try:
            train.run(["0.1", "3", str(EPOCHS), CASES[name]["train"], CASES[name]["test"]])
        except NnetError as error:
            errors.append(str(error))
        messages = "\n".join(caplog.messages + errors)
        return CompletedProcess(name, len(errors), capsys.readouterr().out, messages)

    return run_case


def predictions(result):
    return [line.split("\t") for line in result.stdout.splitlines()[EPOCHS:-1]]


@pytest.mark.parametrize("name", named("clean", "runs"))
def test_runs(run, name):
    result = run(name)
    assert result.returncode == 0, result.stderr
    assert len(predictions(result)) == CASES[name]["test_rows"]
    assert all(math.isfinite(float(field)) for field in result.stdout.split() if field != "?")


@pytest.mark.parametrize("name", named("same"))
def test_gives_the_numbers_of_its_clean_twin(run, name):
    result = run(name)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == run(CASES[name]["same_as"]).stdout


@pytest.mark.parametrize("name", named("refused"))
def test_is_refused_in_one_line(run, name):
    result = run(name)
    assert result.returncode != 0
    assert result.stdout == ""
    [message] = result.stderr.splitlines()
    assert all(mention in message for mention in CASES[name]["mentions"])


def test_csv_and_arff_give_the_same_numbers(run):
    assert run("clean-csv").stdout == run("clean-arff").stdout != ""


def test_constant_columns_do_not_saturate_the_outputs(run):
    assert all(0.01 < float(row[0]) < 0.99 for row in predictions(run("constant-column")))


def test_unlabelled_rows_are_neither_right_nor_wrong(run):
    assert run("unlabelled-test").stdout.splitlines()[-1] == "0\t0"


def test_a_new_category_is_mentioned(run):
    assert "'violet'" in run("csv-new-category").stderr
