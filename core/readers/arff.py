"""An ARFF file, whose header declares what each column is."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..columns import Spelling
from ..dataset import Floats
from ..table import MISSING, Column
from .arff_header import Declaration, read_header
from .arff_rows import read_rows
from .categories import numbers_as_labels
from .messages import fault, quoted, unusable
from .numerals import parse_number


@dataclass(frozen=True, eq=False)
class ArffSheet:
    source: str
    names: tuple[str, ...]
    declarations: tuple[Declaration, ...]
    matrix: Floats

    def __len__(self) -> int:
        return int(self.matrix.shape[1])

    def column(self, index: int) -> Column:
        declared, values = self.declarations[index], self.matrix[index]
        if declared.kind == "numeric":
            return Column(declared.name, values)
        if declared.kind != "nominal":
            content = "dates" if declared.kind == "date" else "free text"
            raise unusable(self.source, declared.name, f"it holds {content}")
        codes = np.where(np.isnan(values), MISSING, values).astype(np.int32)
        return Column(declared.name, codes, declared.categories, Spelling(declared=True))

    def input_column(self, index: int) -> Column:
        return self.column(index)

    def numbers(self, index: int) -> Column:
        column = self.column(index)
        if column.categories is None:
            return column
        levels = [parse_number(category) for category in column.categories]
        if None in levels:
            word = quoted(column.categories[levels.index(None)])
            problem = f"it is numeric in the training file, but declares {word} here"
            raise fault(self.source, problem, column=column.name)
        return Column(column.name, np.array([*levels, np.nan])[column.values])

    def labels(self, index: int, known: Collection[str]) -> Column:
        column = self.column(index)
        return numbers_as_labels(column) if column.categories is None else column


def read_arff(source: str, text: str) -> ArffSheet:
    header = read_header(source, text)
    names = tuple(declaration.name for declaration in header.declarations)
    return ArffSheet(source, names, header.declarations, read_rows(source, text, header))
