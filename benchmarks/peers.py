"""The same training job in JAX, PyTorch and scikit-learn, each in the fastest form that we found.

A peer takes a recipe, data and starting weights, and returns the job to be timed. The job returns
a function that classifies rows. Peers drop a last short batch, which only favours them.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
import torch
from sklearn.neural_network import MLPClassifier

from nnet.core.architecture import design
from nnet.core.dataset import Dataset, Floats
from nnet.core.kernels.optimisers import EPSILON, MEAN_MEMORY, SQUARE_MEMORY
from nnet.core.network import Network
from nnet.core.recipe import Recipe

Classifier = Callable[[Floats], Any]
Job = Callable[[], Classifier]
Peer = Callable[[Recipe, Dataset, Network], Job]


def starting_network(recipe: Recipe, data: Dataset) -> Network:
    architecture = design(recipe, data)
    return Network.random(architecture, recipe.init, np.float32, np.random.RandomState(recipe.seed))


def _batches(recipe: Recipe, rows: int) -> Any:
    """(steps, batch size) row numbers, shuffled for each epoch."""
    random, used = np.random.default_rng(0), rows - rows % recipe.batch_size
    orders = [random.permutation(rows)[:used] for _ in range(recipe.epochs)]
    return np.reshape(orders, (-1, recipe.batch_size))


def _classes(logits: Any) -> Any:
    return logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(axis=1)


def _jax_optimiser(recipe: Recipe) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """What it remembers at the start, and its step from (layers, memory, slopes)."""
    each, rate = jax.tree.map, recipe.rate

    def sgd(layers: Any, memory: Any, slopes: Any) -> Any:
        return each(lambda weights, slope: weights - rate * slope, layers, slopes), memory

    def zeros(layers: Any) -> Any:
        return each(jax.numpy.zeros_like, layers), each(jax.numpy.zeros_like, layers), 1.0, 1.0

    def adamw(layers: Any, memory: Any, slopes: Any) -> Any:
        means, squares, mean_bias, square_bias = memory
        means = each(lambda old, new: old + (1 - MEAN_MEMORY) * (new - old), means, slopes)
        squares = each(lambda old, new: old + (1 - SQUARE_MEMORY) * (new**2 - old), squares, slopes)
        mean_bias, square_bias = mean_bias * MEAN_MEMORY, square_bias * SQUARE_MEMORY
        size, scale = rate / (1 - mean_bias), 1 / (1 - square_bias)

        def moved(weights: Any, mean: Any, square: Any) -> Any:
            kept = 1 - rate * recipe.weight_decay * (weights.ndim == 2)
            return kept * weights - size * mean / (jax.numpy.sqrt(scale * square) + EPSILON)

        return each(moved, layers, means, squares), (means, squares, mean_bias, square_bias)

    return (zeros, adamw) if recipe.optimiser == "adamw" else (lambda layers: None, sgd)


def jax_scan(recipe: Recipe, data: Dataset, start: Network) -> Job:
    """All the epochs are one jitted scan. Data and batch order are on the device beforehand."""
    activate = getattr(jax.nn, recipe.activation)

    def forward(layers: Any, values: Any) -> Any:
        for weights, biases in layers[:-1]:
            values = activate(values @ weights + biases)
        return values @ layers[-1][0] + layers[-1][1]

    def loss(layers: Any, inputs: Any, labels: Any) -> Any:
        logits = forward(layers, inputs)
        if logits.shape[1] == 1:
            return (jax.nn.softplus(logits[:, 0]) - labels * logits[:, 0]).mean()
        targets = jax.nn.one_hot(labels, logits.shape[1])
        return -(jax.nn.log_softmax(logits) * targets).sum(axis=1).mean()

    start_memory, descend = _jax_optimiser(recipe)

    def fit(layers: Any, inputs: Any, labels: Any, batches: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            return descend(*state, jax.grad(loss)(state[0], inputs[rows], labels[rows])), None

        return jax.lax.scan(step, (layers, start_memory(layers)), batches)[0][0]

    layers = [(matrix[:-1], matrix[-1]) for matrix in start.weights]
    arguments = jax.device_put((layers, data.inputs, data.labels, _batches(recipe, len(data))))

    compiled = jax.jit(fit).lower(*arguments).compile()

    def job() -> Classifier:
        trained = jax.block_until_ready(compiled(*arguments))
        return lambda inputs: _classes(np.asarray(forward(trained, inputs)))

    return job


def pytorch(recipe: Recipe, data: Dataset, start: Network, layout: Any = None) -> Job:
    inputs, labels = torch.from_numpy(data.inputs), torch.from_numpy(data.labels).long()
    batches = torch.from_numpy(_batches(recipe, len(data)))
    functions = torch.nn.functional
    activate, convolutions = getattr(torch, recipe.activation), len(recipe.conv)

    def parameters(matrix: Floats, is_filter: bool) -> tuple[Any, Any]:
        weights = torch.tensor(matrix[:-1].T).contiguous()
        if is_filter:
            weights = weights.view(len(weights), recipe.kernel_size, recipe.kernel_size, -1)
            weights = weights.permute(0, 3, 1, 2).clone(memory_format=layout)
        return weights.requires_grad_(), torch.tensor(matrix[-1], requires_grad=True)

    def forward(layers: Any, values: Any) -> Any:
        if start.architecture.image:
            values = values.view(-1, *start.architecture.image).permute(0, 3, 1, 2)
            values = values.contiguous(memory_format=layout)
            for layer in layers[:convolutions]:
                values = activate(functions.max_pool2d(functions.conv2d(values, *layer), 2))
            values = values.permute(0, 2, 3, 1).flatten(1)
        for layer in layers[convolutions:-1]:
            values = activate(functions.linear(values, *layer))
        return functions.linear(values, *layers[-1])

    def loss(logits: Any, labels: Any) -> Any:
        if logits.shape[1] == 1:
            return functions.binary_cross_entropy_with_logits(logits[:, 0], labels.float())
        return functions.cross_entropy(logits, labels)

    def job() -> Classifier:
        layers = [parameters(one, depth < convolutions) for depth, one in enumerate(start.weights)]
        tensors = [tensor for layer in layers for tensor in layer]
        optimiser = torch.optim.SGD(tensors, recipe.rate, fused=True)
        for rows in batches:
            optimiser.zero_grad()
            loss(forward(layers, inputs.index_select(0, rows)), labels[rows]).backward()
            optimiser.step()
        return lambda inputs: _classes(forward(layers, torch.from_numpy(inputs)).detach().numpy())

    return job


def mlp_classifier(recipe: Recipe) -> Any:
    return MLPClassifier(
        recipe.hidden,
        activation="logistic" if recipe.activation == "sigmoid" else recipe.activation,
        solver="sgd",
        alpha=0,
        batch_size=recipe.batch_size,
        learning_rate_init=recipe.rate,
        max_iter=recipe.epochs,
        n_iter_no_change=recipe.epochs,
        momentum=0,
        nesterovs_momentum=False,
        random_state=0,
    )


def scikit_learn(recipe: Recipe, data: Dataset, start: Network | None = None) -> Job:
    """It draws its own starting weights."""

    def job() -> Classifier:
        with warnings.catch_warnings(action="ignore"):  # It would like more epochs.
            classify: Classifier = mlp_classifier(recipe).fit(data.inputs, data.labels).predict
        return classify

    return job


DENSE: dict[str, Peer] = {"JAX": jax_scan, "PyTorch": pytorch, "scikit-learn": scikit_learn}
CONVOLUTIONAL: dict[str, Peer] = {
    "PyTorch": partial(pytorch, layout=torch.contiguous_format),
    "PyTorch, channels last": partial(pytorch, layout=torch.channels_last),
}
