"""The network again in plain NumPy, sharing no code with the kernels.

Weights are (fan-in + 1, units) matrices whose last row holds the biases.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


ACTIVATIONS = {"sigmoid": sigmoid, "tanh": np.tanh, "relu": lambda z: np.maximum(z, 0)}
SLOPES = {"sigmoid": lambda a: a * (1 - a), "tanh": lambda a: 1 - a**2, "relu": lambda a: a > 0}


def convolve_and_pool(images, weights, side, activate):
    filters = weights[:-1].reshape(side, side, images.shape[3], -1)
    patches = sliding_window_view(images, (side, side), axis=(1, 2))
    maps = activate(np.einsum("nyxcij,ijco->nyxo", patches, filters) + weights[-1])
    count, height, width, channels = maps.shape
    maps = maps[:, : height // 2 * 2, : width // 2 * 2]
    return maps.reshape(count, height // 2, 2, width // 2, 2, channels).max(axis=(2, 4))


def layer_outputs(recipe, weights, inputs):
    """The inputs of each dense layer, then the class probabilities."""
    activate = ACTIVATIONS[recipe.activation]
    if recipe.conv:
        inputs = inputs.reshape(len(inputs), *recipe.image_shape)
        for matrix in weights[: len(recipe.conv)]:
            inputs = convolve_and_pool(inputs, matrix, recipe.kernel_size, activate)
    values = [inputs.reshape(len(inputs), -1)]
    for matrix in weights[len(recipe.conv) : -1]:
        values.append(activate(values[-1] @ matrix[:-1] + matrix[-1]))
    logits = values[-1] @ weights[-1][:-1] + weights[-1][-1]
    if logits.shape[1] == 1:
        return [*values, np.hstack([1 - sigmoid(logits), sigmoid(logits)])]
    powers = np.exp(sigmoid(logits) if recipe.output == "sigmoid-softmax" else logits)
    return [*values, powers / powers.sum(axis=1, keepdims=True)]


def probabilities(recipe, weights, inputs):
    return layer_outputs(recipe, weights, inputs)[-1]


def mean_loss(recipe, weights, inputs, labels):
    return -np.log(probabilities(recipe, weights, inputs)[np.arange(len(labels)), labels]).mean()


def dense_gradients(recipe, weights, inputs, labels):
    *values, outputs = layer_outputs(recipe, weights, inputs)
    delta = (outputs - np.eye(outputs.shape[1])[labels])[:, -weights[-1].shape[1] :] / len(labels)
    if recipe.output == "sigmoid-softmax":
        delta *= SLOPES["sigmoid"](sigmoid(values[-1] @ weights[-1][:-1] + weights[-1][-1]))
    gradients = []
    for matrix, below in zip(weights[::-1], values[::-1], strict=True):
        gradients.insert(0, np.vstack([below.T @ delta, delta.sum(axis=0)]))
        delta = delta @ matrix[:-1].T * SLOPES[recipe.activation](below)
    return gradients


def train_dense(recipe, inputs, labels, outputs):
    """Train from the small start. Return the weights and each epoch's summed loss."""
    random = np.random.RandomState(recipe.seed)
    sizes = [inputs.shape[1], *recipe.hidden, outputs]
    drawn = [random.uniform(-0.01, 0.01, (sizes[i + 1], 1 + n)) for i, n in enumerate(sizes[:-1])]
    weights = [np.vstack([matrix[:, 1:].T, matrix[:, 0]]) for matrix in drawn]
    velocities = [np.zeros_like(matrix) for matrix in weights]
    order = random.permutation(len(labels)) if recipe.shuffle == "once" else np.arange(len(labels))
    losses = []
    for epoch in range(recipe.epochs):
        if recipe.shuffle == "epoch":
            order = random.permutation(len(labels))
        losses.append(0)
        for start in range(0, len(labels), recipe.batch_size):
            rows = order[start : start + recipe.batch_size]
            rate = recipe.rate
            if recipe.schedule == "one-cycle":
                progress = (epoch + (start + len(rows) / 2) / len(labels)) / recipe.epochs
                rate *= np.interp(progress, [0, 0.25, 1], [0, 1, 0])
            losses[-1] += len(rows) * mean_loss(recipe, weights, inputs[rows], labels[rows])
            gradients = dense_gradients(recipe, weights, inputs[rows], labels[rows])
            for matrix, velocity, gradient in zip(weights, velocities, gradients, strict=True):
                gradient[:-1] += recipe.weight_decay * matrix[:-1]
                velocity[:] = recipe.momentum * velocity - rate * gradient
                matrix += velocity
    return weights, losses
