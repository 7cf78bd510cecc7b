"""Public ARFF files have the shape that Weka finds in them, and all of them train."""

import csv
import re

import pytest

from nnet.cli import train
from nnet.core.readers import read_table
from nnet.core.readers.arff import read_arff

TARGETS = {"wine.arff": "1"}


@pytest.fixture(scope="module")
def corpus(shared):
    with (shared / "corpus" / "index.csv").open() as index:
        return {shared / "corpus" / entry["file"]: entry for entry in csv.DictReader(index)}


def test_shapes_are_wekas(corpus):
    for path, entry in corpus.items():
        sheet = read_arff(path.name, path.read_text("latin-1"))
        columns = [sheet.cells(index).typed for index in range(len(sheet.names))]
        assert (len(columns), len(sheet)) == (int(entry["attributes"]), int(entry["rows"]))
        assert len(columns[-1].categories or ()) == int(entry["declared_classes"] or 0)
        has_missing = any(column.missing.any() for column in columns)
        assert has_missing == (entry["has_missing"] == "yes"), path.name


def test_every_file_trains(corpus, capsys):
    for path, entry in corpus.items():
        options = ["--target", TARGETS[path.name]] if path.name in TARGETS else []
        train.run(["0.1", "2", "1", str(path), str(path), *options])
        printed = capsys.readouterr().out
        assert len(printed.splitlines()) == int(entry["rows"]) + 2, path.name
        assert not re.search("nan|inf", printed), path.name


def test_five_declared_classes_of_which_two_are_used_are_binary(shared):
    assert len(read_table(shared / "corpus" / "heart.c.arff").schema.classes) == 2
