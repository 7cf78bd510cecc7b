"""Scaling, ramps, gates, the losses and the optimisers, against NumPy and finite differences."""

from dataclasses import replace

import numpy as np
import oracle
import pytest

from nnet.core import team
from nnet.core.dataset import Dataset
from nnet.core.errors import NnetError
from nnet.core.kernels.layers import Intake, Scale
from nnet.core.recipe import Recipe
from nnet.core.tracing import trace
from nnet.core.training import Descent, train

FUNCTIONS = oracle.ACTIVATIONS | {"identity": lambda z: z, "silu": lambda z: z * oracle.sigmoid(z)}
TASKS = [(2, "auto"), (5, "auto"), (0, "auto"), (0, "exponential")]


def table(rows, classes, columns=6, weighted=False):
    """Graded, two-valued, few-valued and mostly zero columns in turn. No classes: a regression."""
    random = np.random.default_rng(rows)
    inputs = random.normal(size=(rows, columns))
    inputs[:, 1::4] = inputs[:, 1::4] > 0
    inputs[:, 2::4] = inputs[:, 2::4].round()
    inputs[:, 3::4] *= inputs[:, 3::4] > 0.8
    labels = random.integers(classes, size=rows) if classes else 50 * np.exp(inputs[:, 0] / 2)
    weights = random.random(rows) * 3 if weighted else None
    return Dataset(inputs, labels, tuple("abcde"[:classes]), weights=weights)


def start_of(recipe, data):
    return Descent(recipe, data, np.arange(len(data)), 1).network


def last_sums(network, values):
    """Ramps are written out in full here, one input for each."""
    matrices = iter(network.weights)
    for layer in network.architecture.layers:
        if isinstance(layer, Scale):
            centre, slope, softness = next(matrices)[:, :-1]
            z = (values - centre) * slope
            values = z / np.sqrt(1 + softness * z**2)
            continue
        ones, weights = np.column_stack([values, np.ones(len(values))]), next(matrices)
        if isinstance(layer, Intake):
            gates, ramp_weights, ramp_gates, means, lows, slopes = (
                next(matrices) for _ in range(6)
            )
            blocks = [ones * gates.T]
            for column, source in enumerate(np.flatnonzero(layer.ramps)):
                ramps = ((values[:, [source]] - lows[:, column]) * slopes[:, column]).clip(0, 1)
                blocks.append(
                    ((ramps - means[column]) * ramp_gates[column])[:, : layer.ramps[source]]
                )
            ones, weights = np.hstack(blocks), np.vstack([weights, ramp_weights])
        values = FUNCTIONS[layer.activation](ones @ weights)
    return values


def mean_loss(network, recipe, data):
    z, labels, smoothing = last_sums(network, data.inputs), data.labels, recipe.label_smoothing
    if data.classes:
        z = np.hstack([0 * z, z]) if z.shape[1] == 1 else z
        targets = (1 - smoothing) * np.eye(z.shape[1])[labels] + smoothing / z.shape[1]
        losses = np.log(np.exp(z).sum(axis=1)) - (targets * z).sum(axis=1)
    elif recipe.output == "exponential":
        losses = np.exp(z[:, 0]) - labels / labels.mean() * z[:, 0]
    else:
        losses = (z[:, 0] - (labels - labels.mean()) / labels.std()) ** 2 / 2
    return np.average(losses, weights=data.weights)


def numerical_gradient(network, recipe, data, matrix):
    gradient = np.zeros_like(matrix)
    for place, value in np.ndenumerate(matrix.copy()):
        sides = []
        for nudge in 1e-6, -1e-6:
            matrix[place] = value + nudge
            sides.append(mean_loss(network, recipe, data))
        matrix[place], gradient[place] = value, (sides[0] - sides[1]) / 2e-6
    return gradient


def trained_matrices(network):
    shapes = network.architecture.shapes
    return [matrix for matrix, shape in zip(network.weights, shapes, strict=True) if shape.trained]


@pytest.mark.parametrize(("classes", "output"), TASKS)
@pytest.mark.parametrize(
    ("rows", "columns", "settings"),
    [
        (3, 6, {"hidden": (9, 20)}),
        (37, 6, {"hidden": (), "ramps": 5, "gate": 1}),
        (37, 6, {"hidden": (17,), "gate": 1, "scaling": "robust", "label_smoothing": 0.2}),
        (150, 6, {"hidden": (20, 3), "ramps": 32, "gate": 1, "scaling": "robust"}),
        (60, 190, {"hidden": (40,), "ramps": 3, "gate": 1}),
    ],
)
def test_gradients_match_finite_differences(classes, output, rows, columns, settings):
    recipe = Recipe(activation="silu", output=output, init="scaled", **settings)
    data = table(rows, classes, columns, weighted=True)
    network, random = start_of(recipe, data), np.random.default_rng(0)
    gradients = [one for layer in trace(recipe, data) for one in layer.gradients.values()]
    for matrix, gradient in zip(trained_matrices(network), gradients, strict=True):
        start, direction = matrix.copy(), random.normal(size=matrix.shape)
        matrix[:] = start + 1e-6 * direction
        above = mean_loss(network, recipe, data)
        matrix[:] = start - 1e-6 * direction
        measured = (above - mean_loss(network, recipe, data)) / 2e-6
        matrix[:] = start
        assert (gradient * direction).sum() == pytest.approx(measured, rel=1e-5, abs=1e-8)


@pytest.mark.parametrize("gate", [0, 4])
@pytest.mark.parametrize("optimiser", ["adamw", "sgd"])
@pytest.mark.parametrize(("classes", "output"), TASKS[::3])
def test_steps_match_the_textbook_optimiser(gate, optimiser, classes, output):
    recipe = Recipe(hidden=(3,), activation="silu", ramps=3, gate=gate, l1=0.9, weight_decay=0.3)
    recipe = replace(recipe, optimiser=optimiser, output=output, rate=0.05, batch_size=30, epochs=4)
    data = table(30, classes, 4, weighted=True)
    network = start_of(recipe, data)
    weights, gates, ramp_weights, ramp_gates, last = trained_matrices(network)
    # Each matrix with its rate, the part that decays, and the part that L1 acts on.
    roles = [
        (weights, 1, weights[:-1], weights[: 0 if gate else -1]),
        (last, 1, last[:-1], last[:0]),
    ]
    roles += [(ramp_weights, 1, ramp_weights, ramp_weights[:0] if gate else ramp_weights)]
    roles += [(gates, gate, gates[:0], gates[:-1]), (ramp_gates, gate, gates[:0], ramp_gates)]
    moments, losses = [np.zeros((2, *role[0].shape)) for role in roles], []
    for step in range(1, 5):
        losses.append(30 * mean_loss(network, recipe, data))
        gradients = [numerical_gradient(network, recipe, data, role[0]) for role in roles]
        for role, (mean, square), move in zip(roles, moments, gradients, strict=True):
            matrix, multiple, decayed, penalised = role
            if optimiser == "adamw":
                mean[:], square[:] = 0.9 * mean + 0.1 * move, 0.99 * square + 0.01 * move**2
                move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            decayed *= 1 - 0.05 * 0.3
            matrix -= 0.05 * multiple * move
            penalised -= penalised.clip(-0.05 * multiple * 0.9, 0.05 * multiple * 0.9)
    epochs = list(train(recipe, data))
    assert [epoch.loss for epoch in epochs] == pytest.approx(losses, rel=1e-5)
    for ours, theirs in zip(epochs[-1].network.weights, network.weights, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("classes", "output"), TASKS)
def test_predictions_match_numpy_on_any_number_of_threads(monkeypatch, dtype, classes, output):
    monkeypatch.setattr(team, "MULTIPLICATIONS_PER_THREAD", 1)
    recipe = Recipe(hidden=(40, 20), activation="silu", ramps=8, gate=3, l1=0.1, scaling="robust")
    recipe = replace(recipe, optimiser="adamw", output=output, rate=0.003, dropout=0.1, epochs=2)
    recipe, data = replace(recipe, batch_size=37), table(100, classes, 41)
    data = replace(data, inputs=data.inputs.astype(dtype))
    alone, together = (list(train(recipe, data, threads=count))[-1].network for count in (1, 2))
    assert np.array_equal(alone.parameters, together.parameters)
    z = last_sums(alone, 3 * data.inputs)
    if classes:
        expected = np.exp(np.hstack([0 * z, z]) if classes == 2 else z)
        expected /= expected.sum(axis=1, keepdims=True)
    elif output == "exponential":
        expected = np.minimum(np.exp(z) * data.labels.mean(), 2 * data.labels.max())
    else:
        expected = data.labels.mean() + z * data.labels.std()
    for rows in 100, 3, 3:
        ours = together.outputs(3 * data.inputs[:rows], 2)
        np.testing.assert_allclose(ours, expected[:rows], rtol=1e-4, atol=1e-4)


def test_robust_scaling_follows_the_quartiles_and_leaves_flags_alone():
    inputs = np.column_stack([[*range(8), 999_999], [5, 7] * 4 + [5]]).astype(float)
    scaled = trace(Recipe(scaling="robust"), Dataset(inputs, np.arange(9) % 2, ("a", "b")))[0]
    z = (inputs[:, 0] - 4) / (6 - 2)
    np.testing.assert_allclose(scaled.outputs[:, 0], z / np.sqrt(1 + (z / 3) ** 2))
    assert scaled.outputs[:, 1].tolist() == [0, 1] * 4 + [0]


def test_ramps_learn_a_bend_that_a_line_cannot():
    x = np.random.default_rng(0).uniform(-1, 1, (500, 1))
    data = Dataset(x, np.abs(x[:, 0]), ())
    recipe = Recipe(hidden=(), optimiser="adamw", rate=0.03, batch_size=25, schedule="one-cycle")
    line, bent = (list(train(replace(recipe, ramps=count), data))[-1].network for count in (0, 16))
    assert bent.task.error(bent.outputs(x), data.labels) < 0.02
    assert line.task.error(line.outputs(x), data.labels) > 0.25


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_magnitude_of_a_target_changes_nothing(size):
    data, recipe = table(50, 0), Recipe(epochs=3, rate=0.01)
    usual = list(train(recipe, data))[-1].network.outputs(data.inputs)
    scaled = list(train(recipe, replace(data, labels=data.labels * size)))[-1].network
    np.testing.assert_allclose(scaled.outputs(data.inputs), usual * size)


def test_an_unknown_activation_is_an_error():
    network = start_of(Recipe(), data := table(10, 2))
    first, second = network.architecture.layers
    odd = replace(network.architecture, layers=(replace(first, activation="gelu"), second))
    with pytest.raises(NnetError, match="no activation called 'gelu'"):
        replace(network, architecture=odd).outputs(data.inputs)
