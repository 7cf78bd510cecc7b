"""The table study's baselines, on the images' principal components. Pixels would be too many."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from ...core.dataset import Dataset, Floats
from ...core.splitting import sample
from ..study.baselines import Baselines, baseline_outputs

COMPONENTS = 64
FITTED_VALUES = 10_000_000


def count_components(train: Dataset) -> int:
    return min(COMPONENTS, *train.inputs.shape)


def image_baselines(train: Dataset, inputs: Floats, seed: int, cores: int) -> Baselines:
    rows = sample(train.labels, max(2 * COMPONENTS, FITTED_VALUES // inputs.shape[1]), seed)
    analysis = PCA(count_components(train), svd_solver="randomized", random_state=seed)
    # More threads would add up in another order. Blank images have no variance to share out.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        analysis.fit(train.inputs[rows])
        scale = np.float32(np.sqrt(analysis.explained_variance_.mean()) or 1)
        known, new = (analysis.transform(part) / scale for part in (train.inputs, inputs))
    return baseline_outputs(replace(train, inputs=known, image_shape=None), new, seed, cores)
