"""The steps from the assignment's network to the submitted committee, and how they compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...core.committee import Committee
from ...core.dataset import Floats
from ...core.metrics import error_rate, log_loss
from ...core.recipe import Recipe
from .. import statistics
from ..runs import Run
from ..statistics import Estimate, Verdict
from .data import Images

PUBLISHED_ON_MNIST = {
    "sigmoid": (
        ("300 units (LeCun 1998)", 4.7),
        ("500 + 150 units (LeCun 1998)", 2.95),
        ("800 units, cross-entropy (Simard 2003)", 1.6),
    ),
    "dense": (
        ("800 units, affine distortions (Simard 2003)", 1.1),
        ("800 units, elastic distortions (Simard 2003)", 0.7),
    ),
    "convolutional": (
        ("LeNet-5 (LeCun 1998)", 0.95),
        ("Convolutional, affine (Simard 2003)", 0.6),
        ("Convolutional, elastic (Simard 2003)", 0.4),
    ),
    "committee": (("Committee of 35 (Ciresan 2012)", 0.23),),
}
"""Test errors in percent, from LeCun's table, beside the step of ours that they resemble."""


@dataclass(frozen=True, eq=False)
class Step:
    """A network, or several whose probabilities are averaged, with its scores.

    `holdout` is its error and loss on the hold-out set, or None if it was trained on those images.
    `wrong` says which test images it gets wrong.
    """

    name: str
    recipe: Recipe
    network: Committee
    seconds: float
    holdout: tuple[float, float] | None
    test_scores: Floats
    wrong: NDArray[np.bool_]

    @property
    def test_error(self) -> Estimate:
        return statistics.proportion(self.wrong)


@dataclass(frozen=True)
class Gain:
    """How many test images a step puts right and wrong that the one before it did not."""

    mended: int
    broken: int
    p: float
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Published:
    """A published test error in percent, and the verdict on our step beside it."""

    name: str
    percent: float
    step: Step
    verdict: Verdict


def step_of(
    name: str, runs: Sequence[Run], images: Images, threads: int, held_out: bool = True
) -> Step | None:
    """None if no run finished."""
    members = tuple(run.network for run in runs if run.network)
    if not members:
        return None
    network, holdout = Committee.of(members), None
    if held_out:
        scores, labels = (
            network.probabilities(images.holdout.inputs, threads),
            images.holdout.labels,
        )
        holdout = error_rate(scores, labels), log_loss(scores, labels)
    scores = network.probabilities(images.test.inputs, threads)
    wrong = scores.argmax(axis=1) != images.test.labels
    seconds = sum(run.seconds for run in runs)
    return Step(name, runs[0].recipe, network, seconds, holdout, scores, wrong)


def gains_of(steps: Sequence[Step]) -> list[Gain]:
    """Each step against the one before. With one run of each, this sees no seed noise."""
    pairs = [(later.wrong, earlier.wrong) for earlier, later in pairwise(steps)]
    findings = statistics.judge([statistics.compare_errors(*pair) for pair in pairs])
    return [
        Gain(int(np.sum(before & ~after)), int(np.sum(after & ~before)), found.p, found.verdict)
        for (after, before), found in zip(pairs, findings, strict=True)
    ]


def beside_published(steps: Sequence[Step]) -> list[Published]:
    """Which images the published models got wrong is not known, so the tests cannot be paired."""
    entries = [(*entry, step) for step in steps for entry in PUBLISHED_ON_MNIST[step.name]]
    gaps = []
    for _, percent, step in entries:
        count = len(step.wrong)
        theirs = np.arange(count) < round(count * percent / 100)
        gaps.append(
            statistics.compare_parts(np.append(step.wrong, theirs), np.arange(2 * count) < count)
        )
    findings = statistics.judge(gaps)
    return [Published(*one, found.verdict) for one, found in zip(entries, findings, strict=True)]
