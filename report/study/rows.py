"""The tables about a study's own columns and rows, and test_predictions.csv."""

import re
from collections.abc import Sequence

from ...core.table import Column, LeftOut, Table
from ...experiments.study import Result
from ...experiments.study.columns import ColumnSummary, brief
from ...experiments.study.failures import Subgroup
from ..spreadsheet import to_csv
from ..wording import (
    MINUS,
    amount,
    counted,
    digits_apart,
    number,
    p_value,
    percent,
    shorten,
    whole_percent,
)
from .classes import class_columns

MAX_COLUMN_ROWS, MAX_LEFT_OUT_ROWS, MAX_SUBGROUP_ROWS = 30, 10, 5
NUMERALS = re.compile(f"[-{MINUS}0-9.,%]*")
NAMING = ("identifier", "group", "counter", "text")
"""The kinds of left-out column that can name a row, the best first."""


def column_rows(result: Result) -> list[list[str]]:
    """The inputs in the file's order, or the most important of many; then those left out."""
    inputs = {one.name: one for one in result.columns if not one.left_out}
    names = list(inputs)
    if len(inputs) > MAX_COLUMN_ROWS:
        names = [one.column for one in result.importance.columns[: MAX_COLUMN_ROWS * 2 // 3]]
    left_out = [one for one in result.columns if one.left_out][:MAX_LEFT_OUT_ROWS]
    return [
        [
            shorten(one.name, 40),
            "left out" if one.left_out else one.kind,
            whole_percent(one.missing),
            _values(one),
        ]
        for one in (*map(inputs.__getitem__, names), *left_out)
    ]


def _values(one: ColumnSummary) -> str:
    if one.left_out:
        return one.left_out
    if not one.commonest:
        median = f", median {one.median}" if one.kind == "number" else ""
        return f"{one.low} to {one.high}{median}" if one.low else "none"
    listed = [f"{shorten(name, 24)} ({whole_percent(share)})" for name, share in one.commonest]
    while len(", ".join(listed)) > 38:
        listed.pop()
    others = one.categories - len(listed)
    return ", ".join([*listed, counted(others, "other")] if others else listed)


def identifier(test: Table) -> LeftOut | None:
    """The column by which its owner would look a row up."""
    naming = [one for one in test.left_out if one.kind in NAMING]
    unique = (one for one in test.left_out if len(set(one.texts)) == len(test))
    best = min(naming, key=lambda one: NAMING.index(one.kind), default=None)
    return best or next(unique, None)


def worst_table(result: Result) -> tuple[str, list[str], list[list[str]]]:
    """Alignment, header and rows: the row and its identifier, the mistake, the leading columns."""
    test, found, rows = result.split.test, result.predictions, result.worst
    table = [("Row", [str(one) for one in test.row_numbers[rows]])]
    if named := identifier(test):
        table += [(named.name, named.texts[rows].tolist())]
    actual, answers = found.labels[rows].tolist(), found.answers[rows].tolist()
    if test.is_regression:
        digits = digits_apart(found.labels.min(), found.labels.max())
        table += [
            ("Actual", [amount(one, digits) for one in actual]),
            ("Predicted", [amount(one, digits) for one in answers]),
        ]
    else:
        table += [
            ("Actual", [test.schema.classes[one] for one in actual]),
            ("Predicted", [test.schema.classes[one] for one in answers]),
            ("Chance", [whole_percent(one) for one in found.outputs[rows, answers].tolist()]),
        ]
    for one in result.importance.leading[: 6 - len(table)]:
        if column := test.find(one.column):
            table += [(column.name, [_cell(column, value) for value in column.values[rows]])]
    whole = named.name if named else None
    cells = [
        [shorten(text, 40 if name == whole else 18) for text in (name, *texts)]
        for name, texts in table
    ]
    header, *body = map(list, zip(*cells, strict=True))
    align = "".join("r" if NUMERALS.fullmatch("".join(texts)) else "l" for _, texts in table)
    return align, header, body


def _cell(column: Column, value: float) -> str:
    shown = column.show(value)
    return (
        brief(column, [float(value)])[0]
        if shown and column.kind == "number"
        else shown or "missing"
    )


def subgroup_rows(subgroups: Sequence[Subgroup], is_regression: bool) -> list[list[str]]:
    def shown(error: float) -> str:
        return amount(error) if is_regression else percent(error)

    return [
        [
            shorten(one.column, 28),
            shorten(one.values, 28),
            number(one.rows),
            shown(one.error),
            shown(one.others_error),
            p_value(one.p),
        ]
        for one in subgroups[:MAX_SUBGROUP_ROWS]
    ]


def predictions_csv(result: Result) -> bytes:
    """Every test row in the file's order, followed by its columns that are no inputs."""
    test, found = result.split.test, result.predictions
    table: list[tuple[str, Sequence[object]]] = [("row", test.row_numbers.tolist())]
    if test.is_regression:
        table += [("actual", found.labels.tolist()), ("prediction", list(found.answers))]
        if found.bounds is not None:
            table += zip(("low", "high"), map(list, found.bounds.T), strict=True)
    else:
        table += class_columns(found.outputs, found.labels, found.answers, test.schema.classes)
    table += [(one.name, one.texts.tolist()) for one in test.left_out if one.kind != "constant"]
    header, columns = zip(*table, strict=True)
    return to_csv(header, zip(*columns, strict=True))
