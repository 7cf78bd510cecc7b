"""Networks as JSON and named matrices. The kernels trust their shapes, so all are checked here."""

import math
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from ..architecture import Architecture
from ..committee import Committee, Predictor
from ..dataset import Floats
from ..kernels.activations import Activation
from ..kernels.layers import KINDS
from ..network import Network
from ..tasks import Classification, Regression

Matrices = dict[str, Floats]

LAYERS = {kind.__name__.lower(): kind for kind in KINDS}
TASKS = {"classification": Classification, "regression": Regression}


class NewerError(Exception):
    """The file holds something that a later release added."""


def store(predictor: Predictor, matrices: Matrices) -> list[dict[str, Any]]:
    """Describe each network, and add its matrices to `matrices`."""
    described = []
    for network, share in zip(predictor.members, predictor.shares, strict=True):
        names = [f"matrix{len(matrices) + place}" for place in range(len(network.weights))]
        matrices.update(zip(names, network.weights, strict=True))
        architecture = network.architecture
        parts = {
            "task": _described(architecture.task),
            "layers": [*map(_described, architecture.layers)],
        }
        described.append(_fields(architecture) | parts | {"share": share, "matrices": names})
    return described


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def restore(described: list[dict[str, Any]], matrices: Mapping[str, Floats]) -> Predictor:
    members = [_network(dict(one), matrices) for one in described]
    shares = [float(one["share"]) for one in described]
    if len({(one.features, one.task.name, one.task.width) for one in members}) != 1:
        raise ValueError
    if not all(0 < share < math.inf for share in shares):
        raise ValueError
    return members[0] if len(members) == 1 else Committee(tuple(members), tuple(shares))


def _described(record: Any) -> dict[str, Any]:
    return {"kind": type(record).__name__.lower(), **asdict(record)}


def _network(described: dict[str, Any], matrices: Mapping[str, Floats]) -> Network:
    weights = [matrices[name] for name in described.pop("matrices")]
    del described["share"]
    described["task"] = _record(described["task"], TASKS)
    described["layers"] = tuple(_record(layer, LAYERS) for layer in described["layers"])
    architecture: Architecture = _built(Architecture, described)
    task, layers = architecture.task, architecture.layers
    usable = (
        [matrix.shape for matrix in weights] == [shape[:2] for shape in architecture.shapes]
        and weights[0].dtype in (np.float32, np.float64)
        and all(one.dtype == weights[0].dtype and np.isfinite(one).all() for one in weights)
        and all(layer.inputs > 0 and layer.outputs > 0 for layer in layers)
        and layers[-1].outputs in (task.width, task.output_layer("auto")[0])
        and math.prod(architecture.image or [architecture.features]) == architecture.features
    )
    if not usable:
        raise ValueError
    return Network.from_weights(architecture, weights)


def _record(described: dict[str, Any], kinds: Mapping[str, Any]) -> Any:
    name, activation = described["kind"], described.get("activation", "identity")
    if name not in kinds or activation.upper() not in Activation.__members__:
        raise NewerError(f"it has {activation if name in kinds else name!r}")
    return _built(kinds[name], {key: value for key, value in described.items() if key != "kind"})


def known_fields(kind: Any, values: dict[str, Any]) -> dict[str, Any]:
    """`values`, which must all be fields of the dataclass `kind`."""
    if unknown := values.keys() - {field.name for field in fields(kind)}:
        raise NewerError(f"it has {min(unknown)!r}")
    return values


def _built(kind: Any, values: dict[str, Any]) -> Any:
    types = {field.name: field.type for field in fields(kind)}
    given = known_fields(kind, values).items()
    return kind(**{name: _checked(value, types[name]) for name, value in given})


def _checked(value: Any, annotation: Any) -> Any:
    """JSON's lists hold sizes, and no whole number is negative."""
    if annotation in (int, float, bool, str) and type(value) is not annotation:
        raise TypeError
    if annotation is int and value < 0:
        raise ValueError
    return tuple(_checked(size, int) for size in value) if isinstance(value, list) else value
