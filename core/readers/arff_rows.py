"""ARFF's rows, as one matrix of numbers and category indices with NaN where a value is missing.

The tokeniser defines what a row means and words the errors. Blocks of ordinary comma-separated
rows take a short cut through NumPy's parser, which gives the same values or gives up.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .. import limits
from ..dataset import Floats
from .arff_header import BRACES, TOKEN, VALUE, Declaration, Header, LineError, tokenise, unquote
from .messages import counted, listed, quoted
from .numerals import plain_number
from .source import text_blocks

ROW_START = re.compile(r"\n[ \t]*+[^\n%]")
EMPTY_FIELD = re.compile(r"(?:^|,)[ \t]*+,")
QUESTION_MARK = "+nAn"
"""Stands in for ? in the short cut, where NumPy reads it as NaN."""

Row = Floats | list[float]


def read_rows(
    source: str, text: str, header: Header, parser: "RowParser"
) -> tuple[Floats, Floats | None]:
    """The (attributes, rows) matrix, and the rows' weights unless all are 1."""
    capacity = _most_rows(text, header)
    limits.check_size(source, capacity, parser.width)
    matrix = np.empty((parser.width, capacity))
    weights = np.ones(capacity)
    filled, first_line = 0, header.data_line
    for block in text_blocks(text, header.data_offset):
        if (rows := parser.plain_rows(block)) is not None:
            matrix[:, filled : filled + len(rows)] = rows.T
            filled += len(rows)
        else:
            for row, weight in parser.any_rows(source, block, first_line):
                matrix[:, filled], weights[filled] = row, weight
                filled += 1
        first_line += block.count("\n") + 1
    return matrix[:, :filled], None if (weights == 1).all() else weights[:filled]


def _most_rows(text: str, header: Header) -> int:
    """An upper bound. Blank lines and comments are left out only where they might matter."""
    lines = text.count("\n", header.data_offset) + 1
    if lines * len(header.declarations) <= min(len(text), limits.MAX_VALUES):
        return lines
    blocks = text_blocks(text, header.data_offset)
    return sum(len(ROW_START.findall("\n" + block)) for block in blocks)


class Codes(dict[str, float]):
    """A nominal attribute's index for each token, worked out once per spelling."""

    def __init__(self, declaration: Declaration) -> None:
        self.declaration = declaration
        self.indices = {category: float(i) for i, category in enumerate(declaration.categories)}
        self["?"] = math.nan

    def __missing__(self, token: str) -> float:
        value = unquote(token)
        if value not in self.indices:
            declared = listed(self.declaration.categories)
            raise LineError(
                f"{quoted(value)} is not among the declared values {declared}",
                self.declaration.name,
            )
        return self.setdefault(token, self.indices[value])


class Fields(dict[str, float]):
    """The value of each text between two commas, which must be exactly one token."""

    def __init__(self, convert: Callable[[str], float]) -> None:
        self.convert = convert

    def __missing__(self, field: str) -> float:
        token = field.strip(" \t").replace(QUESTION_MARK, "?")
        if not VALUE.fullmatch(token):
            raise ValueError
        return self.setdefault(field, self.convert(token))


def _converter(declaration: Declaration, texts: dict[str, int]) -> Callable[[str], float]:
    def number(token: str) -> float:
        if token == "?":
            return math.nan
        try:
            value = float(unquote(token))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or "_" in token:
            raise LineError(f"{quoted(token)} is not a finite number or ?", declaration.name)
        return value

    def text(token: str) -> float:
        return math.nan if token == "?" else texts.setdefault(unquote(token), len(texts))

    if declaration.kind == "nominal":
        return Codes(declaration).__getitem__
    return number if declaration.kind == "numeric" else text


def _without_weight(tokens: list[str]) -> tuple[list[str], float]:
    if not (len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"):
        return tokens, 1.0
    if (weight := plain_number(tokens[-2])) is None or weight < 0:
        raise LineError(f"the weight {quoted(tokens[-2])} is not a number from 0 up")
    return tokens[:-3], weight


class RowParser:
    """Turns blocks of lines into rows under one header's declarations."""

    def __init__(self, declarations: Sequence[Declaration]) -> None:
        self.width = len(declarations)
        # Each string is numbered as it is met. 0, which a sparse row omits, is the empty one.
        self.texts = [{"": 0} for _ in declarations]
        self.converters = list(map(_converter, declarations, self.texts))
        self.numeric = np.array([declaration.kind == "numeric" for declaration in declarations])
        self.field_converters: Any = {
            int(index): Fields(self.converters[index]).__getitem__
            for index in np.flatnonzero(~self.numeric)
        }

    def plain_rows(self, block: str) -> Floats | None:
        """The rows, or None if any is sparse, faulty or written in an unusual way."""
        if QUESTION_MARK in block:
            return None
        # Where the block itself spells "nan", a NaN might not have come from a question mark.
        marked = "?" in block and "nan" not in block.lower()
        lines = (block.replace("?", QUESTION_MARK) if marked else block).split("\n")
        if "%" in block:
            lines = [line for line in lines if not line.startswith("%")]
        if not any(lines):
            return np.empty((0, self.width))
        try:
            rows = np.loadtxt(
                lines, delimiter=",", comments=None, converters=self.field_converters, ndmin=2
            )
        except (ValueError, LineError):
            return None
        if rows.shape[1] != self.width:
            return None
        wrong = np.isinf(rows) if marked else ~np.isfinite(rows) & self.numeric
        return None if wrong.any() else rows

    def any_rows(self, source: str, block: str, first_line: int) -> Iterator[tuple[Row, float]]:
        for number, line in enumerate(block.split("\n"), first_line):
            try:
                if line and (tokens := tokenise(line)):
                    tokens, weight = _without_weight(tokens)
                    yield self._row(line, tokens), weight
            except LineError as error:
                raise error.at(source, number) from None

    def _row(self, line: str, tokens: list[str]) -> Row:
        sparse = tokens[0] == "{" and tokens[-1] == "}"
        values = tokens[1:-1] if sparse else tokens
        if any(brace in values for brace in BRACES):
            raise LineError(f"a brace is out of place in {quoted(line)}")
        return self._sparse_row(values) if sparse else self._dense_row(line, values)

    def _dense_row(self, line: str, tokens: list[str]) -> list[float]:
        if EMPTY_FIELD.search(line) and EMPTY_FIELD.search(TOKEN.sub("x", line)):
            raise LineError(f"a value is left empty in {quoted(line)}; write ? if it is missing")
        if len(tokens) != self.width:
            raise LineError(
                f"{counted(len(tokens), 'value')} for {counted(self.width, 'attribute')} "
                f"in {quoted(line)}"
            )
        return [convert(token) for convert, token in zip(self.converters, tokens, strict=True)]

    def _sparse_row(self, tokens: list[str]) -> Floats:
        """What a row omits is 0, which is also the index of the first category."""
        if len(tokens) % 2:
            raise LineError("a sparse row must hold pairs of an index and a value")
        row, previous = np.zeros(self.width), -1
        for written, token in zip(tokens[::2], tokens[1::2], strict=True):
            index = int(written) if written.isdecimal() and len(written) < 10 else -1
            if not previous < index < self.width:
                raise LineError(
                    f"the sparse index {quoted(written)} is out of order or not from 0 "
                    f"to {self.width - 1}"
                )
            row[index], previous = self.converters[index](token), index
        return row
