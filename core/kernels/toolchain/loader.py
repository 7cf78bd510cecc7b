"""Finding, building and loading the kernels' machine code, without importing numba."""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ...errors import NnetError, notices
from ...files import cache_folder, digest_files, read_cache_entry, write_cache_entry

ENTRY = "nnet_run"
LONGEST_WAIT_SECONDS = 120
"""For another process that is compiling: it may have been suspended."""
Kernel = Callable[[int, int], None]

_loading = threading.Lock()
_engines: list[Any] = []  # An engine owns the memory that its code runs from.


def load_kernel(precision: str, images: bool = False) -> Kernel:
    """`loop.run`, for "float32" or "float64". It takes two addresses, and releases the GIL."""
    with _loading:
        return _load(precision, images)


@cache
def processor() -> tuple[str, str]:
    """The name and features to compile for: this machine's, unless numba is told otherwise."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    features = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    return llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(name, features, opt=3, reloc="pic", jit=True)


@cache
def _load(precision: str, images: bool) -> Kernel:
    entry = cache_folder() / "kernels" / _cache_key(precision, images)
    code = read_cache_entry(entry) or _build(entry, precision, images)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    return signature(engine.get_function_address(ENTRY))


def _cache_key(precision: str, images: bool) -> str:
    # Importing numba, or importlib.metadata, only to learn a version would slow every start.
    numba = find_spec("numba")
    if numba is None or numba.origin is None:
        raise NnetError("numba is not installed; install nnet again")
    sources = [
        *sorted(Path(__file__).parent.parent.rglob("*.py")),
        Path(numba.origin).with_name("_version.py"),
    ]
    parts = (precision, images, llvm.get_process_triple(), processor(), llvmlite.__version__)
    return hashlib.sha256(repr((*parts, digest_files(sources))).encode()).hexdigest()


def _build(entry: Path, precision: str, images: bool) -> bytes:
    """Of many first runs at once, as in an autograder, one compiles and the others wait for it."""
    from filelock import FileLock

    program = f"{precision} image" if images else precision
    notices.warning(f"compiling the {program} kernels for this processor (once; 10 to 30 s)")
    lock = entry.with_suffix(".lock")
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # Without the lock, work is only repeated.
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(lock, timeout=LONGEST_WAIT_SECONDS))
        if (code := read_cache_entry(entry)) is None:
            code = _compile(precision, images)
            try:
                write_cache_entry(entry, code)
            except OSError as error:
                notices.warning(f"cannot keep the kernels in {entry.parent}: {error.strerror}")
    with suppress(OSError):
        lock.unlink()
    return code


def _compile(precision: str, images: bool) -> bytes:
    import subprocess
    from tempfile import TemporaryDirectory

    name, features = processor()
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    settings = {
        "NNET_PRECISION": precision,
        **({"NNET_IMAGES": "1"} if images else {}),
        "NUMBA_CPU_NAME": name,
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_OPT": "0",  # The whole program is optimised once, at the end.
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
    }
    with TemporaryDirectory(prefix="nnet-") as folder:
        code = Path(folder, "kernels.o")
        command = [sys.executable, "-P", "-m", f"{__package__}.compiler", str(code)]
        compiler = subprocess.run(
            command, env=inherited | settings, stdin=subprocess.DEVNULL, capture_output=True
        )
        if not compiler.returncode:
            return code.read_bytes()
    cause = compiler.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise NnetError(f"could not compile the kernels: {cause or 'the compiler was killed'}")
