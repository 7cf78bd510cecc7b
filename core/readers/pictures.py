"""Decoding image files with Pillow: upright, at one size, in grey or colour."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from ..dataset import Floats
from ..images import Shape, Size, with_channels
from .messages import fault
from .source import source_name

MAX_PIXELS = 120_000_000
PIXELS_AT_ONCE = 250_000_000
"""Fewer cores decode where all of them together would hold more than this."""
PIXELS_PER_TASK = 200_000
UNSAFE_FORMATS = ("EPS",)
"""Pillow would run the file as a program, in Ghostscript."""
UNREADABLE_SUFFIXES = (".heic", ".heif", ".jxl", ".svg", ".dcm", ".cr2", ".nef", ".arw", ".dng")
NO_PICTURES = ("BUFR", "GRIB", "HDF5", "MPEG", "PDF")
DEEP_MODES = {"I;16": 257, "I;16B": 257, "I;16L": 257, "I;16N": 257, "I": 257, "F": 1 / 256}
"""How many of each mode's steps make one step of a byte. Floats stay as they are."""
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""By EXIF orientation. Turning after resizing spares a full-size copy."""
FIRST_SIDEWAYS = 5


@dataclass(frozen=True)
class Header:
    """What a file says of its image. `size` is the upright one."""

    path: Path
    size: Size
    orientation: int
    colour: bool
    transparent: bool


@cache
def _formats() -> list[str]:
    Image.preinit()  # The common formats, so that they are tried first.
    Image.init()
    return [name for name in Image.ID if name not in UNSAFE_FORMATS + NO_PICTURES]


def is_named_as_image(path: Path) -> bool:
    suffix = path.suffix.lower()
    kind = Image.registered_extensions().get(suffix)
    return suffix in UNREADABLE_SUFFIXES or (kind is not None and kind not in NO_PICTURES)


@contextmanager
def _quietly() -> Iterator[None]:
    """Pillow warns of odd metadata, and of sizes that are within our own limit."""
    with warnings.catch_warnings(action="ignore"):
        yield


def read_headers(paths: Sequence[Path]) -> list[Header | None]:
    """None for a file that is no image. An image past the limit is refused, undecoded."""
    with _quietly():
        return [_header(path) for path in paths]


def _header(path: Path) -> Header | None:
    too_large = f"the image exceeds the limit of {MAX_PIXELS:,} pixels"
    try:
        if not path.is_file():
            return None
        with Image.open(path, formats=_formats()) as image:
            orientation = _orientation(image)
            header = Header(
                path,
                image.size if orientation >= FIRST_SIDEWAYS else image.size[::-1],
                orientation,
                Image.getmodebase(image.mode) != "L",
                image.has_transparency_data and image.mode not in DEEP_MODES,
            )
    except Image.DecompressionBombError:
        raise fault(source_name(path), too_large) from None
    except Exception:  # Pillow's plugins raise errors of every kind on damaged files.
        return None
    if math.prod(header.size) > MAX_PIXELS:
        raise fault(source_name(path), too_large)
    return header


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":
        return 1  # Pillow turns these itself.
    # The base method reads what the header holds, where PNG's own would decode the image.
    found = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return found if isinstance(found, int) and found in TURNS else 1


def decode_all(
    headers: Sequence[Header], shape: Shape, cores: int, advance: Callable[[float], object]
) -> tuple[Floats, Floats | None, list[int]]:
    """`Images.pixels`, `Images.opacity`, and which of the files turned out to be damaged."""
    pixels = np.zeros((len(headers), *shape), np.float32)
    transparent = any(header.transparent for header in headers)
    opacity = np.ones((len(headers), *shape[:2]), np.float32) if transparent else None
    areas = [math.prod(header.size) for header in headers]
    step = max(1, PIXELS_PER_TASK * len(areas) // sum(areas))

    def decode_some(start: int) -> list[int]:
        damaged = []
        for row, header in enumerate(headers[start : start + step], start):
            try:
                pixels[row], alpha = _decode(header, shape)
            except MemoryError:
                raise
            except Exception:
                damaged.append(row)
            else:
                if opacity is not None and alpha is not None:
                    opacity[row] = alpha
        return damaged

    starts, damaged = range(0, len(headers), step), []
    with _quietly(), ThreadPoolExecutor(min(cores, PIXELS_AT_ONCE // max(areas))) as pool:
        for start, found in zip(starts, pool.map(decode_some, starts), strict=True):
            damaged += found
            advance(min(step, len(headers) - start))
    clear = None if opacity is None or opacity.min() == 1 else opacity.reshape(len(headers), -1)
    return pixels.reshape(len(headers), -1), clear, damaged


def _decode(header: Header, shape: Shape) -> tuple[Floats, Floats | None]:
    """The image over black, in bytes / 256, and its opacity if it has one."""
    height, width, channels = shape
    stored = (height, width) if header.orientation >= FIRST_SIDEWAYS else (width, height)
    with Image.open(header.path, formats=_formats()) as file:
        file.draft(None, (2 * stored[0], 2 * stored[1]))  # JPEG can decode at an eighth.
        steps = DEEP_MODES.get(file.mode)
        if steps:
            image = file.convert("F")
        elif header.transparent:
            image = _in_mode(file, "RGBA").convert("RGBa")
        else:
            image = _in_mode(file, "RGB" if header.colour else "L")
        image = image.resize(stored, Image.Resampling.BILINEAR, reducing_gap=3)
    if header.orientation in TURNS:
        image = image.transpose(TURNS[header.orientation])
    values = np.asarray(image, np.float32).reshape(height, width, -1)
    if steps and not np.isfinite(values).all():
        raise ValueError
    alpha = values[..., 3] / 255 if header.transparent else None
    return with_channels(values[..., :3], channels) / np.float32(256 * (steps or 1)), alpha


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)
