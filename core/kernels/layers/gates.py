"""Gates: a learned scale on each input, which L1 can shrink until the input is left out.

A gate multiplies its input's row of weights and not the input, which costs nothing per example.
"""

from ..linalg.matrices import Matrix, lane_total, row
from ..linalg.simd import LANES, Pointer, first_lane, fma, inlined, kernel, load, splat, store


@inlined
def add_scaled(out: Pointer, base: Pointer, values: Pointer, scale: float, count: int) -> None:
    """out = base + scale * values"""
    for start in range(0, count, LANES):
        store(out + start, fma(load(values + start), scale, load(base + start)))


@kernel
def gate(weights: Matrix, gates: Pointer, out: Matrix) -> None:
    """Each row of `out` is that of `weights` times its gate."""
    for index in range(weights.rows):
        for start in range(0, weights.columns, LANES):
            store(row(out, index) + start, load(row(weights, index) + start) * gates[index])


@kernel
def ungate(gradient: Matrix, weights: Matrix, gates: Pointer, gate_gradient: Pointer) -> None:
    """From the gradient of the gated weights to those of the weights, in place, and the gates."""
    for index in range(gradient.rows):
        total, slopes, scale = splat(0), row(gradient, index), gates[index]
        for start in range(0, gradient.columns, LANES):
            slope = load(slopes + start)
            total = fma(slope, load(row(weights, index) + start), total)
            store(slopes + start, slope * scale)
        gate_gradient[index] = first_lane(lane_total(total))
