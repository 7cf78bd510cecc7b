"""Finding the files below a folder, and the class that each one's place gives it."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from .categories import find_each, tidy
from .messages import fault
from .source import source_name

Place = tuple[str, ...]
"""The folders from the root down to a file, and then its name."""

MAX_FILES = 1_000_000
SYSTEM_NAMES = {"__macosx", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}
REPORT_MANIFEST = ".nnet-report.json"
PART_WORDS = {
    "train": {"train", "training", "trainset"},
    "validation": {"val", "valid", "validate", "validation", "dev", "eval", "evaluation"},
    "test": {"test", "testing", "testset"},
}


def list_files(root: Path) -> list[Place]:
    """Every file that is not hidden, with numbers in names sorted by value.

    Links are followed, but never upwards, and no folder is entered twice.
    """
    places: list[Place] = []
    top = root.resolve()
    waiting, seen = deque[Place]([()]), {top, *top.parents}
    while waiting:
        folder = waiting.popleft()
        entries = _entries(root.joinpath(*folder))
        if folder and any(entry.name == REPORT_MANIFEST for entry in entries):
            continue  # A study's figures are not a class.
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in SYSTEM_NAMES:
                continue
            if not (Path(entry) if entry.is_symlink() else entry).is_dir():
                places.append((*folder, entry.name))
            elif (target := Path(entry).resolve()) not in seen:
                seen |= {target, *target.parents}
                waiting.append((*folder, entry.name))
        if len(places) + len(seen) > MAX_FILES:
            raise fault(source_name(root), f"its files exceed the limit of {MAX_FILES:,}")
    return sorted(places, key=lambda place: (_natural("/".join(place)), place))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """Links come last, so that a folder is found under its own name."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        raise fault(source_name(folder), f"cannot read it: {error.strerror}") from None


def _natural(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)


def shown(place: Iterable[str]) -> str:
    """A path as text. Bytes of a name that are not UTF-8 are spelt out."""
    return os.fsencode("/".join(place)).decode(errors="backslashreplace")


def training_parts(places: Sequence[Place]) -> tuple[list[str | None], list[str | None]]:
    """Each image's class, and its part: "train", "test", or None if it cannot be used.

    The classes are the first level that has several folders, unless those are parts such as train/
    and test/. Validation images then join the training images, or stand in for missing test images.
    """
    depth = _branching_depth(places, 0)
    tops = [_folder_at(place, depth) for place in places]
    roles = {top: _role(top) for top in set(tops) if top}
    training = [
        place for place, top in zip(places, tops, strict=True) if top and roles[top] == "train"
    ]
    classes = _classes_within(training, depth)
    # Trains are a class too, so train/ is a part only if it has classes, and another part is there.
    if len(set(classes) - {None}) < 2 or not {"test", "validation"} & set(roles.values()):
        return tops, [top and "train" for top in tops]

    names: list[str | None] = [None] * len(places)
    for part in roles:
        rows = [row for row, top in enumerate(tops) if top == part]
        inside = [places[row][depth + 1 :] for row in rows]
        if roles[part] == "train":
            found = _classes_within(inside, -1)
        else:
            found = known_classes(inside, sorted(set(filter(None, classes))))
        for row, name in zip(rows, found, strict=True):
            names[row] = name
    used = [roles[top] if top and name else None for top, name in zip(tops, names, strict=True)]
    joins = "train" if "test" in used else "test"
    return names, [joins if role == "validation" else role for role in used]


def known_classes(places: Sequence[Place], classes: Sequence[str]) -> list[str | None]:
    """Each image's folder at the level that names the most known classes; None if no level does."""
    best: list[str | None] = [None] * len(places)
    most = 0
    for depth in range(max(map(len, places), default=1) - 1):
        folders = [_folder_at(place, depth) for place in places]
        counts = Counter(filter(None, folders))
        known = sum(found is not None for found in find_each(list(counts), classes))
        if known > most:
            best, most = folders, known
    return best


def _classes_within(places: Sequence[Place], above: int) -> list[str | None]:
    depth = _branching_depth(places, above + 1)
    return [_folder_at(place, depth) for place in places]


def _branching_depth(places: Sequence[Place], depth: int) -> int:
    """The first level from `depth` on that is more than a lone folder around other folders."""
    while len({place[depth] for place in places if len(place) > depth + 1}) == 1 and any(
        len(place) > depth + 2 for place in places
    ):
        depth += 1
    return depth


def _folder_at(place: Place, depth: int) -> str | None:
    return tidy(shown([place[depth]])) or None if len(place) > depth + 1 else None


def _role(folder: str) -> str | None:
    words = set(re.findall("[a-z]+", folder.lower()))
    return next((role for role, known in PART_WORDS.items() if words & known), None)
