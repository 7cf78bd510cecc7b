"""Model files: a NumPy .npz archive with no pickle. docs/models.md describes its members."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import Floats
from ..errors import NnetError
from ..limits import MAX_TABLE_BYTES, MAX_WEIGHTS
from .migration import from_version_1
from .networks import NewerError

FORMAT_VERSION = 2
DESCRIPTION = "nnet"
MAX_UNPACKED_BYTES = 8 * MAX_WEIGHTS + MAX_TABLE_BYTES
DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def archive(description: Mapping[str, Any], matrices: Mapping[str, Floats]) -> bytes:
    text = json.dumps({"version": FORMAT_VERSION, **description})
    members: dict[str, Any] = {DESCRIPTION: np.frombuffer(text.encode(), np.uint8), **matrices}
    content = io.BytesIO()
    np.savez(content, **members)
    return content.getvalue()


def is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as members:
            return f"{DESCRIPTION}.npy" in members.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


@contextmanager
def opened(path: Path) -> Iterator[tuple[dict[str, Any], Mapping[str, Floats]]]:
    """The description, in today's version, and the matrices. A fault in the block is damage."""
    if not is_model_file(path):
        raise NnetError(f"{path}: this is not an nnet model, or it is cut off")
    try:
        with np.load(path) as members:
            if sum(member.file_size for member in members.zip.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError
            description = json.loads(members[DESCRIPTION].tobytes())
            if (version := description["version"]) > FORMAT_VERSION:
                raise NewerError(
                    f"format version {version}, where this reads up to {FORMAT_VERSION}"
                )
            yield from_version_1(description) if version == 1 else description, members
    except NewerError as error:
        raise NnetError(f"{path}: the model is from a newer nnet ({error}); upgrade nnet") from None
    except DAMAGE:
        raise NnetError(f"{path}: the model file is damaged") from None
