"""What the user says that each column is for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..columns import Column
from ..errors import option
from ..table import LeftOut
from .categories import find_each
from .cells import Cells
from .inference import as_it_stands
from .messages import fault, listed, quoted
from .options import Reading
from .sheet import Sheet

IGNORED = "ignored", "it was left out on request"


@dataclass(frozen=True)
class Roles:
    """Columns by index. `forced` says "keep", "categorical" or "numeric" of some."""

    ignored: frozenset[int]
    forced: Mapping[int, str]
    target: int | None = None

    def with_target(self, sheet: Sheet, target: str | None) -> "Roles":
        if len(sheet.names) < 2:
            problem = f"found only one column, {quoted(sheet.names[0])}"
            advice = "separate columns with commas, semicolons or tabs"
            raise fault(sheet.source, f"{problem}; {advice}")
        kept = [index for index in range(len(sheet.names)) if index not in self.ignored]
        if len(kept) < 2:
            problem = "must leave a target and at least one other column"
            raise fault(sheet.source, f"{option('ignore')} {problem}")
        index = kept[-1] if target is None else _indices(sheet, [str(target)], "target")[0]
        if index in self.ignored:
            raise _conflict(sheet, index, "target", "ignore")
        return replace(self, target=index)


def assign_roles(sheet: Sheet, ignore: Iterable[str], reading: Reading) -> Roles:
    given: dict[int, str] = {}
    lists = {"keep": reading.keep, "categorical": reading.categorical, "numeric": reading.numeric}
    for role, names in {**lists, "ignore": [ignore] if isinstance(ignore, str) else ignore}.items():
        for index in _indices(sheet, _split_names(sheet.names, names), role):
            earlier = given.get(index, role)
            if earlier != role and (earlier != "keep" or role == "ignore"):
                raise _conflict(sheet, index, earlier, role)
            given[index] = role
    forced = {index: role for index, role in given.items() if role != "ignore"}
    return Roles(frozenset(given.keys() - forced.keys()), forced)


def _split_names(header: Iterable[str], given: Iterable[object]) -> list[str]:
    """Each text is one column's name, or else several names with commas between them."""
    whole = set(header)
    texts = map(str, given)
    return [name for text in texts for name in ([text] if text in whole else text.split(","))]


def _indices(sheet: Sheet, names: Sequence[str], role: str) -> list[int]:
    """Columns given by name or, failing that, by their numbers from 1."""
    indices = []
    for name, index in zip(names, find_each(names, sheet.names), strict=True):
        if index is None and not (name.isdecimal() and 1 <= float(name) <= len(sheet.names)):
            problem = f"{option(role, name)} is not among the columns {listed(sheet.names)}"
            raise fault(sheet.source, problem)
        indices.append(int(float(name)) - 1 if index is None else index)
    return indices


def _conflict(sheet: Sheet, index: int, first: str, second: str) -> Exception:
    both = f"{option(first)} and {option(second)}"
    return fault(sheet.source, f"{both} both name {quoted(sheet.names[index])}")


def left_out_column(cells: Cells, kind: str, reason: str, column: Column | None = None) -> LeftOut:
    return LeftOut(column or as_it_stands(cells), kind, reason, np.array(cells.texts, object))
