"""The changes of basis in Winograd's F(4x4, 3x3), at the points 0, 1, -1, 2, -2 and infinity.

Along one axis, 4 outputs = to_outputs(from_filter(3 weights) * from_inputs(6 inputs)). The other
three functions are the transposes of those, which is what carries gradients back. Each works in
place, on lines that lie `step` apart. See Lavin and Gray, Fast Algorithms for Convolutional Neural
Networks (2016).
"""

from collections.abc import Callable

from .simd import Line, Pointer, fma, inlined

SIDE = 6


@inlined
def both_ways(
    transform: Callable[[Pointer, int], None], square: Pointer, given: int, made: int
) -> None:
    """Turn the top left given x given lines of a 6x6 square into made x made lines."""
    for column in range(given):
        transform(square + column, SIDE)
    for row in range(made):
        transform(square + row * SIDE, 1)


@inlined
def from_inputs(v: Pointer, step: int) -> None:
    a, b, c, d, e, f = v[0], v[step], v[2 * step], v[3 * step], v[4 * step], v[5 * step]
    v[0], v[5 * step] = fma(a, 4, fma(c, -5, e)), fma(b, 4, fma(d, -5, f))
    v[step], v[2 * step] = _sum_and_difference(fma(c, -4, e), fma(b, -4, d))
    v[3 * step], v[4 * step] = fma(d - b, 2, e - c), fma(d - b, -2, e - c)


@inlined
def to_inputs(v: Pointer, step: int) -> None:
    first, even1, odd1, even2, odd2, last = _paired(v, step)
    v[0], v[step] = first * 4, fma(last - odd1, 4, odd2 * -2)
    v[2 * step] = fma(first, -5, even1 * -4 - even2)
    v[3 * step] = fma(last, -5, fma(odd2, 2, odd1))
    v[4 * step] = first + even1 + even2


@inlined
def from_filter(v: Pointer, step: int) -> None:
    a, b, c = v[0], v[step], v[2 * step]
    v[0], v[5 * step] = a * (1 / 4), c
    v[step], v[2 * step] = _sum_and_difference((a + c) * (-1 / 6), b * (-1 / 6))
    v[3 * step], v[4 * step] = _sum_and_difference(fma(a, 1 / 24, c * (1 / 6)), b * (1 / 12))


@inlined
def to_filter(v: Pointer, step: int) -> None:
    first, even1, odd1, even2, odd2, last = _paired(v, step)
    v[0] = fma(first, 1 / 4, fma(even1, -1 / 6, even2 * (1 / 24)))
    v[step] = fma(odd1, -1 / 6, odd2 * (1 / 12))
    v[2 * step] = fma(even2 - even1, 1 / 6, last)


@inlined
def from_outputs(v: Pointer, step: int) -> None:
    a, b, c, d = v[0], v[step], v[2 * step], v[3 * step]
    v[step], v[2 * step] = _sum_and_difference(a + c, b + d)
    even, odd = fma(c, 4, a), fma(d, 4, b)
    v[3 * step], v[4 * step], v[5 * step] = fma(odd, 2, even), fma(odd, -2, even), d


@inlined
def to_outputs(v: Pointer, step: int) -> None:
    first, even1, odd1, even2, odd2, last = _paired(v, step)
    v[0], v[step] = first + even1 + even2, fma(odd2, 2, odd1)
    v[2 * step], v[3 * step] = fma(even2, 4, even1), fma(odd2, 8, odd1) + last


@inlined
def _paired(v: Pointer, step: int) -> tuple[Line, Line, Line, Line, Line, Line]:
    """Six values, with those at opposite points turned into their sum and their difference."""
    even1, odd1 = _sum_and_difference(v[step], v[2 * step])
    even2, odd2 = _sum_and_difference(v[3 * step], v[4 * step])
    return v[0], even1, odd1, even2, odd2, v[5 * step]


@inlined
def _sum_and_difference(first: Line, second: Line) -> tuple[Line, Line]:
    return first + second, first - second
