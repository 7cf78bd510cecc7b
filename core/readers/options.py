"""What a user can say about how a table is to be read."""

from dataclasses import dataclass

from ..errors import NnetError, option

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Reading:
    """A study is `forgiving`: it leaves out what is no feature, and the target sets the task.

    Otherwise such columns are refused, and so is a measurement as the target unless `task` says
    what it is. `keep`, `categorical` and `numeric` hold columns' names, or their numbers from 1.
    """

    forgiving: bool = False
    task: str | None = None
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.task not in (None, *TASKS):
            raise NnetError(f"{option('task', self.task)} is neither {' nor '.join(TASKS)}")
        for name in "keep", "categorical", "numeric":
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


STRICT = Reading()
