"""What the owner of a set of images should know about its test."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...core.cautions import Caution
from ...core.readers.messages import counted, listed
from ..statistics import Estimate, proportion
from .division import Division

NOTABLE_SHARE = 0.01
"""Catalogues reuse their photographs, so a few near-copies are usual, and they move no figure."""


def unshared_error(division: Division, wrong: NDArray[np.bool_]) -> Estimate | None:
    """The error on the test images that copy no training image, if only some of them do."""
    new = ~division.shared
    return (
        proportion(wrong[new], division.test.groups[new]) if new.any() and not new.all() else None
    )


def cautions_about_test(division: Division, unshared: Estimate | None) -> Iterator[Caution]:
    train, test = division.train.data, division.test.data
    shared = int(division.shared.sum())
    if division.identical or shared >= NOTABLE_SHARE * len(test):
        first = division.test.names[int(division.shared.argmax())]
        text = (
            f"Copies or near-copies of training images make up {shared:,} of the "
            f"{counted(len(test), 'test image')}, such as {listed([first])}. "
            "They flatter the test."
        )
        if unshared:
            limits = f"{unshared.low:.1%} to {unshared.high:.1%}"
            text += f" On the others the error is {unshared.value:.1%} ({limits})."
        yield Caution("shared rows", (), text)
    trained, tested = set(train.labels.tolist()), set(test.labels.tolist())
    if foreign := [test.classes[label] for label in sorted(tested - trained)]:
        text = f"No training image has the class {listed(foreign)}; its test images count as wrong."
        yield Caution("untrained classes", (), text)
    if untested := [train.classes[label] for label in sorted(trained - tested)]:
        text = f"No test image has the class {listed(untested)}, so the test says nothing of it."
        yield Caution("untested classes", (), text)
