"""The bundled data is what its README says."""

import gzip
import hashlib
import io
import pickle

import numpy as np
import pytest

from nnet.core.encoding import Encoder
from nnet.core.readers import read_images, read_table, read_test_table
from nnet.data import FOLDER
from nnet.data.rebuild import ArrayUnpickler

MNIST_MD5 = {
    "train-images-idx3-ubyte.gz": "6bbc9ace898e44ae57da46a324031adb",
    "train-labels-idx1-ubyte.gz": "a25bea736e30d166cdddb491f175f624",
    "t10k-images-idx3-ubyte.gz": "2646ac647ad5339dbf082846283269ea",
    "t10k-labels-idx1-ubyte.gz": "27ae3e4e09519cfbb04c329615203637",
}


@pytest.mark.parametrize(
    ("name", "classes", "train_counts", "test_counts", "inputs"),
    [
        ("heart", ("negative", "positive"), [108, 92], [56, 47], 25),
        ("lymph", ("metastases", "malign_lymph"), [57, 43], [24, 18], 58),
    ],
)
def test_tables(name, classes, train_counts, test_counts, inputs):
    train = read_table(FOLDER / f"{name}_train.arff")
    test = read_test_table(FOLDER / f"{name}_test.arff", train.schema)
    assert [(one.name, one.categories) for one in test.schema.attributes] == [
        (one.name, one.categories) for one in train.schema.attributes
    ]
    assert train.schema.classes == classes
    assert np.bincount(train.target.values).tolist() == train_counts
    assert np.bincount(test.target.values).tolist() == test_counts
    assert Encoder.fit(train).width == inputs


def test_lymph_has_three_thermometers():
    encoder = Encoder.fit(read_table(FOLDER / "lymph_train.arff"), thermometer=True)
    assert sum(coding.thermometer for coding in encoder.codings) == 3


@pytest.mark.parametrize(("name", "md5"), MNIST_MD5.items())
def test_mnist_is_the_standard_one(name, md5):
    assert hashlib.md5(gzip.decompress((FOLDER / "mnist" / name).read_bytes())).hexdigest() == md5


def test_mnist_agrees_with_the_courses_copy(shared):
    ours, theirs = FOLDER / "mnist", shared / "course" / "digits"
    idx = read_images(ours / "t10k-images-idx3-ubyte.gz", ours / "t10k-labels-idx1-ubyte.gz")
    text = read_images(theirs / "TestDigitX.csv.gz", theirs / "TestDigitY.csv.gz")
    assert np.array_equal(idx.labels, text.labels)
    assert np.abs(idx.inputs - text.inputs).max() < 1e-6


def test_the_rebuild_unpickles_nothing_but_arrays():
    with pytest.raises(pickle.UnpicklingError, match="not allowed"):
        ArrayUnpickler(io.BytesIO(pickle.dumps(print))).load()
