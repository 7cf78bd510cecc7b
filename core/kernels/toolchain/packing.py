"""Dataclasses laid out in memory, every field in 8-byte words, for the kernels to read."""

import struct
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_origin

import numpy as np

from ..linalg.memory import Grid, address, aligned_zeros


@cache
def field_places(structure: Any) -> dict[str, tuple[Any, int]]:
    """Each field's annotation and first word."""
    places, word = {}, 0
    for field in fields(structure):
        places[field.name] = field.type, word
        word += len(word_codes(field.type))
    return places


def _word_codes(annotation: Any) -> str:
    """One of `struct`'s codes for each word that a value of this type takes."""
    if annotation is Grid:
        return "qqqq"
    if get_origin(annotation) is list:
        return "qq"
    if is_dataclass(annotation):
        return "".join(word_codes(field.type) for field in fields(annotation))
    return "d" if annotation is float else "q"


word_codes: Callable[[Any], str] = cache(_word_codes)


class Packed:
    """Structures of one type, side by side. It keeps alive all that their words point to."""

    def __init__(self, *structures: Any) -> None:
        self.structures, self._parts = structures, list[Packed]()
        kind: Any = type(structures[0])
        words = [word for one in structures for word in self._words(kind, one)]
        self._memory = aligned_zeros(len(words), np.int64)
        struct.pack_into(word_codes(kind) * len(structures), self._memory.data, 0, *words)
        self.address = address(self._memory)

    def write(self, **values: Any) -> None:
        """Change some fields of the first structure."""
        structure = self.structures[0]
        owner: Any = type(structure)
        places = field_places(owner)
        for name, value in values.items():
            setattr(structure, name, value)
            kind, word = places[name]
            struct.pack_into(
                word_codes(kind), self._memory.data, 8 * word, *self._words(kind, value)
            )

    def _words(self, kind: Any, value: Any) -> list[int | float]:
        if kind is int or kind is float:
            return [kind(value)]
        if value is None:
            return [0] * len(word_codes(kind))
        if kind is Grid:
            return [address(value), *value.shape, value.strides[0] // value.itemsize]
        if isinstance(value, np.ndarray):
            return [address(value)]
        if isinstance(value, Packed):
            return [value.address]
        if isinstance(value, list):
            self._parts.append(Packed(*value))
            return [self._parts[-1].address, len(value)]
        members = field_places(kind).items()
        return [w for name, (part, _) in members for w in self._words(part, getattr(value, name))]
