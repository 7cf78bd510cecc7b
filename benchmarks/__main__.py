"""Run the named parts, or all of them. The tables go to stdout and the plot to build/.

`short` names all the parts but the three long ones. `arena:quick,juice` passes words to a part.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from .chart import plot, run_part
from .measure import ROOT, pinned

SHORT = {
    "one_core": ("training", 1),
    "small_networks": ("training", 1),
    "two_cores": ("training", 2),
    "convolution": ("convolution", 2),
    "prediction": ("training", 1),
    "reading": ("reading", 1),
    "commands": ("commands", 2),
    "digits": ("commands", 1),
    "study": ("studies", 2),
    "large_study": ("studies", 2),
    "corpus": ("corpus", 2),
    "fashion_folders": ("studies", 2),
}
PARTS = SHORT | {"fashion": ("studies", 2), "hw5": ("studies", 2), "arena": ("arena", 2)}
"""Each part is the function of that name in a module, run on so many cores."""


def main(asked: list[str]) -> None:
    named = [one for word in asked or PARTS for one in (SHORT if word == "short" else [word])]
    parts = [one.replace(":", ",").split(",") for one in named]
    if any(part not in PARTS or (words and part != "arena") for part, *words in parts):
        sys.exit(f"the parts are short, {', '.join(PARTS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Users' start-up reads cached bytecode.
    rows = []
    for part, *words in parts:
        module, cores = PARTS[part]
        # Libraries count the cores as they are imported, so each part needs a new process.
        with pinned(cores), ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows += process.submit(run_part, module, part, words).result()
    (ROOT / "build").mkdir(exist_ok=True)
    (ROOT / "build" / "performance.png").write_bytes(plot(rows))


if __name__ == "__main__":
    main(sys.argv[1:])
