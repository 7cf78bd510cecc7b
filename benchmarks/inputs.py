"""The data that the benchmark trains on: training and test sets, all in float32."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from nnet.core.dataset import Dataset
from nnet.core.encoding import Encoder
from nnet.core.readers import read_images, read_table, read_test_table
from nnet.data import FOLDER
from nnet.experiments.hw5.data import data_files

FASHION = Path("/usr/share/datasets/fashion-mnist")
MNIST = FOLDER / "mnist"
HEART = FOLDER / "heart_train.arff", FOLDER / "heart_test.arff"
Pair = tuple[Dataset, Dataset]


def heart() -> Pair:
    table = read_table(HEART[0])
    encoder = Encoder.fit(table)
    train, test = map(encoder.encode, (table, read_test_table(HEART[1], table.schema)))
    train, test = (replace(one, inputs=one.inputs.astype(np.float32)) for one in (train, test))
    return train, test


@cache
def _images(folder: Path) -> Pair:
    files = data_files(folder)
    return read_images(files[0], files[1]), read_images(files[2], files[3])


def mnist() -> Pair:
    return _images(MNIST)


def fashion() -> Pair:
    return _images(FASHION)


def dense_table(rows: int = 128_000, columns: int = 54, classes: int = 7) -> Pair:
    """Standard normal columns, with classes from a random network that a student can learn."""
    random = np.random.default_rng(0)
    inputs = random.standard_normal((rows + 10_000, columns), np.float32)
    hidden = np.tanh(inputs @ random.normal(0, columns**-0.5, (columns, 16)))
    labels = (hidden @ random.normal(size=(16, classes))).argmax(axis=1)
    data = Dataset(inputs, labels, tuple(map(str, range(classes))))
    return data.take(slice(rows)), data.take(slice(rows, None))


def standardised_mnist() -> Pair:
    """With no zeros left to skip."""
    train, test = (replace(one, inputs=(one.inputs - 0.13) / 0.31) for one in mnist())
    return train, test
