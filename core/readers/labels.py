"""A column's cells as categories: which are missing, and which are spellings of one another."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from ..columns import MISSING, Column
from ..errors import notices
from .categories import in_order, loose, numbers_as_labels, rarely_repeats, tidy
from .cells import NO_VALUE, Cells
from .messages import listed

TWO_LETTERS = re.compile(r"[A-Z]{2}|[a-z]{2}(?<!no)")
ANSWERS = frozenset(["y", "n", "t", "f", "m", "no", "ok"])
MOST_TYPED_CODES = 50
"""So many different codes come from a machine, which does not mistype their case."""


def read_labels(cells: Cells, known: Collection[str] = ()) -> Column:
    """Categories in sorted order. Those in `known` stand as they are, even "NA"."""
    if (typed := cells.typed) and typed.kind == "category":
        return typed
    if typed and typed.kind == "number":
        return numbers_as_labels(typed)
    if not known and rarely_repeats(np.array(list(cells.counts.values()))[_filled(cells)]):
        return verbatim(cells)
    if broken := next((text for text in cells.counts if "\n" in text.strip()), None):
        notices.warning(cells.fault(broken, "runs over several lines; check its quotes"))
    spelled = {text: tidy(text) for text in cells.counts}
    counts = Counter[str]()
    for text, label in spelled.items():
        counts[label] += cells.counts[text]
    for label in _no_values(counts, known):
        del counts[label]
    merged = _merged(counts, known)
    if changed := [label for label in merged if merged[label] != label]:
        cells.mention(f"read {listed(changed)} as {listed([merged[label] for label in changed])}")
    categories = in_order(set(merged.values()))
    index = {category: code for code, category in enumerate(categories)}
    codes = {text: index[merged[label]] for text, label in spelled.items() if label in merged}
    return Column(cells.name, cells.spread(codes, MISSING), categories)


def verbatim(cells: Cells) -> Column:
    """Categories that are never merged, as identifiers must not be."""
    texts = (text.strip() for text in cells.texts)
    return Column.of_texts(cells.name, ["" if text.lower() in NO_VALUE else text for text in texts])


def _filled(cells: Cells) -> list[bool]:
    return [text.strip().lower() not in NO_VALUE for text in cells.counts]


def _no_values(labels: Collection[str], known: Collection[str]) -> set[str]:
    gaps = {label for label in labels if label.lower() in NO_VALUE and label not in known}
    gaps.discard("Na")  # Sodium.
    others = set(labels) - gaps
    # Only the training file decides whether NA is a code, as for North America or Namibia.
    for code in () if known else gaps & {"NA", "na"}:
        alike = [each for each in others if TWO_LETTERS.fullmatch(each)]
        if others and sum(each.isupper() == code.isupper() for each in alike) >= 0.8 * len(others):
            return gaps - {code}
    return gaps


def _merged(counts: Counter[str], known: Collection[str]) -> dict[str, str]:
    """The commonest spelling of each label."""
    usual: dict[str, str] = {}
    merged = {}
    for label, count in counts.most_common():
        key = loose(label)
        first = label if label in known else usual.setdefault(key, label)
        if first != label and first.lower() == label.lower():
            # Case tells the genotypes Aa and AA apart, and the keys x7Q and X7q.
            symbol = len(key) <= 2 and key not in ANSWERS and 4 * count >= counts[first] > 3
            if symbol or (len(counts) > MOST_TYPED_CODES and any(map(str.isdigit, key))):
                first = label
        merged[label] = first
    return merged
