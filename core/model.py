"""A trained network or committee, with all that it needs to answer for a new file."""

import math
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .committee import Predictor
from .dataset import Dataset, Floats, Labels
from .decision import Decision
from .encoding import Encoder
from .errors import NnetError
from .files import write_atomically
from .image_encoding import ImageEncoder
from .interval import Interval
from .model_file import archive, is_model_file, opened
from .model_file.networks import Matrices, known_fields, restore, store
from .readers import read_test_table
from .readers.options import Reading
from .recipe import Recipe
from .tasks import Classification, Regression

ENCODERS: dict[str, Any] = {"table": Encoder, "images": ImageEncoder}
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True, eq=False)
class Model:
    """`recipe` is that of the leading network. A regression has no `classes`.

    With no `encoder`, the network takes images, or other rows of numbers, as they are.
    """

    network: Predictor
    recipe: Recipe
    classes: tuple[str, ...]
    encoder: Encoder | ImageEncoder | None = None
    decision: Decision | None = None
    interval: Interval | None = None

    def read(self, path: Any, labels: str | Path | None = None, **reading: Any) -> Dataset:
        """A file, frame or array, encoded as the training data was. Images have labels apart.

        `reading` may name a table's `sheet` or `encoding`.
        """
        return self._read(path, labels, reading)[0]

    @property
    def image_encoder(self) -> ImageEncoder:
        if isinstance(self.encoder, ImageEncoder):
            return self.encoder
        return ImageEncoder(self.network.features, self.network.architecture.image)

    def predict(self, source: Any, **reading: Any) -> NDArray[Any]:
        """Each row's class or value. A file's empty rows keep their places, with None or NaN."""
        data, in_place = self._read(source, None, reading)
        answers = self.decide(self.network.outputs(data.inputs))
        if not self.classes:
            return in_place(answers, np.nan)
        names = _as_values(self.classes)[answers]
        spread = in_place(names.astype(object), None)
        return names if len(spread) == len(names) else spread

    def predict_proba(self, source: Any, **reading: Any) -> Floats:
        """(rows, classes), in the order of `classes`."""
        data, in_place = self._read(source, None, reading)
        return in_place(self.network.probabilities(data.inputs), np.nan)

    def predict_interval(self, source: Any, **reading: Any) -> Floats:
        """(rows, 2): the limits of a regression's 90% prediction intervals."""
        data, in_place = self._read(source, None, reading)
        return in_place(self.bounds(data.inputs, self.network.outputs(data.inputs)), np.nan)

    def decide(self, outputs: Floats) -> Labels:
        """Class numbers, or values, from the network's outputs."""
        if self.decision:
            return self.decision.apply(outputs)
        return self.network.task.predictions(outputs)

    def bounds(self, inputs: Floats, outputs: Floats, threads: int | None = None) -> Floats:
        """NaN if the model was never calibrated."""
        task = self.network.task
        if not isinstance(task, Regression):
            raise NnetError("only a regression has prediction intervals")
        if self.interval is None:
            return np.full((len(inputs), 2), np.nan)
        return self.interval.bounds(inputs, outputs, task, threads)

    def to_bytes(self) -> bytes:
        matrices: Matrices = {}
        kinds = {kind: name for name, kind in ENCODERS.items()}
        encoder, interval = self.encoder, self.interval
        description = {
            "classes": self.classes,
            "recipe": asdict(self.recipe),
            "networks": store(self.network, matrices),
            "encoder": encoder and {"kind": kinds[type(encoder)], **encoder.to_json()},
            "decision": self.decision and asdict(self.decision),
            "interval": interval and vars(interval) | {"spread": store(interval.spread, matrices)},
        }
        return archive(description, matrices)

    def save(self, path: str | Path) -> None:
        """Write the file. An earlier model is replaced, and any other file is refused."""
        check_can_save(Path(path))
        write_atomically(Path(path), self.to_bytes())

    def _read(
        self, source: Any, labels: str | Path | None, reading: dict[str, Any]
    ) -> tuple[Dataset, Callable[[NDArray[Any], object], NDArray[Any]]]:
        """The rows, and what puts their answers in the places that they have in the source."""
        if not isinstance(self.encoder, Encoder):
            images = self.image_encoder.read(source, labels, self.classes)
            return self.image_encoder.encode(images), lambda answers, blank: answers
        if labels is not None:
            raise NnetError("this model reads tables, which hold their own labels")
        table = read_test_table(source, self.encoder.schema, Reading(**reading))
        return self.encoder.encode(table), table.in_place


def _as_values(classes: tuple[str, ...]) -> NDArray[Any]:
    """Classes such as 0 and 1 become numbers, so that they compare with a frame's own column."""
    if set(classes) == {"False", "True"}:
        return np.array([name == "True" for name in classes])
    if all(WHOLE_NUMBER.fullmatch(name) for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes, object)


def check_can_save(path: Path) -> None:
    if not path.parent.is_dir():
        raise NnetError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and not (path.is_file() and is_model_file(path)):
        raise NnetError(f"{path} exists and is not an nnet model; choose another name")


def load_model(path: str | Path) -> Model:
    with opened(Path(path)) as (description, matrices):
        encoder, decision, interval = (
            description[key] for key in ("encoder", "decision", "interval")
        )
        if interval:
            limits = [float(interval[key]) for key in ("low", "high", "least", "most")]
            interval = Interval(restore(interval["spread"], matrices), *limits)
        model = Model(
            restore(description["networks"], matrices),
            Recipe(**known_fields(Recipe, description["recipe"])),
            tuple(description["classes"]),
            encoder and ENCODERS[encoder["kind"]].from_json(encoder),
            decision and Decision(**decision),
            interval,
        )
        if not _is_consistent(model):
            raise ValueError
    return model


def _is_consistent(model: Model) -> bool:
    network, classes, encoder = model.network, model.classes, model.encoder
    decision, interval = model.decision, model.interval
    return (
        all(isinstance(name, str) for name in classes)
        and len(set(classes)) == len(classes)
        and len(classes) == (network.task.width if isinstance(network.task, Classification) else 0)
        and (not encoder or encoder.width == network.features)
        and (not isinstance(encoder, Encoder) or encoder.schema.classes == classes)
        and (not decision or (len(classes) == 2 and decision.positive in (0, 1)))
        and (not decision or 0 <= decision.threshold <= 1)
        and (not interval or interval.spread.features == network.features + 1)
        and (not interval or math.isfinite(interval.low + interval.high))
    )
