"""A column's cells as numbers, under one spelling for the whole column."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from ..columns import Attribute, Column, Spelling
from ..dataset import Floats
from ..errors import option
from .categories import truth_of
from .cells import NO_NUMBER, SEPARATOR, Cells, is_gap
from .messages import listed, quoted
from .numerals import CURRENCY, NUMERALS, QUANTITY, bound_of, is_number, parse_number

NOT_PLAIN = re.compile(r"\0([-+0-9.eE ]*+[^\0]++)")

Extent = tuple[float, float] | None


def plain_numbers(cells: Cells) -> Column | None:
    """The short cut for a column of bare numbers and gaps."""
    if isinstance(joined := cells.content, Column):
        bare = joined.kind == "number" and not np.isinf(joined.values).any()
        return Column(cells.name, joined.values, None, Spelling(unit="")) if bare else None
    mark = cells.origin.mark
    if mark == "," and "." in joined:
        return None
    gaps = {""}
    spelling = Spelling("." if "." in joined else mark, "")
    joined = joined.replace(",", ".") if mark == "," else joined
    for match in NOT_PLAIN.finditer(SEPARATOR + joined):
        if match[1] not in gaps and not is_gap(match[1]):
            return None
        gaps.add(match[1])
    texts = joined.split(SEPARATOR)
    try:
        values = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        gaps |= NO_NUMBER
        try:
            values = np.array([math.nan if text in gaps else float(text) for text in texts])
        except ValueError:
            return None
    return None if np.isinf(values).any() else Column(cells.name, values, None, spelling)


def read_numbers(cells: Cells, spelling: Spelling, extent: Extent = None) -> Column:
    """`spelling` says what else than numbers to expect, and which decimal mark if in doubt."""
    if (typed := cells.typed) and typed.kind == "number":
        endless = np.isinf(typed.values)
        for text in {typed.show(value) for value in typed.values[endless]} - set(spelling.gaps):
            raise cells.fault(text, _no_number(cells, extent))
        numbers = np.where(endless, math.nan, typed.values)
        return Column(cells.name, numbers, None, replace(spelling, unit=""))
    numerals = _numerals(cells, spelling, extent)
    mark, values = _under_one_mark(cells, numerals, spelling.mark, extent)
    shares = [text for text in numerals if "%" in text]
    if shares and (bare := [text for text in numerals if "%" not in text and values[text]]):
        odd, others = (bare, "") if len(bare) <= len(shares) else (shares, "no ")
        raise cells.fault(odd[0], f"stands among numbers with {others}% sign; write all alike")
    unit = "%" if shares else "" if spelling.unit in (None, "%") else spelling.unit
    if not unit and (money := re.search(CURRENCY, next(iter(numerals), ""))):
        unit = money[0]
    spelling = replace(spelling, mark=mark, unit=unit)
    return Column(cells.name, cells.spread(values, math.nan), None, spelling)


def numbers_like(cells: Cells, trained: Attribute) -> Column:
    """The numbers on the scale of the training file, or an error."""
    column = plain_numbers(cells)
    if column is None or (
        not cells.typed
        and column.spelling.mark == "."
        and (trained.spelling.mark == "," or _fit(column.values, trained.extent) < 0.5)
    ):
        column = read_numbers(cells, trained.spelling, trained.extent)
    was, values = trained.spelling.unit, column.values
    if (
        was is not None
        and (was == "%") != (column.spelling.unit == "%")
        and (abs(values) > 0).any()
    ):
        # With the sign on one side alone, the bare numbers may be fractions or per cents.
        with np.errstate(over="ignore"):
            readings = values, values / 100 if was == "%" else values * 100
        fitting = [each for each in readings if _fit(each, trained.extent) >= 0.5]
        if len(fitting) != 1:
            text = cells.texts[int(np.argmax(abs(values) > 0))]
            how = "with" if was == "%" else "without"
            raise cells.fault(text, f"may be 100 times off; write it {how} %, as in training")
        values = fitting[0]
    return Column(trained.name, values, None, trained.spelling)


def _fit(values: Floats | Iterable[float], extent: Extent) -> float:
    """The share of the values, other than 0, that lie in or near the training range."""
    array = values if isinstance(values, np.ndarray) else np.fromiter(values, np.float64)
    array = array[abs(array) > 0]
    if extent is None or not len(array):
        return 1.0
    low, high = extent
    return float(np.mean((low - abs(low) / 2 <= array) & (array <= high + abs(high))))


def _numerals(cells: Cells, spelling: Spelling, extent: Extent) -> dict[str, str]:
    """For each text that should be a number, the part of it that is."""
    gaps = set(spelling.gaps)
    numerals = {text: text for text in cells.written if text.strip() not in gaps}
    two_valued = extent is not None and set(extent) <= {0, 1}
    if not (spelling.bounded or two_valued or spelling.unit not in (None, "", "%")):
        return numerals
    for text in numerals:
        quantity = QUANTITY.fullmatch(text.strip())
        if quantity and quantity[2].lower() == spelling.unit:
            numerals[text] = quantity[1]
        elif spelling.bounded and (bound := bound_of(text)):
            numerals[text] = bound
        elif two_valued and (truth := truth_of(text)) is not None:
            numerals[text] = str(int(truth))
    return numerals


def _under_one_mark(
    cells: Cells, numerals: dict[str, str], trained: str | None, extent: Extent
) -> tuple[str | None, dict[str, float]]:
    """The decimal mark that suits the whole column, and each text's value under it."""
    readings = {
        mark: {
            text: value
            for text, numeral in numerals.items()
            if (value := parse_number(numeral, mark)) is not None
        }
        for mark in NUMERALS
    }
    shown = cells.origin.mark
    mark = max(shown or trained or ".", *NUMERALS, key=lambda mark: len(readings[mark]))
    ours, other = readings[mark], readings["," if mark == "." else "."]
    for text, numeral in numerals.items():
        if text not in ours:
            mixed = "has another decimal mark than the rest of the column"
            raise cells.fault(text, mixed if is_number(numeral) else _no_number(cells, extent))
    if ours == other:
        return shown, ours
    if len(other) == len(ours):
        doubtful = [text for text in ours if ours[text] != other[text]]
        hints = {shown, trained} - {None}
        unsettled = len(hints) > 1 or (not hints and any("," in text for text in doubtful))
        misfit = not shown and _fit(ours.values(), extent) < 0.5 <= _fit(other.values(), extent)
        if unsettled or misfit:
            text = doubtful[0]
            doubt = f"could be {ours[text]:g} or {other[text]:g}"
            raise cells.fault(text, f"{doubt}; save it without digit groups, with a point")
    return mark, ours


def _no_number(cells: Cells, extent: Extent) -> str:
    lenient = f"read such cells as missing with {option('numeric', cells.name)}"
    if extent:
        return f"is not a finite number, as in the training file; mend it, or {lenient}"
    nominal = f"the column as categories with {option('categorical', cells.name)}"
    return f"is not a finite number; mend it, {lenient}, or {nominal}"


def with_gaps(cells: Cells, spelling: Spelling, words: Collection[str]) -> Spelling:
    """The spelling under which `words` are missing values, or the bounds that they state."""
    bounds = [word for word in words if bound_of(word)]
    gaps = [word.strip() for word in words if not bound_of(word)]
    if bounds:
        cells.mention(f"read values such as {quoted(bounds[0])} as the number in them")
    if gaps:
        cells.mention(f"read {listed(gaps)} as missing")
    gaps = list(dict.fromkeys([*spelling.gaps, *gaps]))
    return replace(spelling, gaps=tuple(gaps), bounded=spelling.bounded or bool(bounds))
