"""Random numbers. Each is a hash of where it is used, so threads and repeated calls all agree."""

import numpy as np

from .linalg.simd import inlined


@inlined
def subkey(key: int, index: int) -> int:
    """A fresh key from a key and a counter, by the SplitMix64 mixing function."""
    mixed = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed ^ mixed >> np.uint64(31)))


@inlined
def uniform(key: int, index: int) -> float:
    """A number from -1 to 1."""
    return subkey(key, index) * 2.0**-63


@inlined
def below(key: int, index: int, count: int) -> int:
    """A whole number from 0 to count - 1."""
    return (subkey(key, index) >> 1 & (2**62 - 1)) % count
