"""A parsed file of any format, before its columns are given their types and roles."""

from dataclasses import dataclass, replace

import numpy as np

from ..cautions import Caution
from ..dataset import Floats, Integers
from .cells import SEPARATOR, Cells, Content, Origin


def default_name(index: int) -> str:
    return f"column{index + 1}"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`row_numbers`, `file_rows`, `weights` and `cautions` are as in a Table.

    In a `declared` sheet a header states the types, and every row is data.
    """

    origin: Origin
    names: tuple[str, ...]
    row_numbers: Integers
    file_rows: int
    weights: Floats | None = None
    cautions: tuple[Caution, ...] = ()
    declared: bool = False

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def source(self) -> str:
        return self.origin.source

    @property
    def is_array(self) -> bool:
        """Whether these are bare numbers from a program, rather than someone's records."""
        return self.origin.noun == "row" and self.names[0] == default_name(0)

    def cells(self, index: int) -> Cells:
        return Cells(self.origin, self.names[index], self.origin.contents[index])

    def take(self, rows: Integers) -> "Sheet":
        contents = [_take(content, rows) for content in self.origin.contents]
        origin = replace(self.origin, lines=np.asarray(self.origin.lines)[rows], contents=contents)
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, origin=origin, row_numbers=self.row_numbers[rows], weights=weights)

    def skipping(self, rows: Integers, what: str) -> "Sheet":
        caution = Caution("skipped rows", (), f"Skipped {what}.")
        kept = self.take(np.delete(np.arange(len(self)), rows))
        return replace(kept, cautions=(*self.cautions, caution))


def _take(content: Content, rows: Integers) -> Content:
    if isinstance(content, str):
        return SEPARATOR.join(map(content.split(SEPARATOR).__getitem__, rows.tolist()))
    return content.take(rows)
