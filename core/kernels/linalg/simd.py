"""The language that kernels are written in: Python functions over pointers and lines.

A `Line` is one cache line of numbers held in registers: 16 float32 or 8 float64. It supports
+ - * / and comparisons, with plain numbers too. `load`, `store`, `fma`, `where` and the other
instructions are defined in toolchain/instructions.py, and imported from here.

Only the compiler's process loads numba. Anywhere else, kernels can be imported but not called.
"""

import os
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from .memory import LINE_BYTES

Function = TypeVar("Function", bound=Callable[..., Any])
Line = Any
Pointer = Any

COMPILING = "NNET_PRECISION" in os.environ
WITH_IMAGES = "NNET_IMAGES" in os.environ
"""Tables have a program of their own, which is quicker to compile."""
Real: Any = np.dtype(os.environ.get("NNET_PRECISION", "float32")).type
BITS = 8 * np.dtype(Real).itemsize
LANES: int = 8 * LINE_BYTES // BITS
REGISTER_LINES = 32 if "+avx512f" in os.environ.get("NUMBA_CPU_FEATURES", "") else 8
"""How many lines the processor's vector registers hold."""


def kernel(function: Function) -> Function:
    return _compiled(function, inline=False)


def inlined(function: Function) -> Function:
    """A kernel that is copied into each caller, where constant loop bounds unroll."""
    return _compiled(function, inline=True)


def _compiled(function: Function, inline: bool) -> Function:
    if not COMPILING:
        return function
    import numba

    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, forceinline=inline, error_model="numpy", **bare))


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if not COMPILING:
        return _uncompiled
    from ..toolchain import instructions

    return getattr(instructions, name)


def _uncompiled(*_: object) -> NoReturn:
    raise RuntimeError("kernels run only as machine code; nnet.core.tracing shows their values")
