"""The one path by which every command reads a training table, whatever its format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..cautions import Caution
from ..columns import Column, Spelling
from ..errors import notices, option
from ..table import Table
from .amounts import read_numbers
from .cells import Cells
from .inference import forced_numbers, infer
from .labels import read_labels
from .messages import LONGEST_LIST, counted, fault, mention_each, quoted
from .opening import open_sheet
from .options import STRICT, Reading
from .roles import IGNORED, Roles, assign_roles, left_out_column
from .screening import Finding, screen
from .sheet import Sheet
from .targets import read_target


def read_table(
    source: Any, target: str | None = None, ignore: Iterable[str] = (), reading: Reading = STRICT
) -> Table:
    """A training table, from a path, a data frame or an array.

    Its target is `target`, or else the last column that is not ignored. A study tells its
    user of the table's cautions; otherwise they are logged here.
    """
    sheet = open_sheet(source, reading)
    roles = assign_roles(sheet, ignore, reading).with_target(sheet, target)
    assert roles.target is not None
    column = read_target(sheet.cells(roles.target), reading, roles.forced.get(roles.target))
    table = _labelled(replace(_read_inputs(sheet, roles, reading), target=column), column)
    if not reading.forgiving:
        mention_each(table.source, table.cautions)
    return table


def read_inputs(source: Any, ignore: Iterable[str] = (), reading: Reading = STRICT) -> Table:
    """A training table whose target is given apart. A frame keeps all its rows."""
    sheet = open_sheet(source, reading, every_row=True)
    mention_each(sheet.source, sheet.cautions)
    return _read_inputs(sheet, assign_roles(sheet, ignore, reading), reading)


def _labelled(table: Table, target: Column) -> Table:
    if not (skipped := int(target.missing.sum())):
        return table
    what = f"{counted(skipped, 'row')} with no {'value' if table.is_regression else 'class'}"
    text = f"Skipped {what} in {quoted(target.name)}, out of {len(table):,}."
    cautions = (*table.cautions, Caution("skipped rows", (target.name,), text))
    return replace(table.take(np.flatnonzero(~target.missing)), cautions=cautions)


def _read_inputs(sheet: Sheet, roles: Roles, reading: Reading) -> Table:
    others = [index for index in range(len(sheet.names)) if index != roles.target]
    columns = {
        index: _input_column(sheet.cells(index), roles.forced.get(index), reading.forgiving)
        for index in others
        if index not in roles.ignored
    }
    # The training command takes an ARFF header at its word.
    trusts = sheet.declared and not reading.forgiving
    doubted = (
        i for i in columns if i not in roles.forced and not (trusts and sheet.cells(i).typed)
    )
    findings = screen(sheet, map(columns.__getitem__, doubted))
    left_out = []
    for index in others:
        if index in roles.ignored:
            left_out.append(left_out_column(sheet.cells(index), *IGNORED))
        elif reading.forgiving and (found := findings.get(sheet.names[index])):
            column = columns.pop(index)
            left_out.append(left_out_column(sheet.cells(index), found.kind, found.reason, column))
    _tell(sheet.source, findings, reading.forgiving, usable=bool(columns))
    return Table(
        sheet.source,
        tuple(columns.values()),
        None,
        sheet.names,
        tuple(left_out),
        sheet.row_numbers,
        sheet.weights,
        sheet.cautions,
        sheet.file_rows,
        frozenset(sheet.names[index] for index in roles.forced),
    )


def _input_column(cells: Cells, forced: str | None, forgiving: bool) -> Column:
    if forced == "numeric":
        return read_numbers(cells, forced_numbers(cells, Spelling()))
    return read_labels(cells) if forced == "categorical" else infer(cells, forgiving)


def _tell(source: str, findings: Mapping[str, Finding], forgiving: bool, usable: bool) -> None:
    """Say once which columns are no features, or refuse the table because of them."""
    keep = f"{option('keep')} makes such a column an input"
    if not usable:
        why = f": {_explained(findings)}; {keep}" if findings else ""
        raise fault(source, f"no column is left to learn from{why}")
    if forgiving:
        if findings:
            notices.warning(f"{source}: left out {_explained(findings)}; {keep}")
        return
    suspects = {name: each for name, each in findings.items() if each.kind != "constant"}
    remedy = (
        f"leave {'it' if len(suspects) == 1 else 'them'} out with {option('ignore', *suspects)}"
    )
    if any(each.certain for each in suspects.values()):
        problem = f"a network cannot learn from {_explained(suspects)}"
        raise fault(source, f"{problem}; {remedy}, or insist with {option('keep')}")
    if suspects:
        notices.warning(f"{source}: {_explained(suspects)} may be no feature; if so, {remedy}")


def _explained(findings: Mapping[str, Finding]) -> str:
    """Constants come last, since a wide table may have hundreds."""
    names = sorted(findings, key=lambda name: findings[name].kind == "constant")
    shown = ", ".join(f"{quoted(name)} ({findings[name].reason})" for name in names[:LONGEST_LIST])
    hidden = len(names) - LONGEST_LIST
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
