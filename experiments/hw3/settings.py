"""What can be set in the hw3 study."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...core.errors import NnetError
from ...core.recipe import Recipe, parse_setting

MAX_SEEDS = 10_000


@dataclass(frozen=True)
class Settings:
    """`seeds` is a count, `epochs` are checkpoints of one run, and `hidden` lists layer sizes.

    The ROC curves show seed `roc_seed`. Their rate and epochs follow the learning curves' unless
    set. Lists may be given as comma-separated text, and are sorted.
    """

    seeds: int = 30
    rate: float = Recipe.rate
    epochs: tuple[int, ...] = (1, 10, 100, 500)
    hidden: tuple[int, ...] = (0, 20)
    roc_rate: float | None = None
    roc_epochs: int | None = None
    roc_seed: int = 0
    thermometer: bool = False

    def __post_init__(self) -> None:
        if type(self.seeds) is not int or not 1 <= self.seeds <= MAX_SEEDS:
            raise NnetError(
                f"seeds must be a whole number from 1 to {MAX_SEEDS:,}, not {self.seeds!r}"
            )
        checked = {
            "rate": parse_setting("rate", self.rate),
            "epochs": _ascending("epochs", self.epochs, lambda one: parse_setting("epochs", one)),
            "hidden": _ascending("hidden", self.hidden, _layer_size),
            "roc_rate": _roc_setting("rate", self.roc_rate),
            "roc_epochs": _roc_setting("epochs", self.roc_epochs),
            "roc_seed": _roc_setting("seed", self.roc_seed),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def curve_recipe(self) -> Recipe:
        return Recipe(rate=self.rate, epochs=self.epochs[-1])

    @property
    def roc_recipe(self) -> Recipe:
        rate, epochs = self.roc_rate or self.rate, self.roc_epochs or self.epochs[-1]
        return Recipe(rate=rate, epochs=epochs, seed=self.roc_seed)


def _ascending(name: str, values: object, parse: Callable[[object], int]) -> tuple[int, ...]:
    values = values.split(",") if isinstance(values, str) else values
    parsed = set(map(parse, values if isinstance(values, Iterable) else [values]))
    if not parsed:
        raise NnetError(f"{name} needs at least one value")
    return tuple(sorted(parsed))


def _layer_size(value: object) -> int:
    try:
        (size,) = parse_setting("hidden", [value]) or (0,)
    except NnetError:
        raise NnetError(f"hidden must list whole numbers from 0 up, not {value!r}") from None
    return int(size)


def _roc_setting(name: str, value: object) -> object:
    try:
        return None if value is None else parse_setting(name, value)
    except NnetError as error:
        raise NnetError(f"ROC {error}") from None
