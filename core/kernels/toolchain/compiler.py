"""Compile the kernels and write the machine code to a file. loader.py runs this as a process.

numba translates each function, and LLVM then optimises them all as one program. The result needs
neither numba nor Python, which is why a later process can load it in milliseconds.
"""

import gc
import re
import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError

from ..job import Job
from ..loop import run
from ..step import Step
from .loader import ENTRY, target_machine
from .structures import Structure

# numba's functions take a place for their result and one for an exception before their arguments.
ENTRY_SOURCE = """
declare i32 @"{run}"(ptr, ptr, ptr, ptr)
define void @{entry}(ptr %job, ptr %step) {{
    %unused = alloca [2 x ptr]
    %exception = getelementptr ptr, ptr %unused, i64 1
    call i32 @"{run}"(ptr %unused, ptr %exception, ptr %job, ptr %step)
    ret void
}}
"""


def _skip_needless_work() -> None:
    """Cut the compile time to a quarter. The machine code does the same with or without this."""
    gc.disable()
    # numba would optimise and assemble each function, with all that it calls, to run it here.
    JITCodeLibrary._optimize_final_module = JITCodeLibrary._finalize_specific = lambda _: None
    JITCPUCodegen.set_env = lambda *_: None
    # It would also translate a function again for each constant argument.
    resolve = Dispatcher.get_call_template
    Dispatcher.get_call_template = lambda function, arguments, keywords: resolve(
        function, tuple(map(numba.types.unliteral, arguments)), keywords
    )


def machine_code() -> bytes:
    _skip_needless_work()
    dispatcher: Any = run
    signature = (Structure(Job), Structure(Step))
    dispatcher.compile(signature)
    name = dispatcher.overloads[signature].fndesc.mangled_name
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    module.link_in(llvm.parse_assembly(ENTRY_SOURCE.format(entry=ENTRY, run=name)))
    for function in module.functions:
        if function.name != ENTRY and not function.is_declaration:
            function.linkage = "internal"
    for variable in module.global_variables:
        if not variable.is_declaration:
            variable.linkage = "internal"

    # The kernels are vectorised by hand, and a tile stays in registers only if fully unrolled.
    for option in "threshold=2000", "runtime=false", "allow-partial=false", "allow-peeling=false":
        llvm.set_option("nnet", f"-unroll-{option}")
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    machine = target_machine()
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    if any(function.name.startswith(("numba", "Py")) for function in module.functions):
        raise RuntimeError("a kernel allocates, so it would need numba at run time")
    return bytes(machine.emit_object(module))


def _mistake(error: NumbaError) -> str:
    """File, line and cause. numba names the faulty line first, and then each of its callers."""
    text = re.sub(r"\x1b\[[0-9;]*m|Failed in \w+ mode pipeline.*", "", str(error))
    cause = " ".join(re.split(r"\nFile |\nThere are|\nDuring: ", text)[0].split())
    place = re.search(r'File "(.+)", line (\d+)', text)
    return f"{Path(place[1]).resolve()}, line {place[2]}: {cause}" if place else cause


if __name__ == "__main__":
    try:
        Path(sys.argv[1]).write_bytes(machine_code())
    except NumbaError as error:
        sys.exit(_mistake(error))
