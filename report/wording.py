"""Numbers and lists as plain text. Each function is also a template filter of the same name."""

import math
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from ..core.dataset import Floats
from ..experiments.statistics import Estimate, spread

UNKNOWN = "n/a"
MINUS = "\N{MINUS SIGN}"
NBSP = "\N{NO-BREAK SPACE}"


def number(value: float | None, digits: int = 0, signed: bool = False) -> str:
    """1,234.5, with a true minus sign and no sign on what rounds to zero."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    value = round(value, digits + 8)  # Or one tie, summed in two orders, could round both ways.
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", MINUS)


def percent(share: float | None, digits: int = 1) -> str:
    """0.123 as 12.3%."""
    if share is None or not math.isfinite(share):
        return UNKNOWN
    return f"{number(100 * share, digits)}%"


def whole_percent(share: float | None) -> str:
    """0.123 as 12%, but with decimals where 0% or 100% would be untrue."""
    if share is None or not 0 < share < 1:
        return percent(share, 0)
    nearest = min(share, 1 - share)
    if nearest < 0.0005:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return percent(share, 0 if nearest >= 0.01 else 1)


def amount(value: float | None, digits: int = 3, unit: str = "") -> str:
    """A value of any size to so many significant digits or more: 12,346, 1.23, 1.23e-07, $4.50."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    power = math.floor(math.log10(abs(float(f"{value:.{digits}g}")))) if value else 0
    is_money = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    decimals = 0 if value == round(value) else max(0, digits - 1 - power)
    if -5 < power < 12:
        text = number(abs(value), 2 if is_money and decimals == 1 else decimals)
    else:
        text = f"{abs(value):.{digits - 1}e}"
    if is_money:
        text = unit + text
    elif unit:
        text += unit if unit == "%" else NBSP + unit
    return MINUS + text if value < 0 else text


def digits_apart(first: float, second: float) -> int:
    """The significant digits that show a small gap between large values, such as air pressures."""
    size = max(abs(first), abs(second)) / abs(first - second) if first != second else 1
    return min(max(3, 2 + int(math.log10(size))), 12)


def points(gap: float, digits: int = 1, signed: bool = False) -> str:
    """A difference of two shares in percentage points, without the unit: 0.123 as 12.3."""
    return number(100 * gap, digits, signed)


def interval(
    estimate: Estimate, digits: int = 3, style: Callable[[float, int], str] = number
) -> str:
    """The limits alone: 0.812 to 0.934."""
    if math.isnan(estimate.low):
        return UNKNOWN
    return f"{style(estimate.low, digits)} to {style(estimate.high, digits)}"


def percent_interval(estimate: Estimate, digits: int = 1) -> str:
    return interval(estimate, digits, percent)


def points_interval(estimate: Estimate, digits: int = 1) -> str:
    return interval(estimate, digits, points)


def mean_and_spread(values: Floats, digits: int) -> str:
    """12.3 ± 0.4, the spread being a standard deviation."""
    if not len(values):
        return UNKNOWN
    mean = number(float(values.mean()), digits)
    return f"{mean}{NBSP}±{NBSP}{number(spread(values), digits)}" if len(values) > 1 else mean


def p_value(p: float) -> str:
    """0.42, 0.031 or < 0.001."""
    return f"<{NBSP}0.001" if p < 0.001 else number(p, 3 if p < 0.1 else 2)


def counted(count: int, noun: str, plural: str = "") -> str:
    """1 seed, 30 seeds."""
    return f"{count:,}{NBSP}{noun if count == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], conjunction: str = "and") -> str:
    """a, b and c."""
    words = [str(item) for item in items]
    return f" {conjunction} ".join([", ".join(words[:-1]), words[-1]] if words[1:] else words)


def shorten(text: str, length: int = 40) -> str:
    """Cut from the middle, because long names tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = (length - 1) // 2
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


def quoted(name: str, length: int = 40) -> str:
    """A name from the data, within quotation marks."""
    return f"\N{LEFT DOUBLE QUOTATION MARK}{shorten(name, length)}\N{RIGHT DOUBLE QUOTATION MARK}"


def plain(text: str) -> str:
    """Without the characters that are only for typesetting."""
    return text.translate(str.maketrans(f"{NBSP}{MINUS}\u201c\u201d\u00b2", ' -""2'))


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        number,
        percent,
        whole_percent,
        amount,
        points,
        interval,
        percent_interval,
        points_interval,
        mean_and_spread,
        p_value,
        counted,
        listing,
        shorten,
        quoted,
    )
}
