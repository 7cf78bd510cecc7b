"""Run the named parts, or all of them. The table goes to stdout and the plot to build/."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from .chart import HEADER, plot, run_part
from .measure import ROOT, pinned

PARTS = {
    "one_core": ("training", 1),
    "two_cores": ("training", 2),
    "prediction": ("training", 1),
    "reading": ("reading", 1),
    "commands": ("commands", 2),
    "digits": ("commands", 1),
    "study": ("commands", 2),
    "corpus": ("corpus", 2),
    "hw5": ("commands", 2),
}
"""Each part is the function of that name in a module, run on so many cores."""


def main(parts: list[str]) -> None:
    if not set(parts) <= set(PARTS):
        sys.exit(f"the parts are {', '.join(PARTS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Users' start-up reads cached bytecode.
    print(HEADER, flush=True)
    rows = []
    for part in parts or PARTS:
        # Libraries count the cores as they are imported, so each part needs a new process.
        with pinned(PARTS[part][1]), ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows += process.submit(run_part, PARTS[part][0], part).result()
    (ROOT / "build").mkdir(exist_ok=True)
    (ROOT / "build" / "performance.png").write_bytes(plot(rows))


if __name__ == "__main__":
    main(sys.argv[1:])
