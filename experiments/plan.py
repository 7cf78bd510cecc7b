"""What a study is asked to do, from Python, flags or a TOML file."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..core.errors import NnetError
from ..core.readers.options import TASKS
from ..core.recipe import SETTINGS, parse_setting

MAX_FOLDS = 100
EFFORTS = ("quick", "normal", "thorough")
METRICS = ("error", "balanced", "f1")
NO_GROUPS = "none"
SWEEPABLE = tuple(name for name in SETTINGS if name != "seed")


@dataclass(frozen=True)
class Plan:
    """`settings` maps recipe settings to a list of values to sweep, or to one value to fix.

    What it leaves out, and each field that is None, is chosen to suit the data. `group` and `time`
    name columns, and a `group` of NO_GROUPS says that the rows are independent. Of two classes,
    `positive` is predicted from a probability of `threshold`, or from the one that is best for
    `metric` on held-out rows.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    grid: bool = False
    folds: int | None = None
    test_share: float = 0.2
    seed: int = 0
    thermometer: bool = False
    effort: str = "normal"
    task: str | None = None
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    threshold: float | None = None
    metric: str | None = None
    refit: bool = False

    def __post_init__(self) -> None:
        self._expect("settings", isinstance(self.settings, Mapping), "a table of recipe settings")
        for name in "grid", "thermometer", "refit":
            self._expect(name, isinstance(getattr(self, name), bool), "true or false")
        if isinstance(self.positive, int):  # Classes such as 1 and True are named by their text.
            object.__setattr__(self, "positive", str(self.positive))
        for name in "group", "time", "positive":
            self._expect(name, isinstance(getattr(self, name), str | None), "a name")
        self._expect("effort", self.effort in EFFORTS, _one_of(EFFORTS))
        self._expect("task", self.task in (None, *TASKS), _one_of(TASKS))
        self._expect("metric", self.metric in (None, *METRICS), _one_of(METRICS))
        self._expect("test_share", _is_share(self.test_share), "between 0 and 1")
        if self.threshold is not None:
            self._expect("threshold", _is_share(self.threshold), "between 0 and 1")
            if self.metric:
                raise NnetError("a metric chooses the threshold, so give one or the other")
        folds = self.folds
        usable = folds is None or (isinstance(folds, int) and 2 <= folds <= MAX_FOLDS)
        self._expect("folds", usable, f"a whole number from 2 to {MAX_FOLDS}")
        settings = {name: _values(name, given) for name, given in self.settings.items()}
        object.__setattr__(self, "settings", settings)
        object.__setattr__(self, "seed", parse_setting("seed", self.seed))

    def changed(self, options: Mapping[str, Any]) -> "Plan":
        """The plan with these fields and recipe settings in place of its own."""
        for name in options:
            _check_known("option", name, (*KEYS, *SWEEPABLE))
        keys = {name: value for name, value in options.items() if name in KEYS}
        settings = {name: value for name, value in options.items() if name not in KEYS}
        if "threshold" in keys or "metric" in keys:
            keys = {"threshold": None, "metric": None} | keys
        keys["settings"] = {**self.settings, **keys.get("settings", {}), **settings}
        return replace(self, **keys)

    def _expect(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise NnetError(f"{name} must be {expected}, not {getattr(self, name)!r}")


KEYS = tuple(key.name for key in fields(Plan))


def read_plan(path: str | Path) -> Plan:
    """The plan in a TOML file, whose keys are the fields of `Plan`."""
    try:
        stored = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        for key in stored:
            if key in SETTINGS and key not in KEYS:
                raise NnetError(f"{key} belongs below the line [settings]")
            _check_known("key", key, KEYS)
        return Plan(**stored)
    except UnicodeDecodeError:
        raise NnetError(f"{path}: a TOML file must be UTF-8 text") from None
    except (NnetError, tomllib.TOMLDecodeError) as error:
        raise NnetError(f"{path}: {error}") from None


def _is_share(value: object) -> bool:
    return isinstance(value, float) and 0 < value < 1


def _one_of(choices: Sequence[str]) -> str:
    return f"{', '.join(choices[:-1])} or {choices[-1]}"


def _values(name: str, given: object) -> tuple[Any, ...]:
    """One setting's distinct values, each in its canonical form."""
    if name in KEYS:
        raise NnetError(f"{name} cannot be swept; it belongs above [settings]")
    _check_known("setting", name, SWEEPABLE)
    values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not values:
        raise NnetError(f"{name} needs at least one value")
    return tuple(dict.fromkeys(parse_setting(name, value) for value in values))


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        close = get_close_matches(name, known, n=1, cutoff=0.45)
        hint = f"did you mean {close[0]}?" if close else f"the {kind}s are {', '.join(known)}"
        raise NnetError(f"unknown {kind} {name!r}; {hint}")
