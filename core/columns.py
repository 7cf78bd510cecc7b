"""One column of a table: numbers, categories or dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .dataset import UNLABELLED, Integers

MISSING = UNLABELLED
DAY = 86_400
ORDERS = ("ymd", "yymd", "dmy", "mdy", "time")

Kind = Literal["number", "category", "date"]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Spelling:
    """How the training file wrote a column, so that later files are read the same way.

    `mark` is the decimal mark, if the file showed one. `unit` is what stood beside the numbers,
    such as "%", "$" or "kg", or None if that is not known. `order` is set for dates alone: "dmy",
    "mdy", "ymd" where each date shows its own order, "yymd" for 24-01-31, or "time" of day.
    `declared` types and categories were listed by the file's header.
    `gaps` are the words that stood in for a value, and `bounded` allows the likes of <0.5.
    """

    mark: str | None = None
    unit: str | None = None
    order: str | None = None
    declared: bool = False
    gaps: tuple[str, ...] = ()
    bounded: bool = False


@dataclass(frozen=True)
class Attribute:
    """A column without its values. `extent` is the least and the greatest number, if known."""

    name: str
    categories: tuple[str, ...] | None = None
    spelling: Spelling = Spelling()
    extent: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """Categories: indices into `categories`, or MISSING. Otherwise float64, with NaN for missing.

    A date is in seconds since 1970, and a time of day in seconds since midnight. In a test table,
    categories that the training table lacks follow those that it has.
    """

    name: str
    values: NDArray[Any]
    categories: tuple[str, ...] | None = None
    spelling: Spelling = Spelling()

    @classmethod
    def of_texts(cls, name: str, texts: Sequence[str]) -> "Column":
        """Each text is a category just as it stands, and an empty one is missing."""
        categories = tuple(sorted(set(texts) - {""}))
        codes = {text: code for code, text in enumerate(("", *categories), MISSING)}
        return cls(name, np.fromiter(map(codes.__getitem__, texts), np.int32), categories)

    @property
    def kind(self) -> Kind:
        if self.categories is not None:
            return "category"
        return "date" if self.spelling.order else "number"

    @property
    def missing(self) -> Mask:
        missing = np.isnan(self.values) if self.categories is None else self.values == MISSING
        return np.asarray(missing)

    @property
    def counts(self) -> Integers:
        """The number of rows in each category."""
        return np.bincount(self.values + 1, minlength=len(self.categories or ()) + 1)[1:]

    @property
    def attribute(self) -> Attribute:
        if self.categories is not None or self.missing.all():
            return Attribute(self.name, self.categories, self.spelling)
        extent = float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))
        return Attribute(self.name, None, self.spelling, extent)

    def take(self, rows: Integers | slice) -> "Column":
        return Column(self.name, self.values[rows], self.categories, self.spelling)

    def recoded(self, categories: tuple[str, ...]) -> "Column":
        """The same rows under another list of categories. Those not on it become missing."""
        index = {category: code for code, category in enumerate(categories)}
        codes = [index.get(category, MISSING) for category in self.categories or ()]
        values = np.array([*codes, MISSING], np.int32)[self.values]
        return replace(self, values=values, categories=categories)

    def used_only(self) -> "Column":
        """The column without the categories that no row has."""
        if self.categories is None or (counts := self.counts).all():
            return self
        return self.recoded(tuple(self.categories[code] for code in np.flatnonzero(counts)))

    def joined(self, other: "Column") -> "Column":
        """These rows and then those of `other`, which is of the same kind."""
        ours = self
        if self.categories is not None:
            categories = tuple(dict.fromkeys((*self.categories, *(other.categories or ()))))
            ours, other = self.recoded(categories), other.recoded(categories)
        return replace(ours, values=np.concatenate([ours.values, other.values]))

    def show(self, value: float) -> str:
        """One value as text, which is empty if it is missing."""
        if self.categories is not None:
            return "" if value == MISSING else self.categories[int(value)]
        if value != value:
            return ""
        if not self.spelling.order:
            return format_number(float(value))
        if self.spelling.order == "time":
            minutes, seconds = divmod(round(value), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        return str(np.datetime64(round(value), "s")).replace("T", " ").removesuffix(" 00:00:00")

    def texts(self) -> list[str]:
        return list(map(self.show, self.values.tolist()))


def format_number(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
