"""Images from any source: a folder, one picture, IDX or CSV with their labels, or an array.

Pillow is imported only where there are pictures, so that IDX and CSV do without it.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import UNLABELLED
from ..images import Images, Progress, Shape, Size
from .images import read_rows
from .messages import fault
from .source import FilePath, source_name

Source = FilePath | NDArray[Any]

ROWS_START = re.compile(rb"\0\0[\x08-\x0e][\x01-\x04]|\x1f\x8b|[-+.\d,; \t\r\neE]+\Z")
"""IDX, gzip, or nothing but numbers."""


def unseen(label: str, total: float) -> AbstractContextManager[Callable[[float], object]]:
    return nullcontext(lambda done: None)


def read_training_images(
    source: FilePath,
    labels: FilePath | None = None,
    size: Size | None = None,
    cores: int | None = None,
    progress: Progress = unseen,
) -> tuple[Images, Images | None]:
    """Labelled images, and a folder's own test images. Files are decoded at `size`, if given."""
    if Path(source).is_dir():
        from .image_files import read_training_folder

        _refuse_labels(source, labels)
        return read_training_folder(Path(source), size, cores, progress)
    if labels is None or _is_picture(Path(source)):
        expected = "a folder with a subfolder for each class, or IDX or CSV images and their labels"
        raise fault(source_name(source), f"training needs {expected}")
    return read_rows(source, labels, None), None


def read_new_images(
    source: Source,
    labels: FilePath | None,
    classes: Sequence[str],
    shape: Shape | None,
    cores: int | None = None,
    progress: Progress = unseen,
) -> Images:
    """Images for a model that knows `classes`. Files are decoded at `shape`."""
    if isinstance(source, np.ndarray):
        return _array(source, classes)
    if not (Path(source).is_dir() or _is_picture(Path(source))):
        return read_rows(source, labels, classes)
    from .image_files import read_new_files

    _refuse_labels(source, labels)
    if shape is None:
        problem = (
            "the model was trained on rows of values with no shape, so it cannot read pictures"
        )
        raise fault(source_name(source), problem)
    return read_new_files(Path(source), shape, classes, cores, progress)


def _is_picture(path: Path) -> bool:
    """A pipe can be read only once, so it is taken for IDX or CSV."""
    if not path.is_file() or path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return False
    with path.open("rb") as file:
        if ROWS_START.match(file.read(64)):
            return False
    from .pictures import is_named_as_image, read_headers

    return is_named_as_image(path) or read_headers([path]) != [None]


def _refuse_labels(source: FilePath, labels: FilePath | None) -> None:
    if labels is not None:
        problem = "image files take their classes from their folders, not from a file of labels"
        raise fault(source_name(source), problem)


def _array(values: NDArray[Any], classes: Sequence[str]) -> Images:
    source = "the array"
    if values.dtype.kind not in "buif" or not 2 <= values.ndim <= 4 or not values.size:
        raise fault(source, "images must be numbers: (images, values) or (images, height, width)")
    pixels = values.reshape(len(values), -1).astype(np.float32)
    if not np.isfinite(pixels).all():
        raise fault(source, "it holds a value that is NaN, infinite or too large for float32")
    height, width, channels = (*values.shape[1:], 1, 1)[:3]
    shape = (height, width, channels) if values.ndim > 2 else None
    return Images(source, pixels, shape, np.full(len(values), UNLABELLED), tuple(classes))
