"""One core's peak rate of float32 arithmetic: a loop of multiply-adds that touches no memory."""

import ctypes
from functools import cache, partial

import llvmlite.binding as llvm

from nnet.core.kernels.loader import processor, target_machine

from .measure import seconds

CHAINS, ROUNDS = 12, 20_000_000


@cache
def peak_flops() -> float:
    lanes = 16 if "+avx512f" in processor()[1] else 8
    vector, chains = f"<{lanes} x float>", range(CHAINS)
    fma = f"{vector} @llvm.fmuladd.v{lanes}f32"
    source = [
        f"declare {fma}({vector}, {vector}, {vector})",
        "define void @spin(ptr %memory) {\nentry:",
        *(f"%start{i} = load volatile {vector}, ptr %memory, align 4" for i in chains),
        "br label %loop\nloop:\n%round = phi i64 [0, %entry], [%next, %loop]",
        *(f"%sum{i} = phi {vector} [%start{i}, %entry], [%new{i}, %loop]" for i in chains),
        *(f"%new{i} = call {fma}({', '.join([f'{vector} %sum{i}'] * 3)})" for i in chains),
        f"%next = add i64 %round, 1\n%more = icmp ult i64 %next, {ROUNDS}",
        "br i1 %more, label %loop, label %done\ndone:",
        *(f"store volatile {vector} %new{i}, ptr %memory, align 4" for i in chains),
        "ret void\n}",
    ]
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly("\n".join(source)), target_machine())
    spin = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("spin"))
    work = partial(spin, (ctypes.c_float * lanes)())
    return 2 * lanes * CHAINS * ROUNDS / min(map(seconds, [work] * 5))
