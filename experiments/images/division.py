"""Dividing images into those to train on and those to test on, with copies kept together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...core.cautions import Caution
from ...core.dataset import UNLABELLED, Dataset, Integers
from ...core.errors import NnetError
from ...core.image_encoding import ImageEncoder
from ...core.images import Images, Size
from ...core.readers.messages import counted, listed
from ...core.splitting import hold_out
from ..plan import NO_GROUPS, Plan
from .copies import Copies, find_copies

MIN_TRAINING_IMAGES = 8


@dataclass(frozen=True, eq=False)
class Part:
    """Labelled images. `names` are their files, or their numbers in one file, counted from 1.

    `groups` has a number for each image, which its copies share.
    """

    source: str
    data: Dataset
    names: tuple[str, ...]
    groups: Integers

    def __len__(self) -> int:
        return len(self.data)

    @property
    def dependence(self) -> Integers | None:
        """The groups, as splits and intervals take them: None if every image stands alone."""
        return self.groups if len(np.unique(self.groups)) < len(self) else None


@dataclass(frozen=True, eq=False)
class Division:
    """`encoder` is fitted on `train` alone. `set_aside` says that `test` has the same source."""

    encoder: ImageEncoder
    train: Part
    test: Part
    set_aside: bool
    from_files: bool
    cautions: tuple[Caution, ...]
    identical: int = 0
    """How many test images have exactly the pixels of a training image."""

    @property
    def shared(self) -> NDArray[np.bool_]:
        """Which test images are copies or near-copies of a training image."""
        return np.isin(self.test.groups, self.train.groups)

    @property
    def copies(self) -> int:
        """How many images are copies or near-copies of an earlier one."""
        groups = np.concatenate([self.train.groups, self.test.groups])
        return len(groups) - len(np.unique(groups))

    @property
    def text(self) -> str:
        tested, total = len(self.test), len(self.train) + len(self.test)
        if not self.set_aside:
            return f"The test is on the {counted(tested, 'image')} that you set aside for it."
        text = f"We set aside {tested:,} of the {total:,} images at random for testing"
        if not self.copies:
            return f"{text}."
        return (
            f"{text}, and kept each copy or near-copy ({self.copies:,} in all) with its original."
        )


def set_aside(images: Images, size: Size | None, plan: Plan, cores: int) -> Division:
    """Test on a share of each class. A class with only one picture keeps it for training."""
    _check_trainable(images.source, images.labels)
    copies = _copies([ImageEncoder.fit(images, size).encode(images)], plan, cores)
    groups = copies.groups
    pictures = np.bincount(np.unique(np.column_stack([images.labels, groups]), axis=0)[:, 0])
    free = np.flatnonzero(~np.isin(groups, groups[pictures[images.labels] == 1]))
    if not len(free):
        problem = "no class has two different pictures, one to train on and one to test on"
        raise NnetError(f"{images.source}: {problem}")
    share = min(max(plan.test_share, 1 / len(free)), 1 - 1 / len(free))
    together = groups[free] if len(np.unique(groups)) < len(groups) else None
    held = free[hold_out(images.labels[free], share, plan.seed, together)[1]]
    kept = np.delete(np.arange(len(images)), held)
    _check_trainable(images.source, images.labels[kept])

    encoder, names = ImageEncoder.fit(images.take(kept), size), _names(images)
    train, test = (
        Part(images.source, encoder.encode(images.take(rows)), tuple(names[rows]), groups[rows])
        for rows in (kept, held)
    )
    cautions = (*images.cautions, *_conflicts(copies.twins, images.labels, names))
    return Division(encoder, train, test, True, bool(images.names), cautions)


def keep_apart(
    images: Images, tests: Images, encoder: ImageEncoder, plan: Plan, cores: int
) -> Division:
    """Test on the user's own test images, or on as many of them as have a class."""
    _check_trainable(images.source, images.labels)
    labelled = np.flatnonzero(tests.labels != UNLABELLED)
    data = [encoder.encode(images), encoder.encode(tests.take(labelled))]
    copies, count, names = _copies(data, plan, cores), len(images), _names(images)
    cautions = [*images.cautions, *tests.cautions]
    cautions += _conflicts(copies.twins[:count], images.labels, names)
    if unlabelled := len(tests) - len(labelled):
        text = f"We left out {counted(unlabelled, 'test image')} with no class."
        cautions.append(Caution("unlabelled rows", (), text))
    train = Part(images.source, data[0], tuple(names), copies.groups[:count])
    test = Part(tests.source, data[1], tuple(_names(tests)[labelled]), copies.groups[count:])
    identical = int(np.sum(copies.twins[count:] < count))
    return Division(encoder, train, test, False, bool(tests.names), tuple(cautions), identical)


def _copies(parts: list[Dataset], plan: Plan, cores: int) -> Copies:
    if plan.group == NO_GROUPS:
        own = np.arange(sum(map(len, parts)))
        return Copies(own, own)
    return find_copies(parts, cores)


def _names(images: Images) -> NDArray[np.object_]:
    numbers = range(1, len(images) + 1) if images.numbers is None else images.numbers
    return np.array(images.names or list(map(str, numbers)), object)


def _conflicts(twins: Integers, labels: Integers, names: NDArray[np.object_]) -> list[Caution]:
    rows = np.flatnonzero(labels != labels[twins])
    if not len(rows):
        return []
    text = (
        f"In {counted(len(rows), 'case')} the very same image has two classes, so one of them "
        f"must be wrong. The first is {listed([names[twins[rows[0]]]])} and "
        f"{listed([names[rows[0]]])}."
    )
    return [Caution("conflicting classes", (), text)]


def _check_trainable(source: str, labels: Integers) -> None:
    if len(labels) < MIN_TRAINING_IMAGES:
        problem = (
            f"a study needs {MIN_TRAINING_IMAGES} training images or more, but has {len(labels)}"
        )
        raise NnetError(f"{source}: {problem}")
    if len(np.unique(labels)) < 2:
        raise NnetError(f"{source}: the training images must hold two classes or more")
