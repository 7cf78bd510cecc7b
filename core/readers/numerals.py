"""Numbers as spreadsheets display them: either decimal mark, digit groups, currency, per cent."""

import math
import re
from contextlib import suppress

CURRENCY = r"[$¢-¥\u20a0-\u20bf]"
FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x40)}
MINUS = "-\u2212\u2013"


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{group}'\u2019 \xa0\u2009\u202f][0-9]{{3}})++"
    lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}}(?![0-9]))++[{group}][0-9]{{3}}"
    grouped = f"{thousands}|{lakhs}" if group == "," else thousands
    return re.compile(
        rf"(?P<sign>[{MINUS}+]?)(?:{CURRENCY}\s*+(?P<late_sign>-?))?"
        rf"(?P<whole>{grouped}|[0-9]*+)(?:[{mark}](?P<fraction>[0-9]*+))?"
        rf"(?P<exponent>[eE][-+]?[0-9]++)?(?P<last_sign>-?)\s?(?:(?P<percent>%)|{CURRENCY})?"
    )


NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
NOT_DIGIT = re.compile(r"[^0-9]")
BRACKETED = re.compile(rf"(?:{CURRENCY}\s*+)?\(([^-+()]++)\)(%|\s?{CURRENCY})?")
QUANTITY = re.compile(r"([-+]?[0-9][0-9.,]*+)\s?((?:[^\W\d_]|°)(?:[^\W\d_]|[/°.]){0,11}[23]?)")
"""A number and its unit, such as 12 kg."""
BOUND = re.compile(r"[<>≤≥]=?\s?(.+)|(.+)\+")
"""A measurement that was cut off, such as <0.5 or 90+."""


def parse_number(text: str, mark: str = ".") -> float | None:
    """The finite number that `text` shows when `mark` is the decimal mark, or None."""
    text = (text if text.isascii() else text.translate(FULL_WIDTH)).strip()
    if "(" in text and (debt := BRACKETED.fullmatch(text)):
        text = f"-{debt[1].strip()}{debt[2] or ''}"
    match = NUMERALS[mark].fullmatch(text)
    if not match or not (match["whole"] or match["fraction"]):
        return None
    sign = match["sign"] + (match["late_sign"] or "") + match["last_sign"]
    if len(sign) > 1:
        return None
    whole = NOT_DIGIT.sub("", match["whole"])
    value = float(f"{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if not math.isfinite(value):
        return None
    value = value if sign in ("", "+") else -value
    return value / 100 if match["percent"] else value


def is_number(text: str) -> bool:
    return parse_number(text) is not None or parse_number(text, ",") is not None


def plain_number(text: str) -> float | None:
    """The finite number that `text` is, with a decimal point and no decoration, or None."""
    with suppress(ValueError):
        if "_" not in text and math.isfinite(value := float(text)):
            return value
    return None


def bound_of(text: str) -> str | None:
    """The number in a text such as <0.5."""
    match = BOUND.fullmatch(text.strip())
    return number if match and is_number(number := match[1] or match[2]) else None
