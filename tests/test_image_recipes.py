"""The recipes for images fit any shape, keep to their time, and learn from few images."""

import math

import numpy as np
import pytest

from nnet.core.architecture import design
from nnet.core.dataset import Dataset
from nnet.core.training import train
from nnet.experiments.image_recipes import (
    COST_PER_SECOND,
    DISTORTIONS,
    digit_committee,
    image_recipe,
)
from nnet.experiments.runs import cost_of

SHAPES = [(1, 1, 1), (5, 300, 3), (8, 8, 1), (12, 23, 1), (28, 28, 1), (52, 72, 3), (440, 440, 3)]


def seconds_of(recipe, images):
    blank = Dataset(np.empty((0, math.prod(recipe.image_shape))), np.empty(0, int), ("a", "b"))
    return cost_of(recipe, design(recipe, blank), images) / COST_PER_SECOND


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("images", [2, 12, 1601, 60_000])
@pytest.mark.parametrize("seconds", [0.2, 50, 700])
def test_a_recipe_keeps_to_its_time_to_the_nearest_epoch(shape, images, seconds):
    for distortion in DISTORTIONS:
        recipe = image_recipe(shape, images, seconds, distortion)
        taken = seconds_of(recipe, images)
        assert recipe.epochs == 1 or taken * (1 - 0.5 / recipe.epochs) <= seconds


def test_more_time_buys_a_wider_network_and_is_used():
    short, long = (image_recipe((28, 28, 1), 60_000, seconds) for seconds in (100, 700))
    assert sum(short.conv) < sum(long.conv)
    assert seconds_of(long, 60_000) == pytest.approx(700, rel=0.05)


def test_only_the_named_distortion_is_used():
    recipes = [image_recipe((28, 28, 1), 1000, 5, distortion) for distortion in DISTORTIONS]
    used = [(one.shift > 0, one.mirror, one.affine > 0) for one in recipes]
    assert used == [(True, "none", False), (True, "average", False), (False, "none", True)]


def test_the_last_batch_is_never_tiny():
    for images in range(2, 700):
        size = image_recipe((8, 8, 1), images, 1).batch_size
        assert size > 1 and (images % size or size) >= size / 3


def test_a_committee_shares_its_time_among_seeds():
    members = digit_committee((28, 28, 1), 60_000, 640)
    assert len({one.seed for one in members}) == len(members) > 1
    assert sum(seconds_of(one, 60_000) for one in members) == pytest.approx(640, rel=0.1)


def test_a_dozen_images_are_enough_to_tell_rows_from_columns():
    random, labels = np.random.default_rng(0), np.arange(112) % 2
    images = random.normal(0, 0.3, (112, 24, 24)) + random.normal(size=(112, 1, 24))
    images[labels == 1] = images[labels == 1].transpose(0, 2, 1)
    data = Dataset(images.reshape(112, -1).astype(np.float32), labels, ("columns", "rows"))
    *_, last = train(image_recipe((24, 24, 1), 12, 0.3), data, rows=np.arange(12))
    assert (last.network.outputs(data.inputs[12:]).argmax(axis=1) == labels[12:]).mean() > 0.95
