"""Numbers as spreadsheets display them: either decimal mark, digit groups, currency, per cent."""

import math
import re
from contextlib import suppress


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group}'\u2019 \xa0\u202f][0-9]{{3}})++"
    return re.compile(
        r"(?P<sign>[-+\u2212]?)(?:[$€£¥]\s?(?P<late_sign>-?))?"
        rf"(?P<whole>{grouped}|[0-9]*+)(?:[{mark}](?P<fraction>[0-9]*+))?"
        r"(?P<exponent>[eE][-+]?[0-9]++)?\s?(?:(?P<percent>%)|[$€£¥])?"
    )


NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
NOT_DIGIT = re.compile(r"[^0-9]")


def parse_number(text: str, mark: str = ".") -> float | None:
    """The finite number that `text` shows when `mark` is the decimal mark, or None."""
    match = NUMERALS[mark].fullmatch(text.strip())
    if not match or not (match["whole"] or match["fraction"]):
        return None
    if match["sign"] and match["late_sign"]:
        return None
    sign = "-" if match["late_sign"] or match["sign"] not in ("", "+") else ""
    whole = NOT_DIGIT.sub("", match["whole"])
    value = float(f"{sign}{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if not math.isfinite(value):
        return None
    return value / 100 if match["percent"] else value


def is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in NUMERALS)


def plain_number(text: str) -> float | None:
    """The finite number that `text` is, with a decimal point and no decoration, or None."""
    with suppress(ValueError):
        if "_" not in text and math.isfinite(value := float(text)):
            return value
    return None


def format_number(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
