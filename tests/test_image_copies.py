"""Copies and near-copies of images, and the division that keeps them on one side."""

import io

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image, ImageChops, ImageEnhance, ImageOps
from sklearn.datasets import load_digits, load_sample_image

from nnet.core.dataset import Dataset
from nnet.core.errors import NnetError
from nnet.core.image_encoding import ImageEncoder
from nnet.core.images import Images
from nnet.core.readers import read_images
from nnet.experiments.images import copies
from nnet.experiments.images.cautions import cautions_about_test, unshared_error
from nnet.experiments.images.division import keep_apart, set_aside
from nnet.experiments.plan import Plan


def saved_again(image):
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return Image.open(file)


CHANGES = [
    Image.Image.copy,
    saved_again,
    ImageOps.mirror,
    lambda image: image.resize((45, 45)).resize(image.size),
    lambda image: ImageEnhance.Brightness(image).enhance(1.1),
    lambda image: ImageChops.offset(image, 1, -1),
    lambda image: saved_again(ImageOps.mirror(ImageChops.offset(image, 2, 0))),
]


@pytest.fixture(scope="module")
def digits():
    folder = ROOT / "data" / "mnist"
    data = read_images(folder / "t10k-images-idx3-ubyte.gz", folder / "t10k-labels-idx1-ubyte.gz")
    return (data.inputs[:1500] * 256).astype(np.uint8).reshape(-1, 28, 28), data.labels[:1500]


@pytest.fixture(scope="module")
def photographs():
    photo = load_sample_image("china.jpg")
    tiles = [photo[y : y + 64, x : x + 64] for y in (200, 270, 340) for x in range(0, 560, 70)]
    return np.array(tiles), np.arange(len(tiles)) % 2


def as_images(pixels, labels):
    shape, classes = (*pixels.shape[1:], 1)[:3], tuple(map(str, range(max(labels) + 1)))
    flat = pixels.reshape(len(pixels), -1) / np.float32(256)
    return Images("set", flat.astype(np.float32), shape, np.asarray(labels), classes)


def groups_of(pixels, labels, cores=1):
    images = as_images(pixels, labels)
    data = Dataset(images.pixels, images.labels, images.classes, images.shape)
    return copies.find_copies([data], cores).groups.tolist()


def with_copies(pixels, labels, count):
    """The images, then each change of the first `count`; and the original of each."""
    made = [
        np.asarray(change(Image.fromarray(one))) for change in CHANGES for one in pixels[:count]
    ]
    originals = np.array([*range(len(pixels)), *[*range(count)] * len(CHANGES)])
    return np.concatenate([pixels, made]), labels[originals], originals


@pytest.mark.parametrize("kind", ["digits", "photographs"])
def test_every_copy_joins_its_original_and_nothing_else_does(request, kind):
    pixels, labels, originals = with_copies(*request.getfixturevalue(kind), 20)
    assert groups_of(pixels, labels, cores=2) == originals.tolist()


def test_copies_are_found_when_a_class_outgrows_the_window(digits, monkeypatch):
    monkeypatch.setattr(copies, "REACH", 150)
    monkeypatch.setattr(copies, "ROWS_AT_ONCE", 32)
    pixels, labels, originals = with_copies(digits[0][:800], np.zeros(800, int), 10)
    assert groups_of(pixels, labels) == originals.tolist()


def test_tiny_digits_that_look_alike_are_no_copies():
    small = load_digits()
    assert groups_of(small.images, small.target) == list(range(len(small.target)))


def test_a_class_that_is_all_one_picture_is_not_one_group():
    squares = np.zeros((30, 28, 28))
    for number, square in enumerate(squares):
        square[8 + number % 5 : 16 + number % 5, 8 + number // 5 : 16 + number // 5] = 255
    assert groups_of(squares, np.zeros(30, int)) == list(range(30))


def test_blank_images_and_mirror_images_of_another_class_stay_apart(digits):
    pixels = np.array(
        [digits[0][0], digits[0][0][:, ::-1], *(np.full((28, 28), v) for v in (0, 9))]
    )
    assert groups_of(pixels, [0, 1, 0, 0]) == [0, 1, 2, 3]


def test_copies_stay_on_one_side(digits):
    pixels, labels, originals = with_copies(digits[0][:100], digits[1][:100], 40)
    division = set_aside(as_images(pixels, labels), None, Plan(), 1)
    train, test = (
        {originals[int(n) - 1] for n in p.names} for p in (division.train, division.test)
    )
    assert not train & test
    assert len(train | test) == 100
    assert abs(len(division.test) / len(pixels) - 0.2) < 0.02
    assert "(280 in all)" in division.text
    assert set_aside(as_images(pixels, labels), None, Plan(group="none"), 1).copies == 0


def test_scaling_is_fitted_on_the_training_images_alone(digits):
    images = as_images(digits[0][:50], digits[1][:50] % 2)
    division = set_aside(images, None, Plan(), 1)
    assert np.mean(division.train.data.inputs**2) == pytest.approx(1, abs=1e-5)
    assert division.encoder != ImageEncoder.fit(images)


def test_a_class_of_one_picture_is_trained_on_and_a_conflict_is_named(digits):
    pixels = digits[0][[*range(20), 0]]
    for seed in range(5):
        division = set_aside(
            as_images(pixels, [*[0] * 10, *range(1, 11), 10]), None, Plan(seed=seed), 1
        )
        assert set(division.test.data.labels) == {0}
    assert "'1' and '21'" in division.cautions[0].text
    with pytest.raises(NnetError, match="no class has two different pictures"):
        set_aside(as_images(pixels[:10], range(10)), None, Plan(), 1)


def test_copies_among_given_test_images_are_a_caution(digits):
    pixels, labels, _ = with_copies(digits[0][:300], digits[1][:300], 1)
    train, tests = as_images(pixels[:200], labels[:200]), as_images(pixels[200:], labels[200:])
    division = keep_apart(train, tests, ImageEncoder.fit(train), Plan(), 1)
    unshared = unshared_error(division, np.arange(107) < 25)
    (caution,) = cautions_about_test(division, unshared)
    assert "7 of the 107 test images, such as '101'" in caution.text
    assert "others the error is 25.0%" in caution.text
    clean = keep_apart(train, tests.take(np.arange(100)), division.encoder, Plan(), 1)
    assert not list(cautions_about_test(clean, None))
