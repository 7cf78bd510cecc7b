"""Permutation importance: how much worse a network does once a column's values are shuffled."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...core.dataset import Dataset
from ...core.encoding import Encoder
from ...core.network import Network
from ..statistics import spread
from .search import brier_score

SHUFFLES = 5
MIN_ROWS, MAX_ROWS = 50, 2_000
MAX_WORK = 10_000_000_000
"""In multiplications. A wide table is measured on fewer rows."""


@dataclass(frozen=True)
class Importance:
    """The mean rise in Brier score, and its standard deviation over the shuffles."""

    column: str
    rise: float
    spread: float


@dataclass(frozen=True)
class Importances:
    """`columns` are in falling order, measured on `rows` test rows."""

    columns: list[Importance]
    rows: int
    shuffles: int = SHUFFLES


def permutation_importance(
    network: Network, encoder: Encoder, test: Dataset, seed: int
) -> Importances:
    """A nominal column's inputs are shuffled together, so that each row keeps one category."""
    random = np.random.default_rng(seed)
    work_per_row = network.architecture.multiplications * len(encoder.spans) * SHUFFLES
    limit = min(max(MAX_WORK // work_per_row, MIN_ROWS), MAX_ROWS)
    data = test.take(random.permutation(len(test))[:limit])
    intact = brier_score(network.probabilities(data.inputs, threads=1), data.labels)

    shuffled = np.concatenate([random.permutation(len(data)) for _ in range(SHUFFLES)])
    copies = np.tile(data.inputs, (SHUFFLES, 1))
    columns = []
    for name, span in zip(encoder.schema.names, encoder.spans, strict=True):
        copies[:, span] = data.inputs[shuffled, span]
        outputs = np.split(network.probabilities(copies, threads=1), SHUFFLES)
        copies[:, span] = np.tile(data.inputs[:, span], (SHUFFLES, 1))
        rises = [brier_score(output, data.labels) - intact for output in outputs]
        columns.append(Importance(name, fmean(rises), spread(rises)))
    return Importances(sorted(columns, key=lambda one: -one.rise), len(data))
