"""An ARFF file, whose header declares what each column is."""

import numpy as np

from ..columns import MISSING, Column, Spelling
from ..dataset import Floats
from .arff_header import Declaration, read_header
from .arff_rows import RowParser, read_rows
from .cells import SEPARATOR, Content, Origin, cell_text
from .messages import fault
from .sheet import Sheet


def read_arff(source: str, text: str) -> Sheet:
    header = read_header(source, text)
    parser = RowParser(header.declarations)
    matrix, weights = read_rows(source, text, header, parser)
    if weights is not None and not weights.any():
        raise fault(source, "every row has the weight 0")
    contents = [
        _content(declaration, values, list(texts))
        for declaration, values, texts in zip(
            header.declarations, matrix, parser.texts, strict=True
        )
    ]
    names = tuple(declaration.name for declaration in header.declarations)
    numbers = np.arange(1, matrix.shape[1] + 1)
    orders = {declaration.order for declaration in header.declarations} - {None}
    origin = Origin(source, numbers, contents, "row", orders.pop() if len(orders) == 1 else None)
    return Sheet(origin, names, numbers, len(numbers), weights, declared=True)


def _content(declared: Declaration, values: Floats, texts: list[str]) -> Content:
    spelling = Spelling(declared=True)
    if declared.kind == "numeric":
        return Column(declared.name, values, None, spelling)
    codes = np.where(np.isnan(values), MISSING, values).astype(np.int32)
    if declared.kind == "nominal":
        return Column(declared.name, codes, declared.categories, spelling)
    return SEPARATOR.join(map([*map(cell_text, texts), ""].__getitem__, codes.tolist()))
