"""Finding and loading hw5's images: the course's five CSV files, or the four standard IDX files."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.architecture import ImageShape, image_shape
from ...core.dataset import UNLABELLED, Dataset
from ...core.errors import NnetError
from ...core.files import digest_by_name
from ...core.readers import read_images
from ...core.splitting import hold_out, sample

HOLDOUT_SHARE = 0.1
SPLIT_SEED = 0
COURSE_NAMES = ("TrainDigitX.csv", "TrainDigitY.csv", "TestDigitX.csv", "TestDigitY.csv")
EXTRA_NAME = "TestDigitX2.csv"
IDX_NAMES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
KNOWN_TEST_SETS = {
    "6d87418db22cc802": "MNIST",
    "c867c93ff9536059": "Fashion-MNIST",
}
"""By the start of the SHA-256 of their pixels, as bytes. File names say nothing of content."""


@dataclass(frozen=True, eq=False)
class Images:
    """`labelled` is `train` and `holdout` together, and `extra` has no labels.

    `name` is empty unless the test set is a well-known one.
    """

    name: str
    shape: ImageShape
    labelled: Dataset
    train: Dataset
    holdout: Dataset
    test: Dataset
    extra: Dataset | None
    digests: Mapping[str, str]

    @property
    def extra_in_test(self) -> int:
        """How many of the unlabelled images repeat a test image."""
        known = {row.tobytes() for row in self.test.inputs}
        return sum(row.tobytes() in known for row in self.extra.inputs) if self.extra else 0


def data_files(folder: Path) -> list[Path]:
    """Training images and labels, test images and labels, and the unlabelled images if any."""
    if not folder.is_dir():
        raise NnetError(f"{folder}: no such folder")
    present = {_plain(path.name): path for path in sorted(folder.iterdir(), reverse=True)}
    names = max(COURSE_NAMES, IDX_NAMES, key=lambda names: sum(_plain(n) in present for n in names))
    if missing := [name for name in names if _plain(name) not in present]:
        raise NnetError(
            f"{folder} lacks {', '.join(missing)} (plain or .gz); "
            "it must hold the course's digit files or the four standard IDX files"
        )
    return [present[_plain(name)] for name in (*names, EXTRA_NAME) if _plain(name) in present]


def _plain(name: str) -> str:
    """Some archives unpack train-images-idx3-ubyte.gz as train-images.idx3-ubyte."""
    return name.lower().removesuffix(".gz").replace(".", "-")


def load_images(folder: Path, most_rows: int | None = None) -> Images:
    """Keep `most_rows` of the training file, and hold out a share of each class."""
    files = data_files(folder)
    pool = read_images(files[0], files[1])
    features = pool.inputs.shape[1]
    test = read_images(files[2], files[3], pool.classes)
    test.check_size(files[2], features, pool.image_shape)
    if np.any((test.labels == UNLABELLED) | (test.labels >= len(pool.classes))):
        raise NnetError(f"{files[3]}: every test image needs a label that some training image has")
    extra = read_images(files[4], None, pool.classes) if files[4:] else None
    if extra:
        extra.check_size(files[4], features, pool.image_shape)

    used = sample(pool.labels, most_rows or len(pool), SPLIT_SEED)
    kept, held = hold_out(pool.labels[used], HOLDOUT_SHARE, SPLIT_SEED)
    pool = pool.take(used[np.append(kept, held)])  # In this order, both parts are views of it.
    pixels = np.rint(test.inputs * 256).clip(0, 255).astype(np.uint8)
    return Images(
        name=KNOWN_TEST_SETS.get(hashlib.sha256(pixels.data).hexdigest()[:16], ""),
        shape=image_shape(pool.image_shape, features),
        labelled=pool,
        train=pool.take(slice(len(kept))),
        holdout=pool.take(slice(len(kept), None)),
        test=test,
        extra=extra,
        digests=digest_by_name(files),
    )
