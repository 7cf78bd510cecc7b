"""How a study's rows were divided, and so to which new cases its figures apply."""

from dataclasses import dataclass

from ..core.errors import option
from ..core.table import Table
from .dependence import Dependence
from .dependence.names import is_date
from .plan import Plan


@dataclass(frozen=True)
class Division:
    """`kind` is rows, groups, runs, copies, near copies or time. `text` says it in a sentence.

    `columns` are those that decided it, and `groups` counts the table's groups, if it has any.
    """

    kind: str
    columns: tuple[str, ...]
    groups: int | None
    text: str


def describe(found: Dependence, plan: Plan, train: Table, test: Table, given: bool) -> Division:
    """`given` says that the user made the test rows, so that only the folds are nnet's doing."""
    count = None if found.groups is None else int(found.groups.max()) + 1
    clock = plan.time or found.clock
    by_time = bool(plan.time) or found.times is not None
    columns = [units.column for units in found.units[:1] if plan.group or not by_time]
    if given:
        text = "The test rows are a file of their own, so the figures apply to new cases like those"
        if by_time:
            text += (
                f"; the folds are stretches of {quoted(clock) if clock else 'the training file'}"
            )
        elif count:
            text += f"; the folds keep together {_together(found, count)}"
    elif by_time:
        text = _latest(found, plan, clock, test)
    elif count:
        text = f"The division keeps together {_together(found, count)}"
        text += f", so {_applies(found)}"
    else:
        text = "The test rows were drawn at random, so the figures apply to new rows like these"
        if date := next((one for one in train.columns if is_date(one)), None):
            text += f" from the same period ({option('time', date.name)} tests on a later one)"
    return Division(
        "time" if by_time else found.kind, (*columns, *filter(None, [clock])), count, f"{text}."
    )


def quoted(name: object) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def _together(found: Dependence, count: int) -> str:
    if found.kind == "near copies":
        return f"rows that are all but copies of one another ({count:,} groups)"
    if found.kind == "copies":
        assert found.groups is not None
        return f"each row and its copies ({len(found.groups) - count:,} rows repeat another)"
    if found.kind == "runs":
        order = f" in {quoted(found.clock)}" if found.clock else ""
        return f"neighbours{order}, which are far more alike than other rows ({count:,} runs)"
    return f"the rows of each {_unit(found)} ({count:,} groups)"


def _applies(found: Dependence) -> str:
    if found.kind in ("copies", "near copies"):
        return "the figures apply to new rows, not to repeats"
    if found.kind == "runs":
        period = " within the same period" if found.clock else ""
        return f"the figures apply to new runs of rows{period}"
    return "the figures apply to new groups, not to more rows of known ones"


def _latest(found: Dependence, plan: Plan, clock: str | None, test: Table) -> str:
    text = "The test rows are the last in the file"
    if clock and (column := test.find(clock)):
        text = f"The test rows are the latest by {quoted(clock)}"
        if column.categories is None:
            text += f", from {column.show(column.values[~column.missing].min())} on"
    if not plan.time:
        text += ", because the rows form a series that drifts"
    if plan.group and found.units:
        return f"{text}, and share no {_unit(found)} with the training rows, so {_applies(found)}"
    known = f", which may share a {_unit(found)} with earlier ones" if found.units else ""
    return f"{text}, so the figures apply to later cases{known}"


def _unit(found: Dependence) -> str:
    units = found.units[0]
    if not units.cut:
        return quoted(units.column)
    return f"{'ending' if units.cut.start else 'prefix'} of {quoted(units.column)}"
