"""One column of CSV cells. Nothing declares its type, so the cells must show it."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..dataset import Floats
from ..errors import NnetError, notices
from ..table import MISSING, Column
from .categories import in_order, loose, tidy
from .messages import fault, listed, place, quoted
from .numerals import NUMERALS, is_number, parse_number

SEPARATOR = "\0"
"""Joins a column's cells, which as separate strings would take ten times the memory."""
NO_VALUE = frozenset(["", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "\\n"])
NO_NUMBER = NO_VALUE | {"none", "nil", "missing", "-nan", ".", "-", "--", "\u2013", "\u2014"}
"""Among numbers these mean a gap. Among words, "none" and "-" are categories like any other."""
NOT_PLAIN = re.compile(r"\0([-+0-9.eE ]*+[^\0]++)")
MOST_LEVELS = 12


def is_gap(cell: str) -> bool:
    return tidy(cell).lower() in NO_NUMBER


def _is_no_value(label: str) -> bool:
    return label.lower() in NO_VALUE and label != "Na"  # Sodium.


@dataclass(frozen=True, eq=False)
class Cells:
    """`lines` holds each cell's line number, and `mark` the file's decimal mark if it shows one."""

    source: str
    name: str
    joined: str
    lines: Sequence[int]
    mark: str | None

    @cached_property
    def texts(self) -> list[str]:
        return self.joined.split(SEPARATOR)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts)

    def inferred(self) -> Column:
        """Numbers if most cells are, so that a typo is an error and never changes the type."""
        if (values := self._plain_numbers()) is not None:
            return Column(self.name, values)
        words = {
            text: n for text, n in self.counts.items() if not (is_number(text) or is_gap(text))
        }
        numbers = [n for text, n in self.counts.items() if text not in words and not is_gap(text)]
        # A few words among many different numbers are placeholders, however often they occur.
        if sum(words.values()) > sum(numbers) and len(numbers) <= max(len(words), MOST_LEVELS):
            return self.labels()
        if words and self._are_levels(words):
            notices.warning(
                f"{place(self.source, column=self.name)}: read as categories, "
                f"since it often holds {listed(list(words))} among its numbers"
            )
            return self.labels()
        return Column(self.name, self._displayed_numbers())

    def _are_levels(self, words: dict[str, int]) -> bool:
        """Whether this is a short scale such as 2, 3, 4, 5more. Typos do not repeat so often."""
        often = max(3, len(self.texts) / 20)
        return len(self.counts) <= MOST_LEVELS and min(words.values()) >= often

    def numbers(self) -> Column:
        values = self._plain_numbers()
        return Column(self.name, self._displayed_numbers() if values is None else values)

    def _plain_numbers(self) -> Floats | None:
        """The short cut for a column of bare numbers and gaps."""
        if self.mark == "," and "." in self.joined:
            return None
        joined = self.joined.replace(",", ".") if self.mark == "," else self.joined
        gaps = set(NO_NUMBER)
        for match in NOT_PLAIN.finditer(SEPARATOR + joined):
            if match[1] not in gaps and not is_gap(match[1]):
                return None
            gaps.add(match[1])
        texts = joined.split(SEPARATOR)
        try:
            values = np.array([math.nan if text in gaps else float(text) for text in texts])
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    def _displayed_numbers(self) -> Floats:
        written = [text for text in self.counts if not is_gap(text)]
        values = dict.fromkeys(self.counts, math.nan) | self._reading(written)
        return np.fromiter(map(values.__getitem__, self.texts), np.float64, len(self.texts))

    def _reading(self, written: list[str]) -> dict[str, float]:
        """Each text's value, under the one decimal mark that suits the whole column."""
        readings = {
            mark: {text: x for text in written if (x := parse_number(text, mark)) is not None}
            for mark in NUMERALS
        }
        point, comma = readings["."], readings[","]
        if len(point) == len(comma) == len(written) and not self.mark:
            for text in written:
                if "," in text and point[text] != comma[text]:
                    doubt = f"could be {point[text]:g} or {comma[text]:g}"
                    raise self._fault(text, f"{doubt}; save it without digit groups, with a point")
        best = max(readings[self.mark or "."], point, comma, key=len)
        for text in written:
            if text not in best:
                mixed = "has another decimal mark than the rest of the column"
                raise self._fault(text, mixed if is_number(text) else "is not a finite number")
        return best

    def _fault(self, text: str, problem: str) -> NnetError:
        line = self.lines[self.texts.index(text)]
        return fault(self.source, f"{quoted(text.strip())} {problem}", line, self.name)

    def labels(self, known: Collection[str] = ()) -> Column:
        """Categories in sorted order. Those in `known` stand as they are, even "NA"."""
        if broken := next((text for text in self.counts if "\n" in text.strip()), None):
            notices.warning(self._fault(broken, "runs over several lines; check its quotes"))
        spelled = {text: tidy(text) for text in self.counts}
        counts = Counter[str]()
        for text, label in spelled.items():
            if label in known or not _is_no_value(label):
                counts[label] += self.counts[text]
        merged = self._merged(counts, known)
        categories = in_order(set(merged.values()))
        index = {category: code for code, category in enumerate(categories)}
        codes = {
            text: index[merged[label]] if label in merged else MISSING
            for text, label in spelled.items()
        }
        values = np.fromiter(map(codes.__getitem__, self.texts), np.int32, len(self.texts))
        return Column(self.name, values, categories)

    def _merged(self, counts: Counter[str], known: Collection[str]) -> dict[str, str]:
        """The commonest spelling of each label."""
        usual: dict[str, str] = {}
        merged = {
            label: label if label in known else usual.setdefault(loose(label), label)
            for label, _ in counts.most_common()
        }
        if changed := [label for label in merged if merged[label] != label]:
            notices.warning(
                f"{place(self.source, column=self.name)}: read {listed(changed)} "
                f"as {listed([merged[label] for label in changed])}"
            )
        return merged
