"""The three matrix products of backpropagation, each by the quickest route for its factors.

The sparse and the dense route add the same terms in the same order, so the choice between them,
and the way rows are shared among threads, never changes a result.
"""

from .dense_product import dense_product, dot_rows, dot_vector
from .matrices import (
    Matrix,
    as_row,
    columns_of,
    is_vector,
    lines_in,
    matrix_at,
    row,
    rows_of,
    transpose,
)
from .memory import BLOCK, FEW_ROWS, Scratch
from .simd import REGISTER_LINES, count_bits, inlined, kernel
from .sparse_product import (
    WORD,
    add_outer_product,
    add_sparse_transposed_product,
    nonzero_bits,
    sparse_product,
)

LISTING_COST = 12 if REGISTER_LINES >= 32 else 6
SPARSE_COST = 2.2
"""Of listing a factor, and of multiplying a line by it, where the dense route's line costs 1."""
SAMPLED_ROWS = 8


@inlined
def multiply(a: Matrix, b: Matrix, out: Matrix, scratch: Scratch) -> None:
    """out = a @ b"""
    if is_vector(b):
        dot_vector(a, b.data, out)
    elif _worth_skipping_zeros(a, b):
        sparse_product(a, b, out, scratch)
    else:
        dense_product(a.data, a.stride, 1, b, out, False)


@inlined
def add_transposed_product(a: Matrix, b: Matrix, out: Matrix, scratch: Scratch) -> None:
    """out += a.T @ b"""
    if is_vector(out):
        a, b, out = b, a, as_row(out)
    if a.rows == 1:
        add_outer_product(a.data, b.data, out)
    elif _worth_skipping_zeros(a, b):
        add_sparse_transposed_product(a, b, out, scratch)
    else:
        dense_product(a.data, 1, a.stride, b, out, True)


@inlined
def multiply_transposed(a: Matrix, b: Matrix, out: Matrix, batch: int, scratch: Scratch) -> None:
    """out = a @ b.T, where `a` is one thread's share of `batch` rows.

    The routes round differently, so the choice must not depend on the share.
    """
    if is_vector(b):
        dense_product(a.data, a.stride, 1, as_row(b), out, False)
        return
    if batch < FEW_ROWS:
        dot_rows(a, b, out)
        return
    for top in range(0, b.rows, BLOCK):
        block = rows_of(b, top, top + BLOCK)
        turned = matrix_at(scratch.turned, block.columns, block.rows)
        transpose(block, turned, False)
        dense_product(a.data, a.stride, 1, turned, columns_of(out, top, top + BLOCK), False)


@inlined
def _worth_skipping_zeros(a: Matrix, b: Matrix) -> bool:
    lines = lines_in(b.columns)
    if a.rows == 1:
        return a.columns > WORD and a.columns * lines > 4 * WORD
    return lines > 1 and _nonzero_share(a) * (LISTING_COST + SPARSE_COST * lines) < lines


@kernel
def _nonzero_share(a: Matrix) -> float:
    """An estimate from a few rows. An odd step visits every corner of a pooling window."""
    sampled, nonzero = 0, 0
    for index in range(0, a.rows, max(a.rows // SAMPLED_ROWS, 4) | 1):
        sampled += 1
        for start in range(0, a.columns, WORD):
            nonzero += count_bits(nonzero_bits(row(a, index) + start, a.columns - start))
    return nonzero / (sampled * a.columns)
