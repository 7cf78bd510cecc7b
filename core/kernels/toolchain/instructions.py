"""The instructions of linalg/simd.py, in LLVM's language. LLVM maps them to the processor's."""

import operator
import platform
import sys
from collections.abc import Callable
from itertools import product
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ..linalg.simd import BITS, LANES, Real

real = numba.from_dtype(np.dtype(Real))
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType() if BITS == 32 else ir.DoubleType(), LANES)


def register_type(name: str, representation: Any) -> Any:
    """A new numba type that is held as the given LLVM type."""
    kind: Any = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, own: models.PrimitiveModel(manager, own, representation))
    return kind(name)


line = register_type("Line", _VECTOR)
mask = register_type("Mask", ir.VectorType(ir.IntType(1), LANES))
reals = types.CPointer(real)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, LANES)(picks))


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """A number that stands where a line is wanted fills every lane."""
    if wanted != line or given == line:
        return context.cast(builder, value, given, wanted)
    one = builder.insert_element(_VECTOR(None), context.cast(builder, value, given, real), _I32(0))
    return _shuffle(builder, one, one, [0] * LANES)


def _emitter(emit: Callable[..., Any], parameters: tuple[Any, ...]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, parameters, strict=True)
        result = emit(builder, *(_converted(context, builder, *pair) for pair in pairs))
        return context.get_dummy_value() if signature.return_type == types.none else result

    return generate


def instruction(result: Any, *parameters: Any) -> Callable[[Any], Callable[..., Any]]:
    """Turn `emit(builder, *arguments)` into a function that kernels can call."""

    def define(emit: Any) -> Callable[..., Any]:
        def typed(context: Any, arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                unpacked = cgutils.unpack_tuple(builder, values[0])
                return _emitter(emit, parameters)(context, builder, result(*arguments), unpacked)

            return result(types.StarArgTuple.from_types(arguments)), generate

        return cast(Callable[..., Any], intrinsic(lambda context, *given: typed(context, given)))

    return define


def _overload(symbol: Any, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: result if line in (left, right) else None)
    for operands in (line, line), (line, types.Number), (types.Number, line):
        lower_builtin(symbol, *operands)(_emitter(emit, (line, line)))


_overload(operator.add, line, ir.IRBuilder.fadd)
_overload(operator.sub, line, ir.IRBuilder.fsub)
_overload(operator.mul, line, ir.IRBuilder.fmul)
_overload(operator.truediv, line, ir.IRBuilder.fdiv)
_overload(operator.iadd, line, ir.IRBuilder.fadd)
_overload(operator.isub, line, ir.IRBuilder.fsub)
_overload(operator.gt, mask, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_overload(operator.lt, mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_overload(operator.ne, mask, lambda builder, a, b: builder.fcmp_unordered("!=", a, b))

type_callable(operator.add)(
    lambda _: lambda left, right: left if isinstance(left, types.CPointer) else None
)
lower_builtin(operator.add, types.CPointer, types.Integer)(
    lambda context, builder, signature, values: builder.gep(values[0], [values[1]])
)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@instruction(line, reals)
def load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _VECTOR.as_pointer()), align=BITS // 8)


@instruction(types.none, reals, line)
def store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, _VECTOR.as_pointer()), align=BITS // 8)


@instruction(line, reals, line)
def gather(builder: Any, pointer: Any, places: Any) -> Any:
    """pointer[place] for each lane. The places are whole numbers."""
    indices, values = builder.fptosi(places, ir.VectorType(_I32, LANES)), _VECTOR(None)
    for lane in map(_I32, range(LANES)):
        value = builder.load(builder.gep(pointer, [builder.extract_element(indices, lane)]))
        values = builder.insert_element(values, value, lane)
    return values


@instruction(types.none, reals)
def prefetch(builder: Any, pointer: Any) -> None:
    """Start moving a line into the second-level cache. Any address is harmless."""
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(2), _I32(1))


@instruction(types.CPointer(line))
def registers(builder: Any) -> Any:
    """An array of 36 lines that lives in registers as long as it is indexed by constants."""
    return builder.bitcast(
        cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, 36)), _VECTOR.as_pointer()
    )


@instruction(line, line)
def splat(builder: Any, value: Any) -> Any:
    return value


@instruction(line)
def lane_numbers(builder: Any) -> Any:
    return _VECTOR([float(lane) for lane in range(LANES)])


@instruction(real, line)
def first_lane(builder: Any, value: Any) -> Any:
    return builder.extract_element(value, _I32(0))


@instruction(line, line, line, line)
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _call(builder, f"llvm.fmuladd.v{LANES}f{BITS}", _VECTOR, a, b, c)


@instruction(line, line)
def floor(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.floor.v{LANES}f{BITS}", _VECTOR, value)


@instruction(line, line)
def sqrt(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{LANES}f{BITS}", _VECTOR, value)


@instruction(line, types.int64)
def uniform_lanes(builder: Any, key: Any) -> Any:
    """Numbers from -1 to 1: MurmurHash3's last step, on key, key + 1 and so on."""
    words = ir.VectorType(_I32, LANES)
    first = builder.insert_element(words(None), builder.trunc(key, _I32), _I32(0))
    mixed = builder.add(_shuffle(builder, first, first, [0] * LANES), words(list(range(LANES))))
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35):
        mixed = builder.xor(mixed, builder.lshr(mixed, words([shift] * LANES)))
        mixed = builder.mul(mixed, words([factor] * LANES))
    return builder.fmul(builder.sitofp(mixed, _VECTOR), _VECTOR([2.0**-31] * LANES))


@instruction(types.none, types.int64, line)
def show(builder: Any, tag: Any, value: Any) -> None:
    """Print a whole number, then a line or a plain number. It is for finding mistakes."""
    lanes = [builder.extract_element(value, _I32(lane)) for lane in range(LANES)]
    doubles = [builder.fpext(lane, ir.DoubleType()) for lane in lanes]
    cgutils.printf(builder, "%lld:" + " %.6g" * LANES + "\n", tag, *doubles)


@instruction(line, mask, line, line)
def where(builder: Any, condition: Any, yes: Any, no: Any) -> Any:
    return builder.select(condition, yes, no)


@instruction(line, line, line, types.int64, types.int64)
def interleave(builder: Any, first: Any, second: Any, size: Any, odd: Any) -> Any:
    """Cut both lines into blocks of `size` lanes, and alternate their even, or odd, blocks.

    `size` and `odd` must be constant once loops are unrolled, which leaves a single shuffle.
    """
    result, choice = first, builder.add(builder.add(size, size), odd)
    for block, parity in product((1 << power for power in range(LANES.bit_length() - 1)), (0, 1)):
        picks = [i % block + (i // block & ~1 | parity) * block for i in range(LANES)]
        picks = [pick + LANES * (i // block % 2) for i, pick in enumerate(picks)]
        wanted = builder.icmp_signed("==", choice, _I64(2 * block + parity))
        result = builder.select(wanted, _shuffle(builder, first, second, picks), result)
    return result


@instruction(line, line)
def shift_into_exponent(builder: Any, value: Any) -> Any:
    """The floats whose exponent fields are the lowest bits of the given ones."""
    integers = ir.VectorType(ir.IntType(BITS), LANES)
    shifted = builder.shl(
        builder.bitcast(value, integers), integers([int(np.finfo(Real).nmant)] * LANES)
    )
    return builder.bitcast(shifted, _VECTOR)


@instruction(types.int64, mask)
def bits(builder: Any, condition: Any) -> Any:
    """A whole number with one bit for each lane."""
    return builder.zext(builder.bitcast(condition, ir.IntType(LANES)), _I64)


@instruction(types.int64, types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(1))


@instruction(types.int64, types.int64)
def count_bits(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@instruction(types.int64, types.CPointer(types.int64))
def increment_shared(builder: Any, counter: Any) -> Any:
    """Add 1 to a counter that threads share, and return its earlier value."""
    return builder.atomic_rmw("add", counter, _I64(1), "acq_rel")


@instruction(types.int64, types.CPointer(types.int64))
def read_shared(builder: Any, counter: Any) -> Any:
    return builder.load_atomic(counter, "acquire", 8)


@instruction(types.none)
def yield_processor(builder: Any) -> None:
    _call(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _I32)


FLUSH_SUBNORMALS = 0x9FC0
"""The x86 float mode that treats subnormal numbers as 0. They take 100 times as long there."""


@instruction(types.int32, types.int32)
def swap_float_mode(builder: Any, mode: Any) -> Any:
    """Set this thread's x86 float mode, and return the one it had. Elsewhere, do nothing."""
    if platform.machine() not in ("x86_64", "AMD64"):
        return mode
    earlier = cgutils.alloca_once(builder, _I32)
    _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), earlier)
    _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), cgutils.alloca_once_value(builder, mode))
    return builder.load(earlier)
