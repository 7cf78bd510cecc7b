"""The errors that users are meant to see, the channel for notices, and how both name options."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

notices = logging.getLogger("nnet")
"""Warnings logged here reach stderr as one line each."""

Speller = Callable[[str, tuple[object, ...]], str]


class NnetError(ValueError):
    """A bad file, setting or environment. The message is one line that names the cause."""


class DivergenceError(NnetError):
    """Training drove the loss or the weights past what a float can hold."""


def _as_keyword(name: str, values: tuple[object, ...]) -> str:
    shown = repr(values[0] if len(values) == 1 else list(values)) if values else "..."
    return f"{name}={shown}"


_spellers: list[Speller] = [_as_keyword]


def option(name: str, *values: object) -> str:
    """An option, given by its Python name, as the user would type it: `sheet='May'` by default."""
    return _spellers[-1](name, values)


@contextmanager
def spelling_options(speller: Speller) -> Iterator[None]:
    """Within this block, and on every thread, `speller` words the options in messages."""
    _spellers.append(speller)
    try:
        yield
    finally:
        _spellers.pop()
