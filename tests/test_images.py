"""Images and their label files, as CSV and as IDX."""

import gzip
import struct

import numpy as np
import pytest

from nnet.core.errors import NnetError
from nnet.core.readers import read_images

THREE = "0.5,0.25\n0.0,1.0\n1,0\n"


def idx(values, code=0x08, dtype="u1"):
    values = np.asarray(values, dtype)
    header = struct.pack(f">4B{values.ndim}I", 0, 0, code, values.ndim, *values.shape)
    return header + values.tobytes()


@pytest.fixture
def read(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def read_content(images, labels=None, classes=None):
        return read_images(write("X", images), labels and write("Y", labels), classes)

    return read_content


@pytest.mark.parametrize("form", ["%.6f", "%.1f", "%010.6f", "%.9f", "%g", "%.18e"])
def test_values_are_those_of_loadtxt(tmp_path, form):
    path = tmp_path / "X.csv.gz"
    np.savetxt(path, np.random.default_rng(0).random((700, 50)), form, ",")
    data = read_images(path)
    assert data.inputs.dtype == np.float32
    assert np.array_equal(data.inputs, np.loadtxt(path, np.float32, delimiter=","))
    assert (set(data.labels), data.classes, data.image_shape) == ({-1}, (), None)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + THREE.replace("\n", "\r\n"),
        THREE.replace(",", " "),
        THREE + "\xa0",
        THREE.replace(",", ";").replace(".", ","),
        THREE.replace("\n", ",\n\n"),
        "Digits\npixel0,pixel1\n" + THREE.rstrip(),
    ],
)
def test_spellings_of_the_same_images(read, text):
    assert read(text).inputs.tolist() == [[0.5, 0.25], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("shape", "image_shape"), [((2, 3, 4), (3, 4, 1)), ((2, 2, 2, 3), (2, 2, 3)), ((2, 12), None)]
)
def test_idx_bytes_are_divided_by_256(read, shape, image_shape):
    data = read(gzip.compress(idx(np.arange(24).reshape(shape))), idx([7, 3]))
    assert np.array_equal(data.inputs, np.arange(24).reshape(2, 12) / 256)
    assert (data.image_shape, data.classes) == (image_shape, ("3", "7"))
    assert data.labels.tolist() == [1, 0]


def test_idx_floats_are_used_as_they_are(read):
    assert read(idx([[1.5, -2]], 0x0E, ">f8")).inputs.tolist() == [[1.5, -2]]


@pytest.mark.parametrize(
    "labels", ["10\n2\n10\n", "1.0e+01\r\n2.0\r\n10", "digit\n10\n2\n10\n\n", idx([10, 2, 10])]
)
def test_spellings_of_the_same_labels(read, labels):
    data = read(THREE, labels)
    assert (data.labels.tolist(), data.classes) == ([1, 0, 1], ("2", "10"))


def test_test_labels_follow_the_training_classes(read, caplog):
    data = read(THREE, "dog\nfox\n?\n", ("cat", "dog"))
    assert (data.labels.tolist(), data.classes) == ([1, 2, -1], ("cat", "dog", "fox"))
    assert "count as wrong" in caplog.text
    assert read(THREE, None, ("cat", "dog")).classes == ("cat", "dog")


def test_training_images_without_a_label_are_skipped(read):
    assert read(THREE, "1\n?\n0\n").inputs.tolist() == [[0.5, 0.25], [1, 0]]


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (THREE, "1\n0\n", "Y: 2 labels for the 3 images in .*X"),
        (THREE, "1\n0\n1\n0\n", "4 labels for the 3 images"),
        (THREE, THREE, "line 1: expected one label per line"),
        (THREE, "1\n0.5\n0\n", "0.5 is not a whole number"),
        (THREE, "1\nO\n0\n", "line 2, column 'label': 'O'"),
        (THREE, "1\n1\n1\n", "at least two classes"),
        (THREE, idx([[1, 2]] * 3), "images, not labels"),
        (THREE + "1\n", None, "line 4: 1 value, but the first row has 2"),
        ("0.5,0.5\n" * 32_768 + "0.5,0.5,0.5\n", None, "line 32769: 3 values"),
        ("0.5,0.5\n" * 50_000 + "0.5,0.O\n", None, "line 50001, column 2: '0.O'"),
        ("nan,nan\n" + THREE, None, "line 1, column 1: 'nan'"),
        (THREE + "1,1e39\n", None, "line 4, column 2: '1e39'"),
        ("just words\n", None, "no rows of numbers"),
        (gzip.compress(THREE.encode())[:-9], None, "cut off"),
        (idx([1, 2]), None, "labels, not images"),
        (idx([[1, 2]])[:-1], None, "cut off before the end of the 1 x 2 values"),
        (idx([[1, 2]])[:7], None, "cut off inside"),
        (idx([[1, 2]]) + b"\0", None, "holds more than"),
        (idx(np.zeros((0, 4))), None, "empty"),
        (idx([[1, np.nan]], 0x0D, ">f4"), None, "NaN"),
        (b"\0\0\x07\x02", None, "not an IDX header"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_faults(read, images, labels, message):
    with pytest.raises(NnetError, match=message):
        read(images, labels)
