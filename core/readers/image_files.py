"""A folder of image files, or one such file, as a set of images."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from ..cautions import Caution
from ..cores import available_cores
from ..dataset import UNLABELLED, Integers
from ..errors import NnetError
from ..images import Images, Progress, Shape, Size, default_size
from ..limits import MAX_INPUTS, MAX_VALUES
from ..table import Column
from .categories import aligned_classes, checked_classes, in_order
from .folders import Place, known_classes, list_files, shown, training_parts
from .images import with_classes
from .messages import counted, fault, listed
from .pictures import Header, decode_all, is_named_as_image, read_headers
from .source import source_name

FAINTEST_COLOUR = 3 / 256
"""Channels that never differ by more are grey, saved in a colour format."""


def read_training_folder(
    root: Path, size: Size | None, cores: int | None, progress: Progress
) -> tuple[Images, Images | None]:
    """The images in class folders, and those of a test/ folder if there is one."""
    source = source_name(root)
    found, unreadable = _find(root, list_files(root))
    names, parts = training_parts(list(found))
    classes = dict(zip(found, names, strict=True))
    train, test, unused = (
        {place: found[place] for place, its in zip(found, parts, strict=True) if its == part}
        for part in ("train", "test", None)
    )
    if len({classes[place] for place in train}) < 2:
        raise fault(source, "training needs two classes or more, with a subfolder for each")
    headers = list(train.values())
    channels = 3 if any(header.colour for header in headers) else 1
    height, width = (round(median(header.size[axis] for header in headers)) for axis in (0, 1))
    size = size or default_size((height, width), len(train) + len(test), channels)

    images, kept = _decode(source, train, unreadable, (*size, channels), cores, progress)
    column = checked_classes(source, _column([classes[place] for place in kept]))
    images = with_classes(_grey_if_colourless(images), column)
    if unused:
        text = f"We left out {_some(list(unused), 'image')}, outside any class's folder."
        images = replace(images, cautions=(*images.cautions, Caution("no class", (), text)))
    if not test or images.shape is None:
        return images, None
    tests, kept = _decode(source, test, [], images.shape, cores, progress)
    column = aligned_classes(source, _column([classes[place] for place in kept]), images.classes)
    return images, with_classes(tests, column)


def read_new_files(
    path: Path, shape: Shape, classes: Sequence[str], cores: int | None, progress: Progress
) -> Images:
    """Images in subfolders that are named after `classes` are labelled, and others are not."""
    source = source_name(path)
    found, unreadable = _find(path, list_files(path) if path.is_dir() else [()])
    images, kept = _decode(source, found, unreadable, shape, cores, progress)
    column = aligned_classes(source, _column(known_classes(kept, classes)), tuple(classes))
    return with_classes(
        images if path.is_dir() else replace(images, names=(shown([path.name]),)), column
    )


def _find(root: Path, places: Sequence[Place]) -> tuple[dict[Place, Header], list[Place]]:
    """The images, and the files that only have an image's name. Other files are strays."""
    paths = [root.joinpath(*place) for place in places]
    found, unreadable = {}, []
    for place, path, header in zip(places, paths, read_headers(paths), strict=True):
        if header:
            found[place] = header
        elif is_named_as_image(path):
            unreadable.append(place)
    if not found:
        raise _nothing_readable(source_name(root), unreadable)
    return found, unreadable


def _nothing_readable(source: str, unreadable: Sequence[Place]) -> NnetError:
    if unreadable == [()]:
        return fault(source, "the image is damaged, or of a kind that Pillow cannot read")
    cause = f"; damaged or of an unknown kind: {_some(unreadable, 'file')}" if unreadable else ""
    return fault(source, f"the folder holds no readable image{cause}")


def _decode(
    source: str,
    files: dict[Place, Header],
    unreadable: Sequence[Place],
    shape: Shape,
    cores: int | None,
    progress: Progress,
) -> tuple[Images, list[Place]]:
    """The images that are whole, still without labels, and their places."""
    if math.prod(shape) > min(MAX_INPUTS, MAX_VALUES // len(files)):
        problem = f"{counted(len(files), 'image')} of {'x'.join(map(str, shape))} values"
        limits = f"{MAX_INPUTS:,} values an image or {MAX_VALUES:,} in all"
        raise fault(source, f"{problem} exceed the limit of {limits}; take fewer or a smaller size")
    places, headers = list(files), list(files.values())
    with progress("reading images", len(files)) as advance:
        pixels, opacity, damaged = decode_all(headers, shape, cores or available_cores(), advance)
    lost = [*unreadable, *(places[row] for row in damaged)]
    if len(damaged) == len(files):
        raise _nothing_readable(source, lost)
    text = f"We left out {_some(lost, 'file')}, damaged or of a kind that Pillow cannot read."
    sizes = {header.size for header in headers}
    images = Images(
        source,
        pixels,
        shape,
        labels=np.full(len(files), UNLABELLED),
        classes=(),
        names=tuple(map(shown, places)),
        opacity=opacity,
        original=sizes.pop() if len(sizes) == 1 else None,
        cautions=(Caution("damaged images", (), text),) if lost else (),
    )
    whole: Integers = np.delete(np.arange(len(files)), damaged)
    return images.take(whole) if damaged else images, [places[row] for row in whole]


def _some(places: Sequence[Place], noun: str) -> str:
    # The end of a long path says the most.
    names = [name if len(name) <= 50 else f"...{name[-47:]}" for name in map(shown, places)]
    return f"{counted(len(places), noun)} ({listed(names)})"


def _column(names: Sequence[str | None]) -> Column:
    classes = in_order(set(filter(None, names)))
    codes = {name: code for code, name in enumerate(classes)}
    return Column(
        "folder", np.array([codes.get(name or "", UNLABELLED) for name in names]), classes
    )


def _grey_if_colourless(images: Images) -> Images:
    if images.shape is None or images.shape[2] == 1:
        return images
    pixels = images.pixels.reshape(len(images), -1, 3)
    if any(np.abs(image - image[:, 1:2]).max() > FAINTEST_COLOUR for image in pixels):
        return images
    return replace(images, pixels=pixels[..., 1].copy(), shape=(*images.shape[:2], 1))
