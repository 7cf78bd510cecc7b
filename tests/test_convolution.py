"""The layers for images against finite differences and plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from nnet.core import team
from nnet.core.architecture import design
from nnet.core.dataset import Dataset
from nnet.core.errors import NnetError
from nnet.core.kernels.layers import Convolution, Dense
from nnet.core.model import Model, load_model
from nnet.core.recipe import Recipe
from nnet.core.tracing import trace
from nnet.core.training import train

DEEP = Recipe(
    conv=(16, 16, 32),
    kernel_size=3,
    padding="same",
    pool_after=(1, 3),
    normalisation="batch",
    activation="relu",
    hidden=(),
    image_shape=(14, 19, 3),
    epochs=1,
    batch_size=23,
)
NETWORKS = {
    "deep": DEEP,
    "averaged": replace(DEEP, global_pool="average", activation="silu"),
    "unnormalised": replace(DEEP, normalisation="none", activation="tanh", hidden=(5,)),
    "unpadded": replace(DEEP, conv=(16, 48, 16), padding="none", pool_after=(3,)),
    "first by Winograd": replace(DEEP, conv=(80,), pool_after=(), image_shape=(7, 8, 16)),
    "odd channels": replace(DEEP, conv=(5, 21, 3), global_pool="average", activation="sigmoid"),
    "even filters": replace(DEEP, conv=(3, 40), kernel_size=4, pool_after=(2,)),
    "tiny": replace(DEEP, conv=(16, 16), pool_after=(), image_shape=(1, 2, 1)),
}
ACTIVATIONS = {
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "silu": lambda z: z / (1 + np.exp(-z)),
}


def images_for(recipe, count, dtype=np.float64):
    random = np.random.default_rng(count)
    inputs = random.normal(0.5, size=(count, np.prod(recipe.image_shape)))
    return Dataset(inputs.astype(dtype), np.arange(count) % 3, ("a", "b", "c"))


def trained(recipe, data, threads=1):
    *_, last = train(recipe, data, threads=threads)
    return last.network


def convolve(images, weights, side, padded):
    if padded:
        margins = (side - 1) // 2, side // 2
        images = np.pad(images, [(0, 0), margins, margins, (0, 0)])
    patches = sliding_window_view(images, (side, side), axis=(1, 2)).transpose(0, 1, 2, 4, 5, 3)
    return patches.reshape(*patches.shape[:3], -1) @ weights[:-1] + weights[-1]


def pool(maps):
    count, height, width, channels = maps.shape
    maps = maps[:, : height // 2 * 2, : width // 2 * 2]
    return maps.reshape(count, height // 2, 2, width // 2, 2, channels).max(axis=(2, 4))


def probabilities(recipe, weights, inputs, kept=1):
    """As in training: the batch is normalised by its own statistics."""
    values, matrices = inputs.reshape(-1, *recipe.image_shape), iter(weights)
    activate = ACTIVATIONS[recipe.activation]
    for number in range(1, len(recipe.conv) + 1):
        values = convolve(values, next(matrices), recipe.kernel_size, recipe.padding == "same")
        values = pool(values) if number in recipe.pool_after else values
        if recipe.normalisation == "batch":
            scales, shifts = next(matrices)
            values = (values - values.mean((0, 1, 2))) / np.sqrt(values.var((0, 1, 2)) + 1e-5)
            values = abs(scales) * values + shifts
        values = activate(values)
    values = values.mean((1, 2)) if recipe.global_pool == "average" else values
    values = values.reshape(len(inputs), -1) * kept
    *hidden, output = matrices
    for matrix in hidden:
        values = activate(values @ matrix[:-1] + matrix[-1])
    powers = np.exp(values @ output[:-1] + output[-1])
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.fixture
def uneven_scales(monkeypatch):
    """Scales of 1 and shifts of 0 would hide mistakes, above all with a scale's sign."""

    def start(layer, start):
        return [start.random.normal(size=(2, layer.image[2])), np.ones((2, layer.image[2]))]

    monkeypatch.setattr("nnet.core.kernels.layers.Normalisation.start", start)


def traced(recipe, data, part):
    return [matrix for layer in trace(recipe, data) for matrix in getattr(layer, part).values()]


def assert_gradients_are_right(recipe, data, kept=1):
    weights, random = traced(recipe, data, "weights"), np.random.default_rng(0)

    def loss():
        chances = probabilities(recipe, weights, data.inputs, kept)
        return -np.log(chances[np.arange(len(data)), data.labels]).mean()

    for matrix, gradient in zip(weights, traced(recipe, data, "gradients"), strict=True):
        assert abs(gradient).max() > 1e-6
        for _ in range(2):
            nudge = 1e-8 * random.normal(size=matrix.shape)
            matrix += nudge
            above = loss()
            matrix -= 2 * nudge
            measured = (above - loss()) / 2
            matrix += nudge
            assert (gradient * nudge).sum() == pytest.approx(measured, rel=1e-5, abs=1e-14)


@pytest.mark.parametrize("batch", [2, 23])
@pytest.mark.parametrize("name", NETWORKS)
def test_gradients_match_finite_differences(uneven_scales, name, batch):
    assert_gradients_are_right(NETWORKS[name], images_for(NETWORKS[name], batch))


def test_the_networks_above_take_both_routes():
    def routes(name):
        layers = design(NETWORKS[name], images_for(NETWORKS[name], 3)).layers
        return [bool(one.winograd_multiplications) for one in layers if type(one) is Convolution]

    assert routes("deep") == routes("unpadded") == [False, True, True]
    assert routes("first by Winograd") == [True]
    assert routes("odd channels") == [False, False, False]


@pytest.mark.parametrize("name", NETWORKS)
def test_single_precision_gives_nearly_the_same_gradients(name):
    recipe = replace(NETWORKS[name], activation="tanh")
    single, double = (
        traced(recipe, images_for(recipe, 5, dtype), "gradients")
        for dtype in (np.float32, np.float64)
    )
    for ours, exact in zip(single, double, strict=True):
        assert abs(ours - exact).max() < 1e-3 * abs(exact).max()


def test_dropout_before_the_output_layer_has_the_right_gradient():
    recipe = replace(DEEP, dropout=0.25, activation="tanh")
    data = images_for(recipe, 6)
    dropout = trace(recipe, data)[-2]
    kept = dropout.outputs / dropout.inputs
    assert set(kept.round(6).flat) == {0, round(1 / 0.75, 6)}
    assert (kept == 0).mean() == pytest.approx(0.25, abs=0.04)
    assert_gradients_are_right(recipe, data, kept)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_folded_network_predicts_as_it_did_in_training(uneven_scales, name):
    """With one batch and steps too small to matter, the running statistics are the batch's."""
    recipe = replace(NETWORKS[name], rate=1e-30, epochs=3, dropout=0.0)
    data = images_for(recipe, 23)
    network, expected = trained(recipe, data), traced(recipe, data, "weights")
    assert np.allclose(network.outputs(data.inputs), probabilities(recipe, expected, data.inputs))


def test_running_statistics_forget_the_start_of_training():
    recipe = replace(DEEP, epochs=150, rate=0.02, schedule="one-cycle", label_smoothing=0.5)
    data = images_for(recipe, 23, np.float32)
    chances = trained(recipe, data).outputs(data.inputs)[np.arange(23), data.labels]
    assert chances == pytest.approx(0.5 + 0.5 / 3, abs=0.05)


@pytest.mark.parametrize("settings", [{"momentum": 0.9}, {"optimiser": "adamw"}, {}])
@pytest.mark.parametrize("name", ["deep", "odd channels"])
def test_the_number_of_threads_changes_nothing(monkeypatch, name, settings):
    """The last batch is so short that some threads get none of it."""
    monkeypatch.setattr(team, "MULTIPLICATIONS_PER_THREAD", 1)
    recipe = replace(NETWORKS[name], batch_size=64, rate=0.01, dropout=0.2, **settings)
    recipe = replace(recipe, shift=2, cutout=3, mirror="average", affine=0.1)
    data = images_for(recipe, 131, np.float32)
    alone, *others = (trained(recipe, data, threads) for threads in (1, 2, 3))
    for threads, network in enumerate(others, start=2):
        assert np.array_equal(network.parameters, alone.parameters)
        assert np.array_equal(network.outputs(data.inputs, threads), alone.outputs(data.inputs, 1))


def test_a_model_file_holds_only_convolutions_and_dense_layers(tmp_path):
    recipe = replace(DEEP, dropout=0.1, mirror="average", holdout=0.2)
    data = images_for(recipe, 30, np.float32)
    network = trained(recipe, data)
    (tmp_path / "model.npz").write_bytes(Model(network, recipe, data.classes).to_bytes())
    loaded = load_model(tmp_path / "model.npz")
    assert [type(one) for one in loaded.network.architecture.layers] == [*[Convolution] * 3, Dense]
    assert loaded.recipe == recipe
    assert np.array_equal(loaded.network.outputs(data.inputs), network.outputs(data.inputs))


def test_averaging_gives_the_mean_for_an_image_and_its_mirror_image(monkeypatch):
    monkeypatch.setattr("nnet.core.network.MIRRORED_VALUES", 8000)
    data = images_for(DEEP, 23)
    plain, averaging = (trained(replace(DEEP, mirror=how), data) for how in ("train", "average"))
    mirrored = np.flip(data.inputs.reshape(-1, *DEEP.image_shape), 2).reshape(23, -1)
    expected = (plain.outputs(data.inputs) + plain.outputs(mirrored)) / 2
    assert np.allclose(averaging.outputs(data.inputs), expected)
    assert not np.allclose(plain.outputs(data.inputs), expected)


PICTURE = np.arange(1.0, 1 + 7 * 9 * 2).reshape(7, 9, 2)


def as_seen_in_training(**distortion):
    data = Dataset(np.tile(PICTURE.ravel(), (1500, 1)), np.arange(1500) % 2, ("a", "b"))
    recipe = Recipe(hidden=(), image_shape=PICTURE.shape, **distortion)
    return trace(recipe, data)[0].inputs.reshape(-1, *PICTURE.shape)


def as_set(images):
    return {np.ascontiguousarray(image).tobytes() for image in images}


def test_shifts_are_all_those_within_the_limit_and_bring_in_zeros():
    framed = np.pad(PICTURE, [(2, 2), (2, 2), (0, 0)])
    shifted = [framed[y : y + 7, x : x + 9] for y in range(5) for x in range(5)]
    assert as_set(as_seen_in_training(shift=2)) == as_set(shifted)


def test_half_of_the_images_are_mirrored():
    seen = as_seen_in_training(mirror="train")
    assert as_set(seen) == as_set([PICTURE, PICTURE[:, ::-1]])
    assert (seen[:, 0, 0, 0] == 1).mean() == pytest.approx(0.5, abs=0.07)


def test_cutout_blanks_a_square_around_any_pixel():
    y, x, _ = np.indices(PICTURE.shape)
    squares = [(abs(y - top) <= 1) & (abs(x - left) <= 1) for top, left in np.ndindex(7, 9)]
    assert as_set(as_seen_in_training(cutout=3)) == as_set(PICTURE * ~one for one in squares)


def test_distortions_larger_than_the_image_stay_within_it():
    assert not as_seen_in_training(shift=2**31 - 1).any()
    assert not as_seen_in_training(cutout=2**31 - 1).any()


def test_large_images_can_be_predicted():
    recipe = Recipe(conv=(64,), hidden=(), global_pool="average", image_shape=(440, 440), epochs=1)
    data = images_for(recipe, 3, np.float32)
    network = trained(recipe, data)
    outputs = network.outputs(np.tile(data.inputs, (64, 1)), threads=2)
    assert np.array_equal(outputs[-3:], network.outputs(data.inputs))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pool_after": (1, 4)}, "names convolution 4 of 3"),
        ({"pool_after": "all", "image_shape": (4, 9)}, "3 gets a 1x2 image, too small for a 2x2"),
        ({"batch_size": 1}, "normalisation needs batches"),
        ({"pool_after": "some"}, "pool_after must be all, 0, or"),
    ],
)
def test_layers_that_do_not_fit_are_refused(settings, message):
    with pytest.raises(NnetError, match=message):
        recipe = replace(DEEP, **settings)
        design(recipe, images_for(recipe, 3))
