"""A table as it was read: named columns of numbers or categories, not yet encoded."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from .dataset import UNLABELLED, Integers

MISSING = UNLABELLED


@dataclass(frozen=True)
class Attribute:
    """A column without its values. `categories` is None for a numeric one."""

    name: str
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Schema:
    """What it takes to read another file the way the training file was read.

    `header` names every column of the training file in order, ignored ones and the class too.
    """

    attributes: tuple[Attribute, ...]
    target: Attribute | None
    header: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @property
    def classes(self) -> tuple[str, ...]:
        return (self.target.categories or ()) if self.target else ()


@dataclass(frozen=True, eq=False)
class Column:
    """Numeric: float64 values, NaN where missing. Nominal: indices into `categories`, or MISSING.

    In a test table, categories that the training table lacks follow those that it has.
    """

    name: str
    values: NDArray[Any]
    categories: tuple[str, ...] | None = None

    @property
    def attribute(self) -> Attribute:
        return Attribute(self.name, self.categories)

    def take(self, rows: Integers | slice) -> "Column":
        return Column(self.name, self.values[rows], self.categories)


@dataclass(frozen=True, eq=False)
class Table:
    """Input columns and the class column. `source` names the file in messages."""

    source: str
    columns: tuple[Column, ...]
    target: Column | None
    header: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def take(self, rows: Integers | slice) -> "Table":
        """The given rows, under the same schema."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, target=self.target and self.target.take(rows))

    @property
    def schema(self) -> Schema:
        attributes = tuple(column.attribute for column in self.columns)
        target = self.target.attribute if self.target else None
        header = self.header or tuple(each.name for each in (*attributes, target) if each)
        return Schema(attributes, target, header)
