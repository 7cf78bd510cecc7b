"""Whole processes, as users start them: through the launcher and through Make."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nnet.core.files import cache_folder
from nnet.core.kernels.toolchain.loader import load_kernel
from nnet.core.readers import read_images
from nnet.core.recipe import Recipe
from nnet.experiments.hw5.data import data_files
from nnet.experiments.hw5.settings import HW5
from nnet.experiments.runner import Threads
from nnet.experiments.runs import Trial

from . import inputs
from .inputs import HEART
from .measure import ROOT, SHARED, Row, limit, race, seconds

NNET = ROOT / "nnet"
WEKA = Path("/usr/share/java/weka.jar")
DIGITS = SHARED / "course" / "digits"


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str

    @property
    def percent_wrong(self) -> float:
        """From the two counts that end the output of training and of predicting."""
        right, wrong = map(int, self.stdout.split()[-2:])
        return 100 * wrong / (right + wrong)


def run(*command: object) -> Usage:
    """GNU time reports the memory, because a child's own figure starts from this process's."""
    started = time.perf_counter()
    timed = ["time", "--format=%M", *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True, check=True, cwd=ROOT)
    return Usage(time.perf_counter() - started, int(done.stderr.split()[-1]) / 1000, done.stdout)


@contextmanager
def fresh_folder() -> Iterator[Path]:
    """Somewhere to write. Inside this block the kernels are compiled but no result is cached."""
    for precision, images in ("float32", False), ("float64", False), ("float32", True):
        load_kernel(precision, images)
    usual = cache_folder()
    with TemporaryDirectory() as folder:
        shutil.copytree(usual / "kernels", Path(folder, "cache", "kernels"))
        os.environ["NNET_CACHE"] = str(Path(folder, "cache"))
        try:
            yield Path(folder)
        finally:
            os.environ["NNET_CACHE"] = str(usual)


def commands() -> Iterator[Row]:
    if WEKA.exists():
        yield _against_weka()
    yield from _hw3()
    yield _sweep()
    yield _million_rows()
    with fresh_folder() as folder:
        shutil.rmtree(folder / "cache")
        yield limit("First run, compiling", run(NNET, 0.1, 20, 1, *HEART).seconds, 20)


def _against_weka() -> Row:
    weka = ["java", "-cp", WEKA, "weka.classifiers.functions.MultilayerPerceptron"]
    weka += ["-L", 0.1, "-M", 0, "-H", 20, "-N", 500, "-t", HEART[0], "-T", HEART[1], "-p", 0]
    ours, theirs = partial(run, NNET, 0.1, 20, 500, *HEART), partial(run, *weka)
    times, usage = race({"ours": ours, "theirs": theirs}), ours()
    wrong = usage.stdout.split()[-1], theirs().stdout.count(" + ")
    note = f"{wrong[0]} and {wrong[1]} test rows wrong; {usage.megabytes:.0f} MB"
    return Row("./nnet 0.1 20 500 on heart", times["ours"], "Weka", times["theirs"], 2, note=note)


def _hw3() -> Iterator[Row]:
    from .peers import scikit_learn

    with fresh_folder() as folder:
        make = partial(run, "make", "hw3.pdf", f"OPTIONS=--out {folder}")
        first, again = make(), race({"make": make})["make"]
    one_run = seconds(scikit_learn(Recipe(epochs=500), inputs.heart()[0]))
    yield Row(
        "make hw3.pdf: 120 runs and the report", first.seconds, "scikit-learn, 1 run", one_run, 2
    )
    yield limit("make hw3.pdf, memory", first.megabytes, 500, "MB")
    yield limit("make hw3.pdf with nothing changed", again, 1)


def _sweep() -> Row:
    train, test = inputs.mnist()
    recipes = [replace(HW5, hidden=(128,), epochs=2, seed=seed) for seed in range(6)]
    trials = [Trial(recipe, train, {"test": test}) for recipe in recipes]

    def sweep(threads: int) -> None:
        list(Threads(threads).perform(trials, lambda done: None))

    times = race({"two": partial(sweep, 2), "one": partial(sweep, 1)})
    return Row("A sweep of 6 MNIST runs, 2 cores", times["two"], "nnet on 1", times["one"], 1.8)


def _million_rows() -> Row:
    header, _, rows = HEART[0].read_text().partition("@data\n")
    with fresh_folder() as folder:
        (folder / "large.arff").write_text(f"{header}@data\n{rows * 5000}")
        usage = run(NNET, 0.1, 20, 1, folder / "large.arff", HEART[1])
    row = limit("One epoch on a million heart rows, memory", usage.megabytes, 1000, "MB")
    return replace(row, note=f"{usage.seconds:.1f} s")


def digits() -> Iterator[Row]:
    """hw5's own command, with its reading and printing, against JAX's training alone."""
    from .peers import jax_scan, starting_network

    files = data_files(DIGITS if DIGITS.is_dir() else inputs.MNIST)
    labels = "--labels", files[1], "--test-labels", files[3]
    usage = run(NNET, 1, 256, 30, files[0], files[2], *labels, "--batch-size", 10)
    data = read_images(files[0], files[1])
    theirs = seconds(jax_scan(HW5, data, starting_network(HW5, data)))
    work, note = "./nnet 1 256 30 on digits, batch 10", f"{usage.megabytes:.0f} MB"
    yield Row(f"{work}, 1 core", usage.seconds, "JAX, training only", theirs, 2, note=note)
    yield limit(f"{work}, test error", usage.percent_wrong, 2.2, "%")
