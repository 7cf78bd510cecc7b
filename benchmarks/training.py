"""Training through the estimator's `fit`, validation included, against the fastest peer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nnet.core.cores import available_cores
from nnet.core.dataset import Dataset
from nnet.core.estimator import NeuralNetClassifier
from nnet.core.network import Network
from nnet.core.recipe import Recipe

from . import inputs, peers
from .inputs import Pair, dense_table, fashion, heart, mnist, standardised_mnist
from .measure import Row, race, seconds

HEAT_STEPS = 60
HEAT_MARGIN = 1.6
"""A peer that takes this many times as long as the best on a sample sits out the full job."""


@dataclass(frozen=True)
class Case:
    name: str
    data: Callable[[], Pair]
    recipe: Recipe
    target: float


def _case(name: str, data: Any, hidden: Any, batch: int, target: float, **settings: Any) -> Case:
    rate = 0.1 if batch == 1 or settings.get("activation") else 0.5
    settings = {"rate": rate, "epochs": 1, "shuffle": "epoch", "init": "scaled", **settings}
    recipe = Recipe(hidden=hidden, batch_size=batch, **settings)
    layers = "-".join([*(f"conv{size}" for size in recipe.conv), *map(str, recipe.hidden)]) or "0"
    return Case(f"{name}, {layers}, batch {batch}", data, recipe, target)


CONVOLUTION = _case("MNIST", mnist, 128, 64, 2, activation="relu", conv=(16, 32), rate=0.05)
ONE_CORE = (
    _case("Heart, 500 epochs", heart, 20, 1, 3, epochs=500),
    _case("Heart, 500 epochs", heart, 0, 1, 3, epochs=500),
    _case("Dense table", dense_table, 32, 1, 3, rate=0.02),
    _case("Wide table", partial(dense_table, 40_000, 200, 3), 100, 1, 3, rate=0.02),
    _case("Small table", partial(dense_table, 20_000, 90, 5), (300, 300), 1, 3, rate=0.02),
    _case("Fashion-MNIST", fashion, 128, 1, 3, rate=0.02),
    _case("MNIST", mnist, 128, 1, 3),
    _case("MNIST", mnist, 128, 10, 2),
    _case("MNIST", mnist, 256, 10, 2),
    _case("MNIST", mnist, 256, 32, 2),
    _case("MNIST", mnist, 256, 128, 1.5),
    _case("MNIST", mnist, 256, 500, 1.5),
    *(_case("MNIST", mnist, width, 32, 1) for width in (7, 100, 300, (256, 128, 64))),
    _case("MNIST", mnist, 1024, 128, 1, activation="relu"),
    _case("Fashion-MNIST", fashion, 256, 32, 1),
    _case("Fashion-MNIST", fashion, 256, 128, 1),
    _case("Two-class table", partial(dense_table, 200_000, 37, 2), 0, 256, 1),
    _case("Two-class table", partial(dense_table, 200_000, 37, 2), 10, 1000, 1),
    _case("Narrow table", partial(dense_table, 200_000, 8, 2), 0, 32, 1),
    _case("Small narrow table", partial(dense_table, 20_000, 8, 2), 0, 32, 1),
    _case("Dense table", dense_table, 100, 32, 1),
    _case("Dense table", dense_table, (200, 200), 200, 1, activation="relu"),
    _case("Standardised MNIST", standardised_mnist, (1024, 1024), 256, 1, rate=0.1),
    CONVOLUTION,
)
ADAMW: dict[str, Any] = {"optimiser": "adamw", "rate": 0.003, "weight_decay": 0.1, "epochs": 10}
SMALL_NETWORKS = tuple(
    _case(
        f"AdamW, {rows:,} x {columns} table, 10 epochs, {activation}",
        partial(dense_table, rows, columns, 2),
        hidden,
        batch,
        target=2,
        activation=activation,
        **ADAMW,
    )
    for rows, columns, hidden, activation, batch in (
        (1_000, 8, (64, 64), "relu", 32),
        (10_000, 8, (64, 64), "relu", 128),
        (10_000, 20, (128, 128), "relu", 128),
        (10_000, 12, (128, 128, 128), "silu", 128),
    )
)
TWO_CORES = (
    _case("MNIST", mnist, (1024, 1024), 256, 1, activation="relu"),
    _case("Fashion-MNIST", fashion, 512, 128, 1),
    replace(CONVOLUTION, target=1),
)


def one_core() -> Iterator[Row]:
    yield from _compare_all(ONE_CORE)
    yield _distortions(CONVOLUTION)


def small_networks() -> Iterator[Row]:
    """The load of a table's study."""
    yield from _compare_all(SMALL_NETWORKS)


def two_cores() -> Iterator[Row]:
    yield from _compare_all(TWO_CORES)


def _compare_all(cases: tuple[Case, ...]) -> Iterator[Row]:
    return (compare(one) for one in cases if one.data is not fashion or inputs.FASHION.is_dir())


def _fitting(recipe: Recipe, data: Dataset) -> peers.Job:
    return lambda: NeuralNetClassifier.of(recipe).fit(data.inputs, data.labels).predict


def compare(case: Case) -> Row:
    recipe, (train, test) = case.recipe, case.data()
    start = peers.starting_network(recipe, train)
    jobs = {"nnet": _fitting(recipe, train)}
    jobs |= {name: peer(recipe, train, start) for name, peer in _finalists(recipe, train, start)}
    classifiers: dict[str, peers.Classifier] = {}
    times = race({name: partial(_keep, classifiers, name, job) for name, job in jobs.items()})
    ours = times.pop("nnet")
    fastest = min(times, key=times.__getitem__)

    error, theirs = (
        np.mean(classifiers[name](test.inputs) != test.labels) for name in ("nnet", fastest)
    )
    # The order of the rows differs, which moves the error this early on; so does the test set.
    alike = abs(error - theirs) < 0.25 * min(error, theirs) + 2 * (error / len(test)) ** 0.5
    cores = available_cores()
    note = f"errors {error:.1%} and {theirs:.1%}"
    work = f"{case.name}, {cores} core{'s' * (cores > 1)}"
    fault = "" if alike else "they do not learn alike"
    return Row(work, ours, fastest, times[fastest], case.target, note=note, fault=fault)


def _keep(classifiers: dict[str, peers.Classifier], name: str, job: peers.Job) -> None:
    classifiers[name] = job()


def _finalists(recipe: Recipe, data: Dataset, start: Network) -> list[tuple[str, peers.Peer]]:
    if recipe.optimiser == "adamw":
        return [("JAX", peers.jax_scan)]
    field = peers.CONVOLUTIONAL if recipe.conv else peers.DENSE
    sample = data.take(slice(max(HEAT_STEPS * recipe.batch_size, 2000)))
    heats = {}
    for name, peer in field.items():
        job = peer(replace(recipe, epochs=1), sample, start)
        heats[name] = min(map(seconds, [job] * 3))
    return [pair for pair in field.items() if heats[pair[0]] < HEAT_MARGIN * min(heats.values())]


def _distortions(case: Case) -> Row:
    train, _ = case.data()
    distorted = replace(case.recipe, affine=0.15, elastic=0.5)
    times = race({"with": _fitting(distorted, train), "without": _fitting(case.recipe, train)})
    work = f"{case.name}, with distortions"
    return Row(work, times["with"], "nnet without", times["without"], 1 / 1.25)


def prediction() -> Iterator[Row]:
    for name, data, hidden in ("Dense table", dense_table, 100), ("MNIST", mnist, 256):
        train, _ = data()
        recipe, sample = Recipe(hidden=(hidden,), batch_size=32, epochs=1), train.take(slice(5000))
        ours = _fitting(recipe, sample)()
        theirs = peers.scikit_learn(recipe, sample)()
        for count in 1, 100_000:
            rows = np.resize(train.inputs, (count, train.inputs.shape[1]))
            times = race({"ours": partial(ours, rows), "theirs": partial(theirs, rows)})
            work = f"{name}, {hidden}: predicting {count:,} row{'s' * (count > 1)}, 1 core"
            yield Row(work, times["ours"], "scikit-learn", times["theirs"])
