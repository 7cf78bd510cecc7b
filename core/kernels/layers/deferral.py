"""On-line training that visits the first layer's weights once for a whole group of examples.

Example j adds the outer product of its inputs x_j and its deltas d_j to the weights W. So a later
example's sums can be had without making those updates yet:

    x_i @ (W + sum of x_j.T @ d_j) = x_i @ W + sum of (x_i . x_j) d_j,  over j < i

That is still on-line SGD, but its large products are those of a batch, which are much quicker.
"""

from ..linalg.dense_product import dense_product
from ..linalg.matrices import Matrix, row, rows_of
from ..linalg.products import multiply, multiply_transposed
from ..linalg.simd import inlined, kernel
from ..step import Step
from .base import Flow


@inlined
def multiply_as_if_updated(flow: Flow, weights: Matrix, overlaps: Matrix, step: Step) -> None:
    """One example's sums, under the weights that the group's earlier examples would have left."""
    example = step.first
    if example == 0:
        _start_group(flow, weights, overlaps, step)
    else:
        earlier = rows_of(flow.deltas, 0, example)
        sums = rows_of(flow.outputs, example, example + 1)
        dense_product(row(overlaps, example), 0, 1, earlier, sums, True)


@kernel
def _start_group(flow: Flow, weights: Matrix, overlaps: Matrix, step: Step) -> None:
    multiply(flow.inputs, weights, flow.outputs, step.scratch)
    multiply_transposed(flow.inputs, flow.inputs, overlaps, flow.inputs.rows, step.scratch)
