"""Every setting of a training run: the only home of their defaults, meanings and validation."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import NnetError

MAX_EPOCHS = 10_000_000
MAX_LAYERS = 100


@dataclass(frozen=True)
class Kind:
    """The values that a setting accepts. `convert` takes a Python value or command-line text."""

    form: str
    expected: str
    convert: Callable[[Any], Any]


def _whole(low: int, high: int = 2**31 - 1) -> Kind:
    def convert(value: Any) -> int:
        number = int(value) if isinstance(value, str) else value
        if isinstance(number, bool) or not isinstance(number, Integral):
            raise TypeError
        if not low <= int(number) <= high:
            raise ValueError
        return int(number)

    return Kind("N", f"a whole number from {low} to {high:,}", convert)


def _real(expected: str, allowed: Callable[[float], bool]) -> Kind:
    def convert(value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, str | Real):
            raise TypeError
        if not (math.isfinite(float(value)) and allowed(float(value))):
            raise ValueError
        return float(value)

    return Kind("X", expected, convert)


def _choice(*names: str) -> Kind:
    def convert(value: Any) -> str:
        return names[names.index(str(value).lower())]

    return Kind("|".join(names), f"one of {', '.join(names)}", convert)


def _sizes(value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        value = value.split(",")
    sizes = tuple(map(_whole(0).convert, value if isinstance(value, Iterable) else [value]))
    if sizes == (0,):
        return ()
    if 0 in sizes or len(sizes) > MAX_LAYERS:
        raise ValueError
    return sizes


def _image_shape(value: Any) -> tuple[int, ...] | None:
    if value is None:
        return None
    sizes = _sizes(value.lower().replace("x", ",") if isinstance(value, str) else value)
    if len(sizes) not in (2, 3):
        raise ValueError
    return (*sizes, 1)[:3]


POSITIVE = _real("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = _real("a number that is 0 or more", lambda value: value >= 0)
FRACTION = _real("a number from 0 to below 1", lambda value: 0 <= value < 1)
SIZES = Kind("N,N", f"0, or up to {MAX_LAYERS} positive whole numbers such as 256,128", _sizes)
NUMBERS = Kind(
    "all|N,N",
    "all, 0, or positive whole numbers such as 1,3",
    lambda value: "all" if isinstance(value, str) and value.lower() == "all" else _sizes(value),
)
IMAGE_SHAPE = Kind("HxWxC", "HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS, such as 32x32x3", _image_shape)


def _setting(default: Any, kind: Kind, meaning: str) -> Any:
    return field(default=default, metadata={"kind": kind, "meaning": meaning})


@dataclass(frozen=True)
class Recipe:
    """How to build and train one network. The defaults are on-line SGD on sigmoid units."""

    hidden: tuple[int, ...] = _setting((20,), SIZES, "units in each hidden layer; 0 for none")
    rate: float = _setting(0.1, POSITIVE, "learning rate")
    epochs: int = _setting(100, _whole(1, MAX_EPOCHS), "passes over the training rows")
    batch_size: int = _setting(1, _whole(1), "examples per update, whose gradients are averaged")
    activation: str = _setting(
        "sigmoid", _choice("sigmoid", "tanh", "relu", "silu"), "the hidden units' function"
    )
    output: str = _setting(
        "auto",
        _choice("auto", "softmax", "sigmoid-softmax", "exponential"),
        "auto is one sigmoid unit for two classes, softmax for more and linear in a regression; "
        "sigmoid-softmax applies softmax to sigmoid outputs; exponential suits prices and counts",
    )
    init: str = _setting(
        "auto",
        _choice("auto", "small", "scaled", "zero-output"),
        "starting weights: small is uniform within 0.01, scaled follows the layer's size, "
        "zero-output is scaled with a last layer of zeros, "
        "and auto is small for one sigmoid output behind at most one sigmoid layer",
    )
    shuffle: str = _setting(
        "once", _choice("once", "epoch", "never"), "when the training rows are shuffled"
    )
    optimiser: str = _setting("sgd", _choice("sgd", "adamw"), "how gradients become steps")
    momentum: float = _setting(0.0, FRACTION, "share of each SGD step that carries into the next")
    weight_decay: float = _setting(0.0, NOT_NEGATIVE, "L2 penalty on the weights, not the biases")
    dropout: float = _setting(
        0.0,
        FRACTION,
        "share of dense hidden units, or without them of the last convolution's outputs, "
        "silenced per example",
    )
    label_smoothing: float = _setting(0.0, FRACTION, "share of a label spread over all classes")
    scaling: str = _setting(
        "none",
        _choice("none", "robust"),
        "robust scales each input by its median and quartiles, and softly clips it",
    )
    ramps: int = _setting(0, _whole(0, 127), "quantile bins of each input, with a weight for each")
    gate: float = _setting(
        0.0, NOT_NEGATIVE, "learning rate of a scale on each input, as a multiple of the rate"
    )
    l1: float = _setting(
        0.0, NOT_NEGATIVE, "L1 penalty on the gates or, without them, on the first layer"
    )
    schedule: str = _setting(
        "constant",
        _choice("constant", "one-cycle"),
        "one-cycle rises to the learning rate, then falls to zero",
    )
    holdout: float = _setting(
        0.0, FRACTION, "share of training rows set aside to stop early and pick the best epoch"
    )
    patience: int = _setting(10, _whole(1), "epochs without hold-out progress before stopping")
    conv: tuple[int, ...] = _setting(
        (), SIZES, "channels of each convolution, ahead of the dense layers"
    )
    kernel_size: int = _setting(5, _whole(1), "side of each convolution's filters")
    padding: str = _setting(
        "none", _choice("none", "same"), "same adds zeros so that a convolution keeps the size"
    )
    pool_after: tuple[int, ...] | str = _setting(
        "all", NUMBERS, "which convolutions a 2x2 max-pool follows, counting from 1"
    )
    normalisation: str = _setting(
        "none", _choice("none", "batch"), "batch normalises each convolution's pooled channels"
    )
    global_pool: str = _setting(
        "none",
        _choice("none", "average"),
        "average keeps only the last convolution's channel means",
    )
    image_shape: tuple[int, int, int] | None = _setting(
        None, IMAGE_SHAPE, "shape of the image in each row, channels last; square if not given"
    )
    affine: float = _setting(
        0.0, FRACTION, "strength of random rotation, scaling, shear and shift; try 0.15"
    )
    elastic: float = _setting(
        0.0, NOT_NEGATIVE, "standard deviation of random elastic displacement, in pixels; try 1"
    )
    shift: int = _setting(0, _whole(0), "most pixels by which an image is moved at random; try 2")
    cutout: int = _setting(0, _whole(0), "side of a square that is blanked at random, in pixels")
    mirror: str = _setting(
        "none",
        _choice("none", "train", "average"),
        "train swaps left and right in half of the training images; "
        "average also predicts from both an image and its mirror image",
    )
    seed: int = _setting(0, _whole(0, 2**32 - 1), "seed of every random choice")

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, parse_setting(name, getattr(self, name)))
        if self.rate * self.weight_decay >= 1:
            raise NnetError("rate times weight_decay must be below 1, or each step erases it all")

    @property
    def distorts(self) -> bool:
        return any((self.affine, self.elastic, self.shift, self.cutout, self.mirror != "none"))


SETTINGS = {setting.name: setting for setting in fields(Recipe)}


def parse_setting(name: str, value: object) -> Any:
    """The canonical form of one setting's value, given as a Python value or as text."""
    kind: Kind = SETTINGS[name].metadata["kind"]
    try:
        return kind.convert(value.tolist() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError, OverflowError):
        raise NnetError(f"{name} must be {kind.expected}, not {value!r}") from None


def format_setting(value: object) -> str:
    """A value as it is typed on the command line: the inverse of `parse_setting`."""
    if isinstance(value, tuple):
        return ",".join(map(str, value)) or "0"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
