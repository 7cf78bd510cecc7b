"""Whole studies, each timed once from the command to the report, with no run cached."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from nnet.core.dataset import Dataset
from nnet.experiments.hw5.data import data_files

from . import inputs
from .commands import NNET, Usage, fresh_folder, run
from .measure import Row, limit

FOLDER_IMAGES = 2_000


def study() -> Iterator[Row]:
    yield from _table_study(1_000, 15)
    yield from _table_study(10_000, 20)


def large_study() -> Iterator[Row]:
    yield from _table_study(200_000, 180)


def _table_study(rows: int, most_seconds: float) -> Iterator[Row]:
    data, _ = inputs.dense_table(rows, columns=20)
    header = ",".join([*(f"x{place}" for place in range(20)), "class"])
    with fresh_folder() as folder:
        table, cells = folder / "table.csv", np.column_stack([data.inputs, data.labels])
        np.savetxt(table, cells, "%.4g", ",", header=header, comments="")
        usage = run(NNET, "study", table, "--out", folder / "out")
    yield from _costs(f"nnet study on {rows:,} rows", usage, most_seconds)


def fashion() -> Iterator[Row]:
    if inputs.FASHION.is_dir():
        train, labels, test, test_labels = data_files(inputs.FASHION)
        files = train, "--labels", labels, "--test", test, "--test-labels", test_labels
        yield from _fashion_study("nnet study on all of Fashion-MNIST", files, 6, 600)


def fashion_folders() -> Iterator[Row]:
    if inputs.FASHION.is_dir():
        with fresh_folder() as folder:
            _write_pictures(inputs.fashion()[0].take(slice(FOLDER_IMAGES)), folder / "pictures")
            work = f"nnet study on {FOLDER_IMAGES:,} Fashion PNG files"
            yield from _fashion_study(work, (folder / "pictures",), 14, 60)


def _write_pictures(data: Dataset, folder: Path) -> None:
    pixels = np.rint(256 * data.inputs).astype(np.uint8).reshape(-1, 28, 28)
    for place, (image, label) in enumerate(zip(pixels, data.labels, strict=True)):
        (folder / data.classes[label]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / data.classes[label] / f"{place}.png")


def _fashion_study(
    work: str, arguments: tuple[object, ...], most_percent: float, most_seconds: float
) -> Iterator[Row]:
    """The saved model is scored on all 10,000 test images, as the study's own may be few."""
    _, _, test, labels = data_files(inputs.FASHION)
    with fresh_folder() as folder:
        out = folder / "out"
        usage = run(NNET, "study", *arguments, "--out", out)
        reported = json.loads((out / "results.json").read_text())["test"]["error"]["value"]
        error = run(NNET, "predict", out / "model.npz", test, "--labels", labels).percent_wrong
    row = limit(f"{work}, test error", error, most_percent, "%")
    yield replace(row, note=f"the report says {reported:.2%}")
    yield from _costs(work, usage, most_seconds)


def hw5() -> Iterator[Row]:
    """On the bundled MNIST, as in a fresh clone."""
    with fresh_folder() as folder:
        make = partial(run, "make", "hw5.pdf", f"OPTIONS=--out {folder}")
        first, again = make(), make()
        answers = np.loadtxt(folder / "TestDigitX.predictions.csv")
    error = float(np.mean(answers != inputs.mnist()[1].labels))
    yield limit("make hw5.pdf, error of the submitted predictions", 100 * error, 0.27, "%")
    yield from _costs("make hw5.pdf", first, 600)
    yield limit("make hw5.pdf with nothing changed", again.seconds, 1)


def _costs(work: str, usage: Usage, most_seconds: float) -> Iterator[Row]:
    yield limit(work, usage.seconds, most_seconds)
    yield limit(f"{work}, memory", usage.megabytes, 2000, "MB")
