"""The kernels and the loop against finite differences and plain NumPy."""

from dataclasses import replace

import numpy as np
import oracle
import pytest

from nnet.core import team, training
from nnet.core.architecture import design
from nnet.core.dataset import Dataset
from nnet.core.errors import DivergenceError, NnetError
from nnet.core.metrics import error_rate, log_loss
from nnet.core.network import Network
from nnet.core.recipe import Recipe
from nnet.core.training import split_holdout, train


def random_data(rows, features, classes, density=1.0, dtype=np.float64):
    random = np.random.default_rng(rows + features)
    inputs = random.normal(size=(rows, features)) * (random.random((rows, features)) < density)
    labels = (inputs @ random.normal(size=(features, classes))).argmax(axis=1)
    return Dataset(inputs.astype(dtype), labels, tuple(map(str, range(classes))))


def trained(recipe, data, threads=None):
    *_, last = train(recipe, data, threads=threads)
    return last.network


def starting_weights(recipe, data):
    architecture = design(recipe, data)
    random = np.random.RandomState(recipe.seed)
    return Network.random(architecture, recipe.init, data.inputs.dtype, random).weights


def assert_step_is_the_gradient(recipe, data, loss=None):
    """One step at rate 1 moves every layer by minus its gradient."""
    recipe = replace(recipe, rate=1, epochs=1, batch_size=len(data), init="scaled")
    loss = loss or (lambda weights: oracle.mean_loss(recipe, weights, data.inputs, data.labels))
    before, after = starting_weights(recipe, data), trained(recipe, data).weights
    random = np.random.default_rng(0)
    for matrix, moved in zip(before, after, strict=True):
        step, start = moved - matrix, matrix.copy()
        assert np.abs(step).max() > 1e-6
        for _ in range(3):
            direction = random.normal(size=matrix.shape)
            matrix[:] = start + 1e-7 * direction
            above = loss(before)
            matrix[:] = start - 1e-7 * direction
            measured = (above - loss(before)) / 2e-7
            assert -(step * direction).sum() == pytest.approx(measured, rel=1e-5, abs=1e-7)
        matrix[:] = start


@pytest.mark.parametrize("batch", [1, 3, 10, 150])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize("hidden", [(), (7,), (40, 16), (9, 140, 33)])
@pytest.mark.parametrize(
    ("classes", "output"), [(2, "auto"), (2, "softmax"), (11, "auto"), (3, "sigmoid-softmax")]
)
def test_dense_gradients_match_finite_differences(batch, activation, hidden, classes, output):
    recipe = Recipe(hidden=hidden, activation=activation, output=output)
    assert_step_is_the_gradient(recipe, random_data(batch, 19, classes))


@pytest.mark.parametrize("batch", [1, 5])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize(
    ("shape", "conv", "side", "hidden"),
    [
        ((28, 28, 1), (16, 32), 5, (20,)),
        ((13, 17, 3), (5, 7), 3, ()),
        ((20, 20, 2), (3, 40, 9), 2, (30,)),
        ((6, 4, 1), (1,), 1, ()),
    ],
)
@pytest.mark.parametrize("classes", [2, 4])
def test_convolution_gradients_match_finite_differences(
    batch, activation, shape, conv, side, hidden, classes
):
    recipe = Recipe(
        hidden=hidden, activation=activation, conv=conv, kernel_size=side, image_shape=shape
    )
    assert_step_is_the_gradient(recipe, random_data(batch, int(np.prod(shape)), classes))


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
def test_dropout_gradient_matches_finite_differences(activation):
    recipe = Recipe(hidden=(400,), activation=activation, dropout=0.25, init="scaled", epochs=1)
    data = random_data(1, 6, 3)
    before = starting_weights(recipe, data)
    kept = (trained(recipe, data).weights[1] != before[1])[:-1, 0]
    live = oracle.layer_outputs(recipe, before, data.inputs)[1][0] != 0
    assert kept[live].mean() == pytest.approx(0.75, abs=0.08)

    def thinned_loss(weights):
        output = weights[1] * np.append(kept / 0.75, 1)[:, None]
        return oracle.mean_loss(recipe, [weights[0], output], data.inputs, data.labels)

    assert_step_is_the_gradient(recipe, data, thinned_loss)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 2e-4)])
@pytest.mark.parametrize(("features", "density"), [(5, 1), (300, 0.1), (140, 1)])
@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(hidden=()),
        Recipe(hidden=(20,), shuffle="never"),
        Recipe(hidden=(150, 9), shuffle="epoch", activation="tanh", schedule="one-cycle"),
        Recipe(hidden=(), output="sigmoid-softmax"),
        Recipe(hidden=(16, 1), momentum=0.5, weight_decay=0.1),
        Recipe(hidden=(1, 15), batch_size=5, weight_decay=0.1),
        Recipe(hidden=(130,), batch_size=2, shuffle="epoch", weight_decay=0.01),
        Recipe(hidden=(112, 64), batch_size=32, shuffle="epoch", activation="tanh", seed=7),
        Recipe(hidden=(260,), batch_size=200, momentum=0.9, schedule="one-cycle"),
        Recipe(hidden=(70,), batch_size=10, momentum=0.5, weight_decay=0.1, activation="relu"),
        Recipe(hidden=(9,), batch_size=7, output="sigmoid-softmax"),
    ],
)
@pytest.mark.parametrize("classes", [2, 18])
def test_training_matches_plain_numpy(dtype, tolerance, features, density, recipe, classes):
    recipe = replace(recipe, epochs=3, init="small", rate=0.05)
    data = random_data(211, features, classes, density, dtype)
    epochs = list(train(recipe, data))
    network = epochs[-1].network
    outputs = network.weights[-1].shape[1]
    weights, losses = oracle.train_dense(recipe, data.inputs.astype(float), data.labels, outputs)
    assert [epoch.loss for epoch in epochs] == pytest.approx(losses, rel=tolerance)
    for ours, theirs in zip(network.weights, weights, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=tolerance)
    expected = oracle.probabilities(recipe, weights, data.inputs)
    np.testing.assert_allclose(network.probabilities(data.inputs), expected, atol=tolerance)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("density", [0.1, 0.33, 1])
@pytest.mark.parametrize("conv", [(), (6, 20)])
@pytest.mark.parametrize("classes", [2, 5])
def test_the_number_of_threads_changes_nothing(monkeypatch, dtype, density, conv, classes):
    monkeypatch.setattr(team, "MULTIPLICATIONS_PER_THREAD", 1)
    recipe = Recipe(hidden=(150, 70), conv=conv, activation="relu", batch_size=23, epochs=2)
    recipe = replace(recipe, rate=0.01, momentum=0.9, dropout=0.2, affine=0.1, elastic=0.5)
    data = random_data(71, 400, classes, density, dtype)
    if density < 1:
        recipe = replace(recipe, affine=0, elastic=0)
    alone = trained(recipe, data, threads=1)
    expected = oracle.probabilities(
        replace(recipe, image_shape=(20, 20)), alone.weights, data.inputs
    )
    np.testing.assert_allclose(alone.probabilities(data.inputs), expected, atol=1e-4)
    for threads in 2, 3:
        together = trained(recipe, data, threads)
        assert np.array_equal(alone.parameters, together.parameters)
        assert np.array_equal(
            alone.probabilities(data.inputs, 1), together.probabilities(data.inputs, threads)
        )


@pytest.mark.parametrize("rows", [1, 15, 16, 17, 50])
@pytest.mark.parametrize("hidden", [(), (33, 20)])
def test_deferring_updates_changes_only_rounding(monkeypatch, rows, hidden):
    recipe, data = Recipe(hidden=hidden, epochs=4, shuffle="epoch"), random_data(rows, 300, 3)
    runs = []
    for defer in True, False:
        monkeypatch.setattr(training, "_worth_deferring", lambda *_, defer=defer: defer)
        runs.append(list(train(recipe, data)))
    for deferred, plain in zip(*runs, strict=True):
        assert (deferred.loss, deferred.right) == pytest.approx((plain.loss, plain.right))
    np.testing.assert_allclose(deferred.network.parameters, plain.network.parameters, atol=1e-12)


def test_the_loss_of_a_long_epoch_adds_up():
    data = random_data(5000, 3, 20)
    (epoch,) = train(Recipe(hidden=(), rate=1e-15, epochs=1, init="small"), data)
    probabilities = epoch.network.probabilities(data.inputs)
    assert epoch.loss == pytest.approx(5000 * log_loss(probabilities, data.labels), rel=1e-9)


def test_checkpoints_equal_shorter_runs():
    recipe = Recipe(epochs=9, shuffle="epoch", dropout=0.1, momentum=0.5)
    data = random_data(30, 4, 3)
    marked = {epoch.number: epoch.network for epoch in train(recipe, data, (2, 5, 99))}
    assert [number for number, network in marked.items() if network] == [2, 5, 9]
    for number in 2, 5, 9:
        shorter = trained(replace(recipe, epochs=number), data)
        assert np.array_equal(marked[number].parameters, shorter.parameters)


def seen_image(image, **distortion):
    """What the network was shown: with no hidden layer, one step is proportional to it."""
    recipe = Recipe(hidden=(), epochs=1, image_shape=image.shape, **distortion)
    data = Dataset(image.reshape(1, -1), np.array([1]), ("a", "b"))
    step = (trained(recipe, data).weights[0] - starting_weights(recipe, data)[0])[:, 0]
    return (step[:-1] / step[-1]).reshape(image.shape)


def displacements(**distortion):
    """In an image whose two channels are its own coordinates, warping shows the field itself."""
    coordinates = np.dstack(np.indices((24, 30))).astype(float)
    fields = [seen_image(coordinates, seed=seed, **distortion) - coordinates for seed in range(200)]
    return np.array(fields)[:, 6:-6, 7:-7]


def test_affine_distortion_is_affine_and_bounded():
    fields = displacements(affine=0.1)
    for axis in 1, 2:
        assert np.abs(np.diff(fields, 2, axis=axis)).max() < 1e-9
        assert 0.09 < np.abs(np.diff(fields, axis=axis)).max() <= 0.1
    assert np.abs(fields.mean(axis=(0, 1, 2))).max() < 0.2


def test_elastic_distortion_is_smooth_with_the_stated_deviation():
    fields = displacements(elastic=1.2)
    assert fields.std() == pytest.approx(1.2, rel=0.1)
    assert 0.05 < np.diff(fields, axis=1).std() < 0.4


def test_distortion_fills_in_zeros_from_outside():
    seen = seen_image(np.ones((12, 12, 1)), affine=0.9, seed=1)
    assert (seen.min(), seen.max()) == pytest.approx((0, 1), abs=1e-9)


def test_holdout_stops_early_and_restores_the_best_epoch():
    data = random_data(300, 30, 3)
    data.labels[::3] = np.arange(100) % 3
    recipe = Recipe(hidden=(40,), rate=0.3, epochs=1000, holdout=0.3)
    *_, last = train(recipe, data)
    assert recipe.patience < last.number < 100

    kept, held = map(data.take, split_holdout(data, recipe))
    assert np.abs(np.bincount(held.labels) - 0.3 * np.bincount(data.labels)).max() <= 1
    plain = replace(recipe, holdout=0, epochs=last.number)
    networks = [epoch.network for epoch in train(plain, kept, range(1, last.number))]
    errors = [error_rate(network.probabilities(held.inputs), held.labels) for network in networks]
    (best,) = [i for i, n in enumerate(networks) if np.all(n.parameters == last.network.parameters)]
    assert errors[best] == min(errors) < errors[-1]


def test_deep_sigmoid_networks_learn_from_their_default_start():
    data, recipe = random_data(400, 10, 4), Recipe(hidden=(30, 30, 30), epochs=5)
    errors = [
        error_rate(trained(recipe, data).probabilities(data.inputs), data.labels)
        for recipe in (recipe, replace(recipe, init="small"))
    ]
    assert errors[0] < 0.3 < errors[1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 3])
def test_saturated_units_stay_finite(dtype, classes):
    data = random_data(50, 5, classes, dtype=dtype)
    epochs = list(train(Recipe(rate=1e6, epochs=5), data))
    assert all(1000 < epoch.loss < np.inf for epoch in epochs)
    assert np.isfinite(epochs[-1].network.probabilities(data.inputs * 1000)).all()


def test_divergence_is_an_error():
    with pytest.raises(DivergenceError, match="diverged in epoch 1"):
        trained(Recipe(hidden=(20, 20), rate=1e200, activation="relu"), random_data(50, 5, 3))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conv": (4,)}, "50 values are not square"),
        ({"conv": (4,), "image_shape": (7, 7)}, "holds 49 values, but each row has 50"),
        ({"conv": (4,), "image_shape": (5, 10)}, "5x10 image, too small for a 5x5 filter"),
        ({"hidden": (50_000, 50_000)}, "the limit is 100,000,000"),
        ({"holdout": 0.01}, "leaves none to hold out"),
    ],
)
def test_a_recipe_that_does_not_fit_is_refused(settings, message):
    with pytest.raises(NnetError, match=message):
        trained(Recipe(**settings), random_data(10, 50, 2))


def test_labels_outside_the_classes_never_reach_the_kernels():
    data = random_data(10, 5, 3)
    with pytest.raises(NnetError, match="label"):
        trained(Recipe(), replace(data, labels=data.labels + 3))
