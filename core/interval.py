"""A regression's prediction intervals."""

from dataclasses import dataclass

import numpy as np

from .committee import Predictor
from .dataset import Floats
from .tasks import Regression

COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Interval:
    """`spread` predicts the size of the error. The limits are `low` and `high` multiples of it.

    They stay within `least` and `most`, which rule out negative prices and the like.
    """

    spread: Predictor
    low: float
    high: float
    least: float
    most: float

    def bounds(
        self, inputs: Floats, outputs: Floats, task: Regression, threads: int | None = None
    ) -> Floats:
        """(rows, 2), around the `outputs` that a model of this `task` gave for `inputs`."""
        sizes = self.spread.outputs(spread_inputs(inputs, outputs, task), threads)
        limits = (outputs + sizes * [self.low, self.high]).clip(self.least, self.most)
        return np.column_stack(
            [np.minimum(limits[:, 0], outputs[:, 0]), np.maximum(limits[:, 1], outputs[:, 0])]
        )


def spread_inputs(inputs: Floats, outputs: Floats, task: Regression) -> Floats:
    """The size of an error follows the prediction itself more often than any one column."""
    return np.hstack([inputs, task.encode(outputs)], dtype=inputs.dtype)
