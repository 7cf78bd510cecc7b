"""One column as its file holds it, before it is known what the column is for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..columns import Column, format_number
from ..errors import NnetError, notices
from .categories import tidy
from .messages import fault, place, quoted

SEPARATOR = "\0"
"""Joins a column's cells, which as separate strings would take ten times the memory."""
NO_VALUE = frozenset(["", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "\\n"])
NO_NUMBER = NO_VALUE | {
    *("none", "nil", "missing", "-nan", "nat", ".", "..", "-", "--", "\u2013", "\u2014"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?", "0000-00-00"),
}
"""Among numbers these mean a gap. Among words, "none" and "-" are categories like any other."""
# A mark that cannot be grouping digits, since it does not sit between 1 to 3 digits and 3 more.
DECIMAL_MARKS = {
    mark: re.compile(
        rf"\0 *+[-+]?(?:(?:0|\d{{4,}}+)[{mark}]\d++|\d[\d{group}]*+[{mark}](?:\d\d?|\d{{4,}}+))"
        r"(?:[eE][-+]?\d++)? *+(?![^\0])"
    )
    for mark, group in (".,", ",.")
}
GROUPING_POINTS = re.compile(r"\A(?=.*\0[1-9]\d{0,2}\.\d\d0(?![^\0]))(?=.*\0[1-9]\d\d(?![^\0]))")
"""Whoever writes 1.250 beside 950, and not beside 950.000, means a thousand and more."""
DATE_ORDERS = {
    "dmy": re.compile(r"\0 *+(?:1[3-9]|[23]\d)[-/]\d\d?[-/]\d{4}"),
    "mdy": re.compile(r"\0 *+\d\d?[-/](?:1[3-9]|[23]\d)[-/]\d{4}"),
}
LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")

Content = str | Column
"""Cells joined by SEPARATOR, or a column whose type the file states."""


def is_gap(cell: str) -> bool:
    return tidy(cell).lower() in NO_NUMBER


def cell_text(value: Any) -> str:
    """A workbook's or a frame's cell, as text that can be read in one way only."""
    if isinstance(value, str):
        return value.replace(SEPARATOR, "")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | np.floating):
        text = "" if value != value else format_number(float(value))
        return text + "0" if LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return cell_text(value.total_seconds())
    return cell_text(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


@dataclass(frozen=True, eq=False)
class Origin:
    """The file around a column. `lines` says where each row is, counted in `noun`s."""

    source: str
    lines: Sequence[int] | NDArray[Any]
    contents: Sequence[Content] = ()
    noun: str = "line"
    stated_order: str | None = None

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that the file's numbers show beyond doubt, if they show just one."""
        shown = [mark for mark, pattern in DECIMAL_MARKS.items() if self._shows(pattern, mark)]
        return "," if not shown and self._shows(GROUPING_POINTS, ".") else self._only(shown)

    @cached_property
    def order(self) -> str | None:
        """Likewise, whether its dates put the day or the month first."""
        return self.stated_order or self._only(
            [order for order in DATE_ORDERS if self._shows(DATE_ORDERS[order])]
        )

    def _shows(self, pattern: re.Pattern[str], needed: str = "") -> bool:
        texts = (each for each in self.contents if isinstance(each, str) and needed in each)
        return any(pattern.search(SEPARATOR + text) for text in texts)

    @staticmethod
    def _only(shown: list[str]) -> str | None:
        return shown[0] if len(shown) == 1 else None


@dataclass(frozen=True, eq=False)
class Cells:
    origin: Origin
    name: str
    content: Content

    @property
    def typed(self) -> Column | None:
        return self.content if isinstance(self.content, Column) else None

    @cached_property
    def texts(self) -> list[str]:
        content = self.content
        return content.split(SEPARATOR) if isinstance(content, str) else content.texts()

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts)

    @cached_property
    def written(self) -> list[str]:
        """The different texts that are not gaps."""
        return [text for text in self.counts if not is_gap(text)]

    def spread(self, values: Mapping[str, float], default: float) -> NDArray[Any]:
        """Each row's value, given one for each different text. `default` also sets the type."""
        every = dict.fromkeys(self.counts, default) | dict(values)
        kind = np.int32 if isinstance(default, int) else np.float64
        return np.fromiter(map(every.__getitem__, self.texts), kind, len(self.texts))

    def fault(self, text: str, problem: str) -> NnetError:
        """The error for the first cell that holds `text`."""
        origin = self.origin
        where = f"{origin.source}, {origin.noun} {origin.lines[self.texts.index(text)]}"
        return fault(where, f"{quoted(text.strip())} {problem}", column=self.name)

    def mention(self, news: str) -> None:
        notices.warning(f"{place(self.origin.source, column=self.name)}: {news}")
