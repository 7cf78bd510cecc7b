"""nnet in a checkout, whose .venv holds only what training needs until more is asked for."""

import os
import sys

from nnet.cli.main import main

RETRIED = "NNET_HAS_INSTALLED"

try:
    sys.exit(main())
except ModuleNotFoundError:
    if RETRIED in os.environ:
        raise
    import subprocess
    from pathlib import Path

    # ./nnet has already acted on PYTHON.
    setup = [sys.executable, str(Path(__file__).with_name("make_venv.py")), "all"]
    if status := subprocess.call(setup, stdin=subprocess.DEVNULL, env=os.environ | {"PYTHON": ""}):
        sys.exit(status)
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {RETRIED: "1"})
