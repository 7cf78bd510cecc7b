"""Reading ARFF files and the digit files, against the libraries that people would use."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import arff
import numpy as np
from scipy.io.arff import loadarff

from nnet.core.readers import read_images, read_table

from .inputs import mnist
from .measure import Row, race

ROWS, COLUMNS = 20_000, 30
COLOURS = ("red", "green", "blue", "yellow", "black")


def reading() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for kind in "numeric", "nominal":
            path = Path(folder, f"{kind}.arff")
            _write_arff(path, kind)
            readers = {"nnet": read_table, "liac-arff": _liac_arff, "scipy": loadarff}
            times = race({name: partial(read, path) for name, read in readers.items()})
            ours, rival = times.pop("nnet"), min(times, key=times.__getitem__)
            yield Row(f"Reading ARFF, {ROWS:,} {kind} rows", ours, rival, times[rival], 2)

        for widths, spelling in ("fixed", "%.6f"), ("mixed", "%g"):
            path = Path(folder, "digits.csv.gz")
            with gzip.open(path, "wt", compresslevel=4) as file:
                np.savetxt(file, mnist()[1].inputs, spelling, ",")
            loadtxt = partial(np.loadtxt, path, np.float32, delimiter=",")
            times = race({"ours": partial(read_images, path, None, ("0", "1")), "theirs": loadtxt})
            work = f"Reading 10,000 digits, {widths}-width CSV"
            yield Row(work, times["ours"], "loadtxt", times["theirs"])


def _liac_arff(path: Path) -> Any:
    with path.open() as file:
        return arff.load(file, encode_nominal=True)


def _write_arff(path: Path, kind: str) -> None:
    random, nominal = np.random.default_rng(0), f"{{{','.join(COLOURS)}}}"
    cells = random.choice(COLOURS, (ROWS, COLUMNS)).astype(object)
    if kind == "numeric":
        cells[:, :-1] = random.normal(0, 100, (ROWS, COLUMNS - 1)).round(3).astype(str)
    types = [kind if kind == "numeric" else nominal] * (COLUMNS - 1) + [nominal]
    header = [f"@attribute a{place} {one}" for place, one in enumerate(types)]
    path.write_text("\n".join(["@relation r", *header, "@data", *map(",".join, cells), ""]))
