"""From a table to a network's inputs. Everything here is fitted on the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..dataset import UNLABELLED, Dataset
from ..errors import NnetError
from ..limits import MAX_VALUES, check_size
from ..table import Column, Schema, Table
from .categories import FEW_CATEGORIES, Indicators
from .dates import Calendar
from .numbers import Robust, Standardised
from .stored import (
    Coding,
    attribute_from_json,
    coding_from_json,
    distinct_texts,
    to_json,
    upgrade_encoder,
)

__all__ = ["Encoder", "upgrade_encoder"]

MOST_CATEGORIES = 256


@dataclass(frozen=True)
class Encoder:
    """One coding per column. Their inputs lie side by side, in column order."""

    schema: Schema
    codings: tuple[Coding, ...]
    precision: str

    @classmethod
    def fit(cls, table: Table, thermometer: bool = False, robust: bool = False) -> "Encoder":
        """The course's encoding, in float64, or else the `robust` one of a study, in float32."""
        columns = tuple(
            column if column.spelling.declared and not robust else column.used_only()
            for column in table.columns
        )
        most = _most_categories(columns) if robust else None
        codings = tuple(_fit_coding(column, thermometer, most) for column in columns)
        schema = replace(table, columns=columns).schema
        encoder = cls(schema, codings, "float32" if robust else "float64")
        check_size(table.source, len(table), encoder.width, "encoded inputs")
        return encoder

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """The inputs that each column becomes."""
        edges = accumulate((coding.width for coding in self.codings), initial=0)
        return tuple(slice(start, stop) for start, stop in pairwise(edges))

    @property
    def width(self) -> int:
        return sum(coding.width for coding in self.codings)

    def encode(self, table: Table) -> Dataset:
        ours = [(each.name, each.categories is None) for each in self.schema.attributes]
        if ours != [(each.name, each.categories is None) for each in table.columns]:
            raise NnetError(f"{table.source}: the columns are not those of the training table")
        check_size(table.source, len(table), self.width, "encoded inputs")
        inputs = np.zeros((len(table), self.width), self.precision)
        for coding, column, span in zip(self.codings, table.columns, self.spans, strict=True):
            coding.write(column, inputs[:, span])
        if (target := table.target) is None:
            measured = self.schema.target and not self.schema.classes
            labels = np.full(len(table), np.nan if measured else UNLABELLED)
            return Dataset(inputs, labels, self.schema.classes, weights=table.weights)
        labels = target.values.astype(np.float64 if table.is_regression else np.int64)
        return Dataset(inputs, labels, target.categories or (), weights=table.weights)

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": [to_json(attribute) for attribute in self.schema.attributes],
            "codings": [to_json(coding) for coding in self.codings],
            "target": to_json(self.schema.target) if self.schema.target else None,
            "header": list(self.schema.header),
            "precision": self.precision,
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Encoder":
        try:
            attributes = tuple(map(attribute_from_json, stored["columns"]))
            codings = tuple(map(coding_from_json, stored["codings"]))
            target = None if stored["target"] is None else attribute_from_json(stored["target"])
            header = distinct_texts(stored["header"])
            names = distinct_texts([each.name for each in (*attributes, target) if each])
            nominal = [each.categories is not None for each in attributes]
            if not (
                codings
                and nominal == [isinstance(coding, Indicators) for coding in codings]
                and set(names) <= set(header)
                and stored["precision"] in ("float32", "float64")
            ):
                raise ValueError
        except (KeyError, TypeError, ValueError):
            raise NnetError("the stored description of the columns is damaged") from None
        return cls(Schema(attributes, target, header), codings, stored["precision"])


def _fit_coding(column: Column, thermometer: bool, most_categories: int | None) -> Coding:
    if column.kind == "category":
        return Indicators.fit(column, thermometer, most_categories)
    if column.kind == "date":
        return Calendar.fit(column)
    return Robust.fit(column) if most_categories else Standardised.fit(column)


def _most_categories(columns: tuple[Column, ...]) -> int:
    """How many inputs a column may take, so that a long table stays well within the limit."""
    cells = sum(len(each.values) for each in columns if len(each.categories or ()) > FEW_CATEGORIES)
    return max(FEW_CATEGORIES, min(MOST_CATEGORIES, MAX_VALUES // 8 // max(cells, 1)))
