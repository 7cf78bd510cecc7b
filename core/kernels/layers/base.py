"""What every kind of layer has.

Its module holds a `Layer`, which describes it; a `State`, which is its memory while it runs; and
those it needs of four kernels, each taking (state, step):

    prepare    once before a job, on one thread
    forward    from inputs to outputs, for this thread's examples
    backward   from deltas to input deltas, for this thread's examples
    update     the whole batch's gradient for this thread's weights, handed to the optimiser
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from ...dataset import Floats
from ...errors import NnetError
from ...recipe import Recipe
from ..activations import Activation, Units
from ..linalg.memory import BLOCK, Grid, aligned_zeros, lanes_of, padded_matrix, room_for
from ..optimisers import Method, Parameter

SMALL_START = 0.01


class Shape(NamedTuple):
    """A stored matrix. A `packed` one is a single column, with no padding between its values."""

    rows: int
    columns: int
    trained: bool = True
    packed: bool = False


@dataclass(eq=False, repr=False)
class Flow:
    """A layer's share of a batch. Its `outputs` and `deltas` are the next layer's inputs.

    Every row of `inputs` ends in a constant 1, so that biases are just a last row of weights.
    Zeros follow it to the end of the line, which the weights of a lone unit rely on.
    """

    inputs: Grid  # (batch, inputs + 1)
    outputs: Grid  # (batch, outputs)
    deltas: Grid  # like outputs: the gradient of the batch's mean loss
    input_deltas: Grid  # empty if no earlier layer learns


class Layer:
    """A frozen dataclass of whole numbers, tuples of them and names."""

    for_images: ClassVar[bool] = False
    fuses: ClassVar[bool] = False
    """Whether its `update` is right under `Method.FUSED`."""

    if TYPE_CHECKING:

        @property
        def inputs(self) -> int: ...

        @property
        def outputs(self) -> int: ...

    @property
    def multiplications(self) -> int:
        """In one example's forward pass, zeros included."""
        return 0

    @property
    def work(self) -> int:
        """The time that training takes on one example, as that of a dense layer of this size."""
        return self.multiplications

    @property
    def shapes(self) -> list[Shape]:
        return []

    def start(self, start: "Start") -> list[Floats]:
        """The starting value of each stored matrix."""
        return []

    def bind(self, matrices: list[Floats], flow: Flow, memory: "Memory") -> Any:
        """The module's `State`, for a layer that stores `matrices`."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Start:
    """What starting values may depend on. `sample()` gives some of the layer's training inputs."""

    init: str
    random: np.random.RandomState
    input_mean: float
    sample: Callable[[], Floats]

    def weights(self, fan_in: int, units: int, activation: str) -> Floats:
        """(fan_in + 1, units), drawn as a (units, 1 + fan_in) matrix with the bias first.

        The scaled range keeps signals alive: He's for rectifiers, and otherwise Glorot's.
        """
        if self.init == "zero":
            return np.zeros((fan_in + 1, units))
        if self.init == "small":
            limit = SMALL_START
        elif activation in ("relu", "silu"):
            limit = math.sqrt(6 / fan_in)
        else:
            limit = (4 if activation == "sigmoid" else 1) * math.sqrt(6 / (fan_in + units))
        drawn = self.random.uniform(-limit, limit, (units, 1 + fan_in))
        if self.init != "small":
            drawn[:, 0] = -drawn[:, 1:].sum(axis=1) * self.input_mean
        return np.vstack([drawn[:, 1:].T, drawn[:, 0]])


@dataclass(eq=False, repr=False)
class Memory:
    """Hands layers their memory, and notes how much each thread must have as scratch.

    `rows` examples are loaded at once. `recipe` is None in prediction. `grain` is the `Step`'s.
    """

    dtype: np.dtype[Any]
    rows: int
    batch_size: int
    threads: int
    recipe: Recipe | None = None
    method: Method = Method.FUSED
    grain: int = 1
    turned_size: int = room_for(0, 0)
    gradient_size: int = 0

    def batch(self, columns: int) -> Floats:
        return padded_matrix(self.rows, columns, self.dtype)

    def per_thread(self, size: int) -> Floats:
        return padded_matrix(self.threads, size, self.dtype)

    def zeros_like(self, matrix: Floats) -> Floats:
        """With the same padding as a stored matrix."""
        rows, stride = len(matrix), matrix.strides[0] // matrix.itemsize
        flat = aligned_zeros((rows + lanes_of(self.dtype)) * stride, self.dtype)
        return flat[: rows * stride].reshape(rows, stride)[:, : matrix.shape[1]]

    def reserve(self, size: int) -> None:
        """Ask for this many values in each thread's `scratch.turned`, which all layers use."""
        self.turned_size = max(self.turned_size, size)

    def reserve_turned(self, rows: int, columns: int) -> None:
        self.reserve(room_for(rows, columns))

    def units(self, activation: str, count: int, may_drop: bool = True) -> Units:
        if activation.upper() not in Activation.__members__:
            raise NnetError(f"there is no activation called {activation!r}")
        if self.recipe is None or activation == "identity":
            return Units(Activation[activation.upper()], 0.0, None)
        dropout = self.recipe.dropout if may_drop else 0.0
        return Units(Activation[activation.upper()], dropout, self.batch(count))

    def parameter(
        self,
        values: Floats,
        decayed: int = 0,
        penalised: int = 0,
        rate: float = 1.0,
        rows_at_once: int = BLOCK,
    ) -> Parameter:
        """A matrix that is trained, with the optimiser's record of it."""
        if self.recipe is None or self.method == Method.FUSED:
            return Parameter(values, None, None, 0, 0, 0.0, 0.0)
        self.gradient_size = max(self.gradient_size, room_for(rows_at_once, values.shape[1]))
        square = self.zeros_like(values) if self.method == Method.ADAMW else None
        l1 = self.recipe.l1 if penalised else 0.0
        return Parameter(values, self.zeros_like(values), square, decayed, penalised, rate, l1)
