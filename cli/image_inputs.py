"""Images for the training and predicting commands."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.dataset import Dataset
from ..core.image_encoding import ImageEncoder
from ..core.images import Shape
from ..core.readers.image_sets import read_training_images


def has_images(source: str | Path, labels: str | Path | None) -> bool:
    return bool(labels) or Path(source).is_dir()


def read_for_training(
    options: Namespace, shape: Shape | None
) -> tuple[Dataset, Dataset, ImageEncoder]:
    """The training and the test images. `shape` is the one that the user gave, if any."""
    size = shape[:2] if shape else None
    images, _ = read_training_images(options.train, options.labels, size, options.threads, _bar)
    images.log_cautions()
    encoder = ImageEncoder.fit_plainly(images, shape)
    test, _ = read_new(encoder, images.classes, options.test, options.test_labels, options.threads)
    return encoder.encode(images), test, encoder


def read_new(
    encoder: ImageEncoder,
    classes: tuple[str, ...],
    source: str,
    labels: str | None,
    threads: int | None,
) -> tuple[Dataset, tuple[str, ...] | None]:
    """The encoded images, and their file names if each is a file."""
    images = encoder.read(source, labels, classes, threads, _bar)
    return encoder.encode(images), images.names


@contextmanager
def _bar(label: str, total: float) -> Iterator[Callable[[float], object]]:
    from .reports import progress_bar

    with progress_bar(label, total) as advance:
        yield advance
