"""Numbers and lists as plain text. Each function is also a template filter of the same name."""

import math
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


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        number,
        percent,
        points,
        interval,
        percent_interval,
        points_interval,
        mean_and_spread,
        p_value,
        counted,
        listing,
        shorten,
    )
}
