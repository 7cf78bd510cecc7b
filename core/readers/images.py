"""A set of images, with their labels in a separate file. Either file may be CSV or IDX."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from .. import limits
from ..cautions import Caution
from ..dataset import UNLABELLED, Dataset, Floats
from ..images import Images
from ..table import Column
from .categories import aligned_classes, checked_classes, numbers_as_labels
from .cells import SEPARATOR, Cells, Origin, is_gap
from .idx import is_idx, read_idx
from .inference import infer
from .labels import read_labels
from .layout import filled_width, find_delimiter, numbered_rows
from .messages import counted, fault, quoted
from .numerals import is_number
from .pixels import read_pixels
from .source import FilePath, decode, read_chunks, source_name

LABEL = "label"
MOST_HEADING_ROWS = 5


def read_images(
    path: FilePath, labels: FilePath | None = None, classes: Sequence[str] | None = None
) -> Dataset:
    """Float32 images. Give a test set the training set's `classes`; any others follow them."""
    images = read_rows(path, labels, classes)
    images.log_cautions()
    return Dataset(images.pixels, images.labels, images.classes, images.shape)


def read_rows(path: FilePath, labels: FilePath | None, classes: Sequence[str] | None) -> Images:
    """Without `classes` these are training images, and any that has no label is left out."""
    pixels, shape = _read_inputs(path)
    unlabelled = np.full(len(pixels), UNLABELLED)
    images = Images(source_name(path), pixels, shape, unlabelled, tuple(classes or ()))
    if labels is None:
        return images
    source = source_name(labels)
    column = _read_labels(labels, len(images), classes)
    if len(column.values) != len(images):
        theirs = f"{counted(len(images), 'image')} in {images.source}"
        raise fault(source, f"{counted(len(column.values), 'label')} for the {theirs}")
    if classes is not None:
        return with_classes(images, aligned_classes(source, column, tuple(classes)))
    images = with_classes(images, checked_classes(source, column))
    labelled = np.flatnonzero(images.labels != UNLABELLED)
    if skipped := len(images) - len(labelled):
        text = f"We left out {counted(skipped, 'image')} with no class."
        return replace(images.take(labelled), cautions=(Caution("skipped rows", (), text),))
    return images


def with_classes(images: Images, column: Column) -> Images:
    return replace(images, labels=column.values.astype(np.int64), classes=column.categories or ())


def _read_inputs(path: FilePath) -> tuple[Floats, tuple[int, int, int] | None]:
    source, chunks = source_name(path), read_chunks(path, limits.MAX_IMAGE_BYTES)
    start = next(chunks)
    if not is_idx(start):
        return read_pixels(source, chain([start], chunks)), None
    values = read_idx(source, start, chunks)
    if values.ndim == 1:
        raise fault(source, "this IDX file holds labels, not images")
    inputs = values.reshape(len(values), -1).astype(np.float32)
    if values.dtype == np.uint8:
        inputs /= 256
    if values.ndim == 2:
        return inputs, None
    height, width, channels = (*values.shape[1:], 1)[:3]
    return inputs, (height, width, channels)


def _read_labels(path: FilePath, images: int, classes: Collection[str] | None) -> Column:
    source, chunks = source_name(path), read_chunks(path, limits.MAX_TABLE_BYTES)
    start = next(chunks)
    if is_idx(start):
        values = read_idx(source, start, chunks)
        if values.size != len(values):
            raise fault(source, "this IDX file holds images, not labels")
        column = Column(LABEL, values.ravel().astype(np.float64))
    else:
        cells = _label_cells(source, decode(source, chain([start], chunks)), images)
        named = classes is not None and not all(map(is_number, classes))
        column = read_labels(cells, set(classes or ())) if named else infer(cells)
    if column.categories is not None:
        return column
    if len(fractions := column.values[column.values % 1 > 0]):
        raise fault(source, f"the label {fractions[0]:g} is not a whole number or a name")
    return numbers_as_labels(column)


def _label_cells(source: str, text: str, images: int) -> Cells:
    rows = numbered_rows(source, text, delimiter := find_delimiter(text))
    lines, texts = [], []
    for line, row in islice(rows, 2 * images + 100_000):
        if filled_width(row) > 1:
            problem = f"expected one label per line, found {quoted(delimiter.join(row))}"
            raise fault(source, problem, line)
        lines.append(line)
        texts.append(row[0])
    if next(rows, None):
        raise fault(source, f"it holds far more labels than the {counted(images, 'image')}")
    if not texts:
        raise fault(source, "the file has no labels")
    start = _heading_rows(texts, images)
    return Cells(Origin(source, lines[start:]), LABEL, SEPARATOR.join(texts[start:]))


def _heading_rows(texts: list[str], images: int) -> int:
    """The surplus lines at the top are a heading if they are words that no image has as label."""
    surplus = len(texts) - images
    if not 0 < surplus <= MOST_HEADING_ROWS:
        return 0
    labels = set(texts[surplus:])
    is_data = any(text in labels or is_number(text) or is_gap(text) for text in texts[:surplus])
    return 0 if is_data else surplus
