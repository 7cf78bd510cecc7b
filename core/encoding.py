"""From a table to a network's inputs: scaling, one-of-k and imputation, fitted on training rows."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .dataset import UNLABELLED, Dataset, Floats, Integers
from .errors import NnetError
from .limits import check_size
from .table import MISSING, Attribute, Column, Schema, Table

MAX_DEVIATIONS = 1e6
"""Standardised values are clipped here, which no training row can reach."""
ROUNDING_NOISE = 4 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Standardised:
    """One input, (x - mean) / deviation. Missing values and constant columns give 0."""

    name: str
    mean: float
    deviation: float

    categories = None
    width = 1

    @classmethod
    def fit(cls, column: Column) -> "Standardised":
        present = column.values[~np.isnan(column.values)]
        if not len(present):
            return cls(column.name, 0.0, 0.0)
        # Scaling by a power of two is exact, and keeps the squares from overflowing or vanishing.
        exponent = math.frexp(np.abs(present).max())[1]
        scaled = np.ldexp(present, -exponent)
        low, high = scaled.min(), scaled.max()
        mean = min(max(scaled.mean(), low), high)
        deviation = min(scaled.std(), (high - low) / 2) if high - low > ROUNDING_NOISE else 0.0
        return cls(column.name, math.ldexp(mean, exponent), math.ldexp(deviation, exponent))

    def write(self, values: Floats, out: Floats) -> None:
        """Fill `out`, which is (rows, 1) and zero."""
        if self.deviation:
            with np.errstate(over="ignore"):
                # The difference of two halves cannot overflow.
                scores = (values / 2 - self.mean / 2) / self.deviation * 2
            out[:, 0] = np.where(np.isnan(scores), 0, scores.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS))


@dataclass(frozen=True)
class Indicators:
    """One input per category: 1 for the row's own and, in a thermometer, for all smaller ones.

    A missing value counts as `commonest`. A category that training never saw gives all zeros.
    """

    name: str
    categories: tuple[str, ...]
    commonest: int
    thermometer: bool

    @classmethod
    def fit(cls, column: Column, thermometer: bool) -> "Indicators":
        categories = column.categories or ()
        counts = np.bincount(column.values[column.values != MISSING], minlength=1)
        thermometer = thermometer and _levels(categories) is not None
        return cls(column.name, categories, int(counts.argmax()), thermometer)

    @property
    def width(self) -> int:
        return len(self.categories)

    def write(self, values: Integers, out: Floats) -> None:
        """Fill `out`, which is (rows, width) and zero."""
        codes = np.where(values == MISSING, self.commonest, values)
        rows = np.flatnonzero(codes < self.width)
        if self.thermometer and (levels := _levels(self.categories)) is not None:
            out[rows] = levels <= levels[codes[rows], None]
        else:
            out[rows, codes[rows]] = 1


def _levels(categories: tuple[str, ...]) -> Floats | None:
    """The categories as numbers, if they all are."""
    try:
        levels = np.array([float(category) for category in categories])
    except ValueError:
        return None
    return levels if np.isfinite(levels).all() else None


@dataclass(frozen=True)
class Encoder:
    """One coding per column. Their inputs lie side by side, in column order."""

    codings: tuple[Standardised | Indicators, ...]
    target: Attribute | None
    header: tuple[str, ...]

    @classmethod
    def fit(cls, table: Table, thermometer: bool = False) -> "Encoder":
        codings = tuple(
            Standardised.fit(column)
            if column.categories is None
            else Indicators.fit(column, thermometer)
            for column in table.columns
        )
        schema = table.schema
        encoder = cls(codings, schema.target, schema.header)
        check_size(table.source, len(table), encoder.width, "encoded inputs")
        return encoder

    @cached_property
    def schema(self) -> Schema:
        attributes = tuple(Attribute(coding.name, coding.categories) for coding in self.codings)
        return Schema(attributes, self.target, self.header)

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """The inputs that each column becomes."""
        edges = accumulate((coding.width for coding in self.codings), initial=0)
        return tuple(slice(start, stop) for start, stop in pairwise(edges))

    @property
    def width(self) -> int:
        return sum(coding.width for coding in self.codings)

    def encode(self, table: Table) -> Dataset:
        if len(table.columns) != len(self.codings) or not all(
            map(_extends, table.columns, self.schema.attributes)
        ):
            raise NnetError(f"{table.source}: the columns are not those of the training table")
        check_size(table.source, len(table), self.width, "encoded inputs")
        inputs = np.zeros((len(table), self.width))
        for coding, column, span in zip(self.codings, table.columns, self.spans, strict=True):
            coding.write(column.values, inputs[:, span])
        if table.target is None:
            return Dataset(inputs, np.full(len(table), UNLABELLED), self.schema.classes)
        return Dataset(inputs, table.target.values.astype(np.int64), table.target.categories or ())

    def to_json(self) -> dict[str, Any]:
        """Model files hold this form, so its keys and the codings' field names are fixed."""
        return {
            "columns": [_to_json(coding) for coding in self.codings],
            "target": _to_json(self.target) if self.target else None,
            "header": list(self.header),
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Encoder":
        try:
            codings = tuple(map(_coding_from_json, _typed(stored["columns"], list)))
            target = None if stored["target"] is None else _nominal_from_json(stored["target"])
            header = _distinct_texts(stored["header"])
            names = _distinct_texts([each.name for each in (*codings, target) if each])
            if not codings or not set(names) <= set(header):
                raise ValueError
        except (KeyError, TypeError, ValueError):
            raise NnetError("the stored description of the columns is damaged") from None
        return cls(codings, target, header)


def _extends(column: Column, trained: Attribute) -> bool:
    """Whether `column` is the training column, perhaps with further categories."""
    if column.name != trained.name:
        return False
    if column.categories is None or trained.categories is None:
        return column.categories == trained.categories
    return column.categories[: len(trained.categories)] == trained.categories


def _to_json(record: Standardised | Indicators | Attribute) -> dict[str, Any]:
    fields = asdict(record).items()
    return {key: list(value) if isinstance(value, tuple) else value for key, value in fields}


def _coding_from_json(stored: Any) -> Standardised | Indicators:
    if "categories" not in stored:
        mean, deviation = _typed(stored["mean"], float), _typed(stored["deviation"], float)
        if not (math.isfinite(mean) and 0 <= deviation < math.inf):
            raise ValueError
        return Standardised(stored["name"], mean, deviation)
    categories = _distinct_texts(stored["categories"])
    commonest, thermometer = _typed(stored["commonest"], int), _typed(stored["thermometer"], bool)
    if not 0 <= commonest < len(categories) or (thermometer and _levels(categories) is None):
        raise ValueError
    return Indicators(stored["name"], categories, commonest, thermometer)


def _nominal_from_json(stored: Any) -> Attribute:
    return Attribute(stored["name"], _distinct_texts(stored["categories"]))


def _distinct_texts(stored: Any) -> tuple[str, ...]:
    texts = tuple(_typed(text, str) for text in _typed(stored, list))
    if not texts or len(set(texts)) < len(texts):
        raise ValueError
    return texts


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value
