"""Deep convolutional networks against PyTorch's faster memory format, on one core and on two."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from nnet.core.dataset import Dataset, Floats
from nnet.core.kernels.loop import WARM_UP
from nnet.core.recipe import Recipe
from nnet.core.training import train

from .inputs import mnist
from .measure import Row, race

Scorer = Callable[[Floats], Any]

FIVE_LAYERS = Recipe(
    conv=(32, 32, 64, 64, 128),
    kernel_size=3,
    padding="same",
    pool_after=(1, 3, 5),
    normalisation="batch",
    activation="relu",
    hidden=(),
    image_shape=(28, 28, 1),
    epochs=1,
    batch_size=128,
    rate=0.03,
    momentum=0.9,
    weight_decay=5e-4,
    schedule="one-cycle",
    dropout=0.2,
    label_smoothing=0.1,
)
COLOUR = replace(
    FIVE_LAYERS,
    conv=(48, 48, 80, 96, 160, 160),
    pool_after=(1, 2, 4, 6),
    image_shape=(64, 64, 3),
    batch_size=32,
    rate=0.01,
)
FORMATS = {"PyTorch": torch.contiguous_format, "PyTorch, channels last": torch.channels_last}
TEST_IMAGES = 1000


def convolution() -> Iterator[Row]:
    digits, unseen = mnist()
    unseen = unseen.take(slice(TEST_IMAGES))
    yield from _compare("MNIST", FIVE_LAYERS, digits.take(slice(5120)), unseen)
    yield from _compare("64x64 colour", COLOUR, _tinted(digits.take(slice(960))), _tinted(unseen))


def _tinted(digits: Dataset) -> Dataset:
    """Each digit enlarged to 64x64, in a colour of its own."""
    sources = np.arange(64) * 28 // 64
    images = digits.inputs.reshape(-1, 28, 28, 1)[:, sources][:, :, sources]
    tints = np.random.default_rng(0).uniform(0.3, 1, (len(digits), 1, 1, 3)).astype(np.float32)
    return Dataset((images * tints).reshape(len(digits), -1), digits.labels, digits.classes)


def _compare(name: str, recipe: Recipe, data: Dataset, test: Dataset) -> Iterator[Row]:
    work = f"{name}, {len(recipe.conv)} normalised convolutions, {len(data):,} images"
    scorers: dict[str, Scorer] = {}

    def keep(entrant: str, job: Callable[[], Scorer]) -> None:
        scorers[entrant] = job()

    def error(entrant: str) -> float:
        return float(np.mean(scorers[entrant](test.inputs).argmax(axis=1) != test.labels))

    for cores, words in (1, "1 core"), (2, "2 cores"):
        torch.set_num_threads(cores)
        jobs = {peer: partial(_pytorch, recipe, data, form) for peer, form in FORMATS.items()}
        jobs["nnet"] = partial(_nnet, recipe, data, cores)
        times = race({entrant: partial(keep, entrant, job) for entrant, job in jobs.items()})
        fastest = min(FORMATS, key=times.__getitem__)
        ours, theirs = error("nnet"), error(fastest)
        # Starting weights and the order of the images differ, which matters this early on.
        fault = "nnet learns less" if ours > 1.5 * theirs + 0.02 else ""
        note = f"errors {ours:.1%} and {theirs:.1%}"
        time = times["nnet"]
        yield Row(f"{work}, {words}", time, fastest, times[fastest], 2, note=note, fault=fault)

    times = race({str(cores): partial(_nnet, recipe, data, cores) for cores in (1, 2)})
    yield Row(f"{work}, 2 cores", times["2"], "nnet on 1", times["1"], 1.8)


def _nnet(recipe: Recipe, data: Dataset, cores: int) -> Scorer:
    *_, last = train(recipe, data, threads=cores)
    assert last.network
    return last.network.outputs


def _layers(recipe: Recipe, classes: int) -> nn.Sequential:
    """nnet's network. Pooling before normalising is the quicker order in PyTorch too."""
    assert recipe.image_shape
    (side, _, channels), layers = recipe.image_shape, nn.Sequential()
    for number, filters in enumerate(recipe.conv, start=1):
        layers.append(nn.Conv2d(channels, filters, recipe.kernel_size, padding=1, bias=False))
        if number in tuple(recipe.pool_after):
            layers.append(nn.MaxPool2d(2))
            side //= 2
        layers.extend([nn.BatchNorm2d(filters), nn.ReLU(inplace=True)])
        channels = filters
    output = nn.Linear(side * side * channels, classes)
    return layers.extend([nn.Flatten(), nn.Dropout(recipe.dropout), output])


def _pytorch(recipe: Recipe, data: Dataset, form: torch.memory_format) -> Scorer:
    def as_images(rows: Any) -> Any:
        images = rows.view(-1, *recipe.image_shape or ()).permute(0, 3, 1, 2)
        return images.contiguous(memory_format=form)

    torch.manual_seed(0)
    network: Any = _layers(recipe, len(data.classes))
    network.to(memory_format=form)
    settings: dict[str, Any] = {"momentum": recipe.momentum, "weight_decay": recipe.weight_decay}
    optimiser = torch.optim.SGD(network.parameters(), recipe.rate, fused=True, **settings)
    loss = nn.CrossEntropyLoss(label_smoothing=recipe.label_smoothing)
    inputs, labels = torch.from_numpy(data.inputs), torch.from_numpy(data.labels).long()
    batches = torch.randperm(len(data)).view(-1, recipe.batch_size)
    for step, rows in enumerate(batches):
        cycle = np.interp((step + 0.5) / len(batches), [0, WARM_UP, 1], [0, 1, 0])
        optimiser.param_groups[0]["lr"] = recipe.rate * float(cycle)
        optimiser.zero_grad()
        loss(network(as_images(inputs.index_select(0, rows))), labels[rows]).backward()
        optimiser.step()
    network.eval().requires_grad_(False)
    return lambda rows: network(as_images(torch.from_numpy(rows))).numpy()
