"""On-line training that visits the first layer's weights once for a whole group of examples.

Example j adds the outer product of its inputs x_j and its deltas d_j to the weights W. So a later
example's sums can be had without making those updates yet:

    x_i @ (W + sum of x_j.T @ d_j) = x_i @ W + sum of (x_i . x_j) d_j,  over j < i

That is still on-line SGD, but its large products are those of a batch, which are much quicker.
"""

from .dense_product import dense_product
from .layout import Layer, Scratch
from .matrices import row, rows_of
from .products import multiply, multiply_transposed
from .simd import inlined, kernel


@inlined
def multiply_as_if_updated(layer: Layer, example: int, scratch: Scratch) -> None:
    """One example's sums, under the weights that the group's earlier examples would have left."""
    if example == 0:
        _start_group(layer, scratch)
    else:
        earlier = rows_of(layer.deltas, 0, example)
        sums = rows_of(layer.outputs, example, example + 1)
        dense_product(row(layer.overlaps, example), 0, 1, earlier, sums, True)


@kernel
def _start_group(layer: Layer, scratch: Scratch) -> None:
    multiply(layer.inputs, layer.weights, layer.outputs, scratch)
    multiply_transposed(layer.inputs, layer.inputs, layer.overlaps, layer.inputs.rows, scratch)
