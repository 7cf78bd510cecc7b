"""Model files: a trained network with all that it needs to classify a new file.

A file is a NumPy .npz archive with no pickle. docs/models.md describes its members.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .architecture import design
from .dataset import Dataset
from .encoding import Encoder
from .errors import NnetError
from .files import write_atomically
from .limits import MAX_TABLE_BYTES, MAX_WEIGHTS
from .network import Network
from .readers import read_images, read_test_table
from .recipe import Recipe

FORMAT_VERSION = 1
DESCRIPTION = "nnet"
MAX_UNPACKED_BYTES = 8 * MAX_WEIGHTS + MAX_TABLE_BYTES
DAMAGE = (
    EOFError,
    KeyError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True, eq=False)
class Model:
    """`encoder` is None for a network that takes images as they are."""

    network: Network
    recipe: Recipe
    classes: tuple[str, ...]
    encoder: Encoder | None = None

    def read(self, path: str | Path, labels: str | Path | None = None) -> Dataset:
        """A new file, encoded as the training file was. Images have their labels apart."""
        if self.encoder is None:
            images = read_images(path, labels, self.classes)
            images.check_size(path, self.network.architecture.features)
            return images
        if labels is not None:
            raise NnetError("this model reads tables, which hold their own labels")
        return self.encoder.encode(read_test_table(path, self.encoder.schema))

    def to_bytes(self) -> bytes:
        architecture = self.network.architecture
        description = {
            "version": FORMAT_VERSION,
            "features": architecture.features,
            "classes": self.classes,
            "recipe": asdict(replace(self.recipe, image_shape=architecture.image)),
            "encoder": self.encoder.to_json() if self.encoder else None,
        }
        members: dict[str, Any] = {
            DESCRIPTION: np.frombuffer(json.dumps(description).encode(), np.uint8)
        }
        members |= {f"layer{depth}": matrix for depth, matrix in enumerate(self.network.weights)}
        archive = io.BytesIO()
        np.savez(archive, **members)
        return archive.getvalue()

    def save(self, path: str | Path) -> None:
        """Write the file. An earlier model is replaced, and any other file is refused."""
        check_can_save(Path(path))
        write_atomically(Path(path), self.to_bytes())


def check_can_save(path: Path) -> None:
    if not path.parent.is_dir():
        raise NnetError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and not (path.is_file() and _is_model_file(path)):
        raise NnetError(f"{path} exists and is not an nnet model; choose another name")


def _is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{DESCRIPTION}.npy" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def load_model(path: str | Path) -> Model:
    if not _is_model_file(Path(path)):
        raise NnetError(f"{path}: this is not an nnet model, or it is cut off")
    try:
        with np.load(path) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError
            description = json.loads(archive[DESCRIPTION].tobytes())
            version = description["version"]
            if version <= FORMAT_VERSION:
                return _from_archive(description, archive)
    except DAMAGE:
        raise NnetError(f"{path}: the model file is damaged") from None
    raise NnetError(
        f"{path}: the model has format version {version}, but this nnet reads up to "
        f"{FORMAT_VERSION}; upgrade nnet"
    )


def _from_archive(description: dict[str, Any], archive: Any) -> Model:
    recipe, classes = Recipe(**description["recipe"]), tuple(description["classes"])
    encoder = None if description["encoder"] is None else Encoder.from_json(description["encoder"])
    features = description["features"]
    architecture = design(recipe, features, len(classes))
    weights = [archive[f"layer{depth}"] for depth in range(len(architecture.layers))]
    shapes = [(layer.fan_in + 1, layer.units) for layer in architecture.layers]
    consistent = (
        len(set(classes)) == len(classes) >= 2
        and all(isinstance(name, str) for name in classes)
        and (not encoder or (encoder.width, encoder.schema.classes) == (features, classes))
        and [matrix.shape for matrix in weights] == shapes
        and weights[0].dtype in (np.float32, np.float64)
        and all(m.dtype == weights[0].dtype and np.isfinite(m).all() for m in weights)
    )
    if not consistent:
        raise ValueError
    return Model(Network.from_weights(architecture, weights), recipe, classes, encoder)
