"""Public ARFF files have the shape that Weka finds in them, and all of them train."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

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
        assert sheet.matrix.shape == (int(entry["attributes"]), int(entry["rows"])), path.name
        assert len(sheet.declarations[-1].categories) == int(entry["declared_classes"] or 0)
        assert np.isnan(sheet.matrix).any() == (entry["has_missing"] == "yes"), path.name


def test_every_file_trains(corpus, nnet):
    def run(path):
        options = ["--target", TARGETS[path.name]] if path.name in TARGETS else []
        return nnet("0.1", "2", "1", path, path, *options)

    with ThreadPoolExecutor(2) as pool:
        for entry, result in zip(corpus.values(), pool.map(run, corpus), strict=True):
            assert result.returncode == 0, result.stderr
            assert len(result.stdout.splitlines()) == int(entry["rows"]) + 2, entry["file"]
            assert not re.search("nan|inf", result.stdout), entry["file"]


def test_five_declared_classes_of_which_two_are_used_are_binary(shared):
    assert len(read_table(shared / "corpus" / "heart.c.arff").schema.classes) == 2
