"""The `nnet` command: picks a subcommand, and turns every expected failure into one line."""

import gc
import importlib
import io
import logging
import os
import signal
import sys
from pathlib import Path

from ..core.errors import NnetError, spelling_options

COMMANDS = ("predict", "hw3", "hw5", "study", "template")
BROKEN_PIPE = 141
"""What a shell reports for a program that SIGPIPE ended."""


def main() -> int:
    # A kernel cannot be interrupted, and every file is written atomically, so just end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Nothing here needs BLAS threads, and starting them is a large part of importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _discard_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe gets a code page that lacks most scripts.
        encoding = "utf-8" if os.name == "nt" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("nnet: %(message)s"))
    logging.getLogger("nnet").addHandler(handler)

    arguments = sys.argv[1:]
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "train"
    try:
        gc.disable()  # Imports make no garbage, and looking for it slows a short run.
        from .arguments import as_flag  # This loads NumPy, so it waits for the setting above.

        # Only the chosen command's libraries are imported.
        command = importlib.import_module(f"{__package__}.{name}")
        gc.freeze()
        gc.enable()
        with spelling_options(as_flag):
            command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _drop_unwritten_output()
        return BROKEN_PIPE
    except NnetError as error:
        return _fail(str(error))
    except OSError as error:
        _drop_unwritten_output()
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}")
    except MemoryError:
        return _fail("out of memory; try a smaller network, batch or file")
    return 0


def _discard_closed_streams() -> None:
    """Python leaves such a stream as None, and `print` would then send errors to stdout."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115


def _fail(message: str) -> int:
    print("nnet: error:", " ".join(message.splitlines()), file=sys.stderr)
    return 1


def _drop_unwritten_output() -> None:
    """Python would try stdout again as it exits, and print a second error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
