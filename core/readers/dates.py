"""A column's cells as dates or times, under one order of day and month for the whole column."""

import math
import re
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ..columns import DAY, Column, Spelling
from ..errors import option
from .amounts import plain_numbers
from .cells import Cells

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {name[:end]: n for n, name in enumerate(MONTH_NAMES, 1) for end in (3, 4, None)}
MONTH = rf"(?P<m>{'|'.join(MONTHS)})\.?"
ORDINAL = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d{1,9})?))?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?(?:\s?(?:z|[a-z]{1,3}t|utc))?(?:\s?[-+]\d\d(?::?\d\d)?)?"
)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
DAYS = (
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
    r"(?P<a>\d\d?)(?P<s>[-/]|\. ?)(?P<b>\d\d?)(?P=s)(?P<y>\d{4})",
    r"(?=\d\d?/|\d\d.\d\d.)(?P<a>\d\d?)(?P<s>[-/.])(?P<b>\d\d?)(?P=s)(?P<y>\d\d)",
    rf"{ORDINAL}[-/ ]?{MONTH},?[-/ ]?(?P<y>\d{{4}}|\d\d)",
    rf"{MONTH}[- ]{ORDINAL},?[- ](?P<y>\d{{4}})",
    rf"{MONTH},?[- ](?P<y>\d{{4}})",
    rf"(?P<y>\d{{4}})[- ]{MONTH}(?:[- ](?P<d>\d\d?))?",
    r"(?P<y>(?:19|20)\d\d)[-/](?P<m>0[1-9]|1[0-2])",
    r"(?P<m>0?[1-9]|1[0-2])/(?P<y>(?:19|20)\d\d)",
    r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
)
FORMS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        *(rf"{WEEKDAY}{day}(?:(?:T|,? +| at ){CLOCK})?" for day in DAYS),
        r"(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)"
        r"(?:T(?P<hour>\d\d)(?P<minute>[0-5]\d)(?P<second>[0-5]\d)?Z?)?",
        rf"{WEEKDAY}{MONTH} +{ORDINAL} {CLOCK} (?P<y>\d{{4}})",
        CLOCK,
    )
]
DAY_ORDERS = "dmy", "mdy", "yymd"
EPOCH = date(1970, 1, 1).toordinal()
SERIAL_OF_EPOCH = 25_569
SERIALS = 29_221, 54_789
"""From 1980 to 2050."""
CENTURY_TURNS = 50
"""A year of two digits is in the 1900s from here on."""


class Stamp(NamedTuple):
    """A text's parts. `days` holds its day since 1970 under each order that gives a real date."""

    days: dict[str, int]
    seconds: float


def parse_date(text: str) -> Stamp | None:
    """None unless `text` has the shape of a date or a time."""
    text = text.strip()
    for form in FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            return Stamp(_days(parts), _seconds(parts))
    return None


def _seconds(parts: dict[str, str]) -> float:
    if not parts["hour"]:
        return 0
    hour, second = int(parts["hour"]), float((parts["second"] or "0").replace(",", "."))
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half in "pP")
    return hour * 3600 + int(parts["minute"]) * 60 + second


def _days(parts: dict[str, str]) -> dict[str, int]:
    if "y" not in parts:
        return {"time": 0}
    year = parts["y"]
    if "m" in parts:
        month = MONTHS.get(parts["m"].lower()) or parts["m"]
        day = _day(year, month, parts.get("d") or 1)
        return {} if day is None else dict.fromkeys(DAY_ORDERS, day)
    first, second = parts["a"], parts["b"]
    days = {"dmy": _day(year, second, first)}
    # Those who write dates with dots put the day first.
    if "." not in parts["s"] or days["dmy"] is None:
        days["mdy"] = _day(year, first, second)
    if len(year) == len(first) == len(second):
        days["yymd"] = _day(first, second, year)
    return {order: day for order, day in days.items() if day is not None}


def _day(year: str, month: str | int, day: str | int) -> int | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < CENTURY_TURNS else 1900
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - EPOCH
    except ValueError:
        return None


def serial_dates(column: Column) -> Column | None:
    """The dates, if these are a spreadsheet's day numbers that have lost their format."""
    present = column.values[~column.missing]
    if not (len(present) and SERIALS[0] <= present.min() and present.max() <= SERIALS[1]):
        return None
    seconds = ((column.values - SERIAL_OF_EPOCH) * DAY).round()
    return Column(column.name, seconds, None, Spelling(order="ymd"))


def read_dates(cells: Cells, spelling: Spelling) -> Column:
    """The order in `spelling`, which is the training file's, settles what the cells leave open."""
    if cells.typed and cells.typed.kind == "date" and spelling.order != "time":
        return cells.typed
    if (
        spelling.order != "time"
        and (numbers := plain_numbers(cells))
        and (dates := serial_dates(numbers))
    ):
        return dates
    stamps: dict[str, Stamp] = {}
    orders = ["time"] if spelling.order == "time" else list(DAY_ORDERS)
    for text in cells.written:
        if text.strip() in spelling.gaps:
            continue
        stamp = parse_date(text)
        if stamp and not stamps and not spelling.order and "time" in stamp.days:
            orders = ["time"]
        orders = [order for order in orders if stamp and order in stamp.days]
        if not (stamp and orders):
            problem = "is unlike the other dates" if stamp and stamp.days else "is not a date"
            raise cells.fault(text, f"{problem}; mend it{_ways_out(cells, spelling)}")
        stamps[text] = stamp
    order = _settle(cells, stamps, orders, spelling)
    used = order if order in orders else orders[0]
    values = {text: stamp.days[used] * DAY + stamp.seconds for text, stamp in stamps.items()}
    return Column(cells.name, cells.spread(values, math.nan), None, replace(spelling, order=order))


def _settle(cells: Cells, stamps: dict[str, Stamp], orders: list[str], spelling: Spelling) -> str:
    days = {order: [stamp.days[order] for stamp in stamps.values()] for order in orders}
    if len(orders) == len(DAY_ORDERS) and days["yymd"] == days["dmy"] == days["mdy"]:
        return "ymd"
    if all(each == days[orders[0]] for each in days.values()):
        return orders[0]
    for order in cells.origin.stated_order, spelling.order:
        if order and order in orders:
            return order
    if "yymd" in orders:
        # Days that are taken for years scatter the dates over three decades.
        spans = {order: max(each) - min(each) for order, each in days.items()}
        if 3 * spans.pop("yymd") < min(spans.values()):
            return "yymd"
        orders = list(spans)
    if len(orders) == 1:
        return orders[0]
    if cells.origin.order in orders and cells.origin.order:
        return cells.origin.order
    text = next(text for text, stamp in stamps.items() if len(set(stamp.days.values())) > 1)
    problem = "is ambiguous, since no date shows whether the day or the month comes first"
    raise cells.fault(text, f"{problem}; write dates as 2024-01-31{_ways_out(cells, spelling)}")


def _ways_out(cells: Cells, spelling: Spelling) -> str:
    if spelling.order:
        return ""
    return f", or use {option('categorical', cells.name)} or {option('ignore', cells.name)}"
