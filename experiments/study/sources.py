"""From a file or a data frame to a finished study, for the command and for Python alike."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.readers import Reading, read_table, read_test_table
from ..plan import Plan
from ..rows import examine
from ..runner import Runner
from . import Result, run_study


def study_table(
    source: Any,
    test: Any,
    target: str | None,
    ignore: Iterable[str],
    reading: Reading,
    plan: Plan,
    runner: Runner,
) -> Result:
    """`test` is None, or holds the test rows in any form that `source` may have."""
    reading = replace(reading, forgiving=True, task=plan.task)
    table = read_table(source, target, ignore, reading)
    if test is not None:  # It need not have a column that only names the groups.
        test = read_test_table(test, examine(table, plan).table.schema, reading)
    return run_study(table, test, plan, runner)
