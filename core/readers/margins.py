"""Rows that are not data: units under the header, and totals and notes at the end."""

import math
import re
from collections.abc import Sequence

import numpy as np

from .cells import SEPARATOR, Content, is_gap
from .dates import parse_date
from .inference import MISTYPED_DIGITS, PLACEHOLDER
from .messages import quoted
from .numerals import is_number, parse_number
from .sheet import Sheet

SAMPLE_ROWS, SAMPLE_COLUMNS = 12, 60
MOST_UNIT_ROWS, MOST_FOOTER_ROWS = 2, 8
FEWEST_SUMMED = 5
TOTAL = re.compile(
    r"(?:grand |sub-?)?tota(?:ls?|al|le)|sum|summe|somme|gesamt|итого|всего|[合总][计計]|"
    r"(?P<weak>average|avg|mean|median|min|max|count|std|stdev|overall)",
    re.IGNORECASE,
)
NOTE = re.compile(r"[*#©]+ ?\w.*|\D.*: .+|\S+(?: \S+){2,}|\(\d+ rows?\)", re.DOTALL)
IN_BRACKETS = re.compile(r"[\[(].*[\])]")


def without_margins(sheet: Sheet) -> Sheet:
    for _ in range(MOST_UNIT_ROWS):
        if unit := _unit_at_top(sheet):
            what = f"the row under the header, which holds units such as {quoted(unit)}"
            sheet = sheet.skipping(np.array([0]), what)
    for _ in range(MOST_FOOTER_ROWS):
        if not (footer := _footer(sheet)):
            break
        sheet = sheet.skipping(np.array([-1]), f"row {sheet.row_numbers[-1]:,}, which {footer}")
    return sheet


def may_be_footer(row: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    return bool(_total(filled[0]) or (len(filled) == 1 and _is_note(filled[0])))


def _is_note(text: str) -> bool:
    return bool(NOTE.fullmatch(text)) and not _is_value(text)


def _total(text: str) -> re.Match[str] | None:
    return TOTAL.fullmatch(text.strip(" :.*"))


def _is_value(text: str) -> bool:
    return is_number(text) or parse_date(text) is not None


def _holds_values(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if not is_gap(text)]
    return 2 * sum(map(_is_value, filled)) > len(filled)


def _edge(content: Content, at_top: bool) -> list[str]:
    """A column's outermost cells, from the outside in."""
    if not isinstance(content, str):
        return content.take(slice(SAMPLE_ROWS) if at_top else slice(-1, -SAMPLE_ROWS, -1)).texts()
    if at_top:
        return content.split(SEPARATOR, SAMPLE_ROWS)[:SAMPLE_ROWS]
    return content.rsplit(SEPARATOR, SAMPLE_ROWS)[::-1][:SAMPLE_ROWS]


def _unit_at_top(sheet: Sheet) -> str | None:
    """A cell of the first row, if that has words above the numbers, and no data."""
    if len(sheet) < 3:
        return None
    units, unexplained = [], False
    for index, content in enumerate(sheet.origin.contents[:SAMPLE_COLUMNS]):
        top, *below = _edge(content, at_top=True)
        top = top.strip()
        if is_gap(top) or PLACEHOLDER.fullmatch(top):
            continue
        if top in below or (_is_value(top) and top != "1"):
            return None
        if not _holds_values(below):
            unexplained |= not IN_BRACKETS.fullmatch(top)
        elif not (top[0].isdigit() or (top != "l" and is_number(top.translate(MISTYPED_DIGITS)))):
            units.append((index, top))
        else:
            unexplained = True
    # One word among numbers, in a row that holds other things, is a typo.
    if len(units) <= unexplained or sheet.cells(units[0][0]).counts[units[0][1]] > 1:
        return None
    return units[0][1]


def _footer(sheet: Sheet) -> str | None:
    """What the last row is, unless it is data."""
    if len(sheet) < 3 or len(sheet.names) < 2:
        return None
    edges = [_edge(content, at_top=False) for content in sheet.origin.contents[:SAMPLE_COLUMNS]]
    filled = [index for index, edge in enumerate(edges) if not is_gap(edge[0])]
    words = [index for index in filled if not _is_value(edges[index][0])]
    if len(words) == 1:
        index, text = words[0], edges[words[0]][0]
        total = _total(text)
        is_total = total and (index == filled[0] or not total["weak"])
        is_note = len(filled) == 1 and len(sheet.names) <= SAMPLE_COLUMNS and _is_note(text.strip())
        if (is_total or is_note) and sheet.cells(index).counts[text] == 1:
            return f"holds {'totals' if is_total else 'a note'} ({quoted(text.strip())})"
    numbers = {index: edges[index] for index in filled if is_number(edges[index][0])}
    if _are_sums(sheet, numbers) and all(sheet.cells(i).counts[edges[i][0]] == 1 for i in words):
        return "holds the sums of the rows above"
    return None


def _are_sums(sheet: Sheet, edges: dict[int, list[str]]) -> bool:
    """Whether the last cell sums the others in at least half of these columns."""
    mark = sheet.origin.mark or "."

    def values(texts: Sequence[str]) -> list[float]:
        return [value for text in texts if (value := parse_number(text, mark))]

    def stands_out(edge: list[str]) -> bool:
        return any(
            abs(last) > max(map(abs, values(edge[1:])), default=0) for last in values(edge[:1])
        )

    suspects = [index for index, edge in edges.items() if stands_out(edge)]
    spare = len(suspects) - math.ceil(len(edges) / 2)
    for index in suspects:
        if spare < 0:
            break
        *parts, last = values(sheet.cells(index).texts)
        spare -= len(parts) < FEWEST_SUMMED or not math.isclose(sum(parts), last, rel_tol=1e-3)
    return bool(suspects) and spare >= 0
