"""A table as it was read: named columns of numbers, categories or dates, not yet encoded."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cautions import Caution
from .columns import MISSING, Attribute, Column
from .dataset import Floats, Integers
from .errors import NnetError

__all__ = ["MISSING", "Attribute", "Column", "LeftOut", "Schema", "Table"]


@dataclass(frozen=True)
class Schema:
    """What it takes to read another file the way the training file was read.

    `header` names every column of the training file in order, the target and those left out too.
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
class LeftOut:
    """A column that is not an input. `texts` holds each row's cell as the file spelt it.

    The readers' kinds are "ignored", "identifier", "counter", "text" and "constant". `reason`
    follows the name in a sentence, as in "it counts the rows".
    """

    column: Column
    kind: str
    reason: str
    texts: NDArray[np.object_]

    @property
    def name(self) -> str:
        return self.column.name

    def take(self, rows: Integers | slice) -> "LeftOut":
        return replace(self, column=self.column.take(rows), texts=self.texts[rows])

    def joined(self, other: "LeftOut") -> "LeftOut":
        texts = np.concatenate([self.texts, other.texts])
        if self.column.kind == other.column.kind:
            return replace(self, column=self.column.joined(other.column), texts=texts)
        return replace(self, column=Column.of_texts(self.name, texts.tolist()), texts=texts)


@dataclass(frozen=True, eq=False)
class Table:
    """Input columns and the target, which has no categories in a regression.

    `source` names the file in messages. `row_numbers` count from 1 below the header, as a
    spreadsheet shows the rows, so skipped rows leave gaps; `file_rows` is the last such number.
    `forced` names the inputs that the user asked to keep, or gave a type.
    """

    source: str
    columns: tuple[Column, ...]
    target: Column | None
    header: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    row_numbers: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    weights: Floats | None = None
    cautions: tuple[Caution, ...] = ()
    file_rows: int = 0
    forced: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if len(self.row_numbers) != len(self):
            object.__setattr__(self, "row_numbers", np.arange(1, len(self) + 1))

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def is_regression(self) -> bool:
        return self.target is not None and self.target.categories is None

    @cached_property
    def schema(self) -> Schema:
        attributes = tuple(column.attribute for column in self.columns)
        target = self.target.attribute if self.target else None
        header = self.header or tuple(each.name for each in (*attributes, target) if each)
        return Schema(attributes, target, header)

    def take(self, rows: Integers | slice) -> "Table":
        """The given rows, under the same lists of categories."""
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            target=self.target and self.target.take(rows),
            left_out=tuple(each.take(rows) for each in self.left_out),
            row_numbers=self.row_numbers[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def in_place(self, values: NDArray[Any], blank: object) -> NDArray[Any]:
        """`values`, one for each row here, spread over the file's rows with `blank` in the gaps."""
        rows = max(self.file_rows, int(self.row_numbers.max()))
        spread = np.full((rows, *values.shape[1:]), blank, values.dtype)
        spread[self.row_numbers - 1] = values
        return spread

    def find(self, name: str) -> Column | None:
        """The column of this name, whether it is an input or left out."""
        columns = (*self.columns, *(each.column for each in self.left_out))
        return next((column for column in columns if column.name == name), None)

    def leave_out(self, name: str, kind: str, reason: str) -> "Table":
        """The table with this column among those left out, under this kind and reason."""
        if (column := self.find(name)) is None:
            return self
        columns = tuple(each for each in self.columns if each is not column)
        if not columns:
            raise NnetError(f"{self.source}: no input is left without {name!r}, and {reason}")
        left_out = {each.name: each for each in self.left_out}
        texts = left_out[name].texts if name in left_out else np.array(column.texts(), object)
        left_out[name] = LeftOut(column, kind, reason, texts)
        return replace(self, columns=columns, left_out=tuple(left_out.values()))

    def joined(self, other: "Table") -> "Table":
        """These rows and then those of `other`, which has the same inputs and target."""
        theirs = {each.name: each for each in other.left_out}
        weights = [np.ones(len(t)) if t.weights is None else t.weights for t in (self, other)]
        weighted = self.weights is not None or other.weights is not None
        return replace(
            self,
            columns=tuple(a.joined(b) for a, b in zip(self.columns, other.columns, strict=True)),
            target=self.target and other.target and self.target.joined(other.target),
            left_out=tuple(a.joined(theirs[a.name]) for a in self.left_out if a.name in theirs),
            row_numbers=np.concatenate([self.row_numbers, other.row_numbers]),
            weights=np.concatenate(weights) if weighted else None,
        )
