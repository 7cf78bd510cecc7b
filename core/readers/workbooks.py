"""A sheet of an Excel or OpenDocument workbook, whose cells then follow the rules of CSV."""

import io
import re
import zipfile
from collections.abc import Callable, Collection
from functools import partial
from itertools import chain
from typing import IO, Any

from .. import limits
from ..errors import notices, option
from .categories import find_each
from .cells import cell_text
from .delimited import read_rows
from .messages import fault, listed, quoted, refusing_damage
from .sheet import Sheet
from .source import BLOCK_SIZE

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
OPEN_DOCUMENT = b"opendocument"
FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>]*+(?<!/)>')
DAMAGE = "this is no workbook, or it is damaged or locked; if it is a zip archive, unzip it"


def is_workbook(start: bytes) -> bool:
    return start.startswith((ZIP, OLD_EXCEL))


def read_workbook(
    source: str, content: bytes, name: str | None, expected: Collection[str]
) -> Sheet:
    from python_calamine import CalamineWorkbook

    with refusing_damage(source, DAMAGE):
        if content.startswith(ZIP):
            _check_unpacked_size(source, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        merges = OPEN_DOCUMENT not in content[:100]
        load = partial(workbook.get_sheet_by_name, load_merged_cells=merges)
        sheet = _choose(source, workbook, load, name, expected)
        limits.check_size(source, sheet.total_height, sheet.total_width)
        cells = sheet.to_python(skip_empty_area=False)
        # A cell that is merged down a column shows its value beside each of those rows.
        for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
            for row in cells[top + 1 : bottom + 1] if left == right < len(cells[0]) else ():
                row[left] = cells[top][left]
    rows = ((line, list(map(cell_text, row))) for line, row in enumerate(cells, 1))
    return read_rows(source, rows, expected)


def _check_unpacked_size(source: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unpacked(source, sum(each.file_size for each in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as markup:
                    _check_area(source, markup)


def _check_area(source: str, markup: IO[bytes]) -> None:
    """The library fills a rectangle up to the farthest cell, so a stray one can cost gigabytes."""
    letters, rows, overlap = {b"A"}, 1, b""
    while block := markup.read(BLOCK_SIZE):
        cells, overlap = FILLED_CELL.findall(overlap + block), block[-200:]
        if cells:
            columns, numbers = zip(*cells, strict=True)
            letters.update(columns)
            rows = max(rows, *map(int, set(numbers)))
    last = max(letters, key=lambda name: (len(name), name))
    width = sum((code - ord("@")) * 26**place for place, code in enumerate(reversed(last)))
    if rows * width > limits.MAX_SHEET_CELLS:
        problem = f"a sheet reaches to column {last.decode()} and row {rows:,}"
        raise fault(source, f"{problem}, past the limit of {limits.MAX_SHEET_CELLS:,} cells")


def _choose(
    source: str,
    workbook: Any,
    load: Callable[[str], Any],
    name: str | None,
    expected: Collection[str],
) -> Any:
    """The named sheet, or else the first visible one that holds more than a few lines of text."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    # The name may be meant for the training file, and a test file of one sheet needs none.
    if name is not None and not (expected and len(names) == 1):
        for among in names, [str(index + 1) for index in range(len(names))]:
            if (index := find_each([name], among)[0]) is not None:
                return load(names[index])
        raise fault(source, f"{option('sheet', name)} is not among the sheets {listed(names)}")
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    filled = (each for each in map(load, visible) if each.height)
    if (first := next(filled, None)) is None:
        raise fault(source, "the workbook is empty")
    tables = (each for each in chain([first], filled) if each.height > 1 and each.width > 1)
    sheet = next(tables, first)
    if others := [each for each in visible if each != sheet.name]:
        choice = f"{option('sheet')} chooses another: {listed(others)}"
        notices.warning(f"{source}: read the sheet {quoted(sheet.name)}; {choice}")
    return sheet
