"""One call's work: to train for some epochs, or with no epochs to predict."""

from dataclasses import dataclass

from .distortion import Distortion
from .linalg.memory import Doubles, Grid, Indices, Reals
from .losses import Objective


@dataclass(eq=False, repr=False)
class Slot:
    kind: int  # the layer's place in layers.KINDS
    state: Indices  # the address of that kind's `State`


@dataclass(eq=False, repr=False)
class Job:
    layers: list[Slot]
    inputs: Grid  # the first layer's, into which examples are loaded
    objective: Objective
    distortion: Distortion
    unusable: Indices  # set to 1 if an example holds NaN or infinity
    examples: Grid = None  # (rows, features), not padded
    answers: Grid = None  # in prediction: (rows, classes or 1), not padded
    targets: Reals = None  # one for each row
    weights: Reals = None  # one for each row, if `weighted`
    weighted: int = 0
    orders: Indices = None  # (epochs, epoch_size): the rows to visit
    epoch_size: int = 0
    epochs: int = 0  # to do in this call
    seen: int = 0  # examples trained on by earlier calls
    cycle_epochs: int = 0  # the length of the one-cycle schedule; 0 for a constant rate
    rate: float = 0.0
    seed: int = 0
    epoch_scores: Doubles = None  # (epochs, 2): summed loss, and right answers
