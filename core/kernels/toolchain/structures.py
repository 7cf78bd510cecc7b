"""Teaches numba to read and write dataclasses in the words that `packing.Packed` lays out."""

import operator
from collections.abc import Callable
from typing import Any, get_args, get_origin

from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from ..linalg import memory
from ..linalg.matrices import Matrix
from .instructions import instruction, real, reals
from .packing import field_places, word_codes

WORDS = types.CPointer(types.int64)
PLAIN_FIELDS = {
    int: types.int64,
    float: types.float64,
    memory.Reals: reals,
    memory.Doubles: types.CPointer(types.float64),
    memory.Indices: WORDS,
    memory.Entries: types.CPointer(types.Tuple((types.int32, real))),
    memory.Grid: types.NamedTuple((reals, types.int64, types.int64, types.int64), Matrix),
}


class Structure(types.Type):  # type: ignore[misc]
    """The address of a packed dataclass. `members` gives each field's type and first word."""

    def __init__(self, dataclass: Any) -> None:
        super().__init__(f"{dataclass.__module__.rpartition('.')[2]}.{dataclass.__name__}")
        places = field_places(dataclass).items()
        self.members = {name: (_field_type(kind), word) for name, (kind, word) in places}
        self.words = len(word_codes(dataclass))


class StructureList(types.Type):  # type: ignore[misc]
    """An address and a length."""

    def __init__(self, item: Structure) -> None:
        super().__init__(f"list[{item.name}]")
        self.item = item


def view_as(dataclass: Any) -> Callable[..., Any]:
    """An instruction that takes an address for that of a packed `dataclass`."""
    return instruction(Structure(dataclass), WORDS)(lambda builder, words: words)


def _field_type(annotation: Any) -> Any:
    if annotation in PLAIN_FIELDS:
        return PLAIN_FIELDS[annotation]
    if get_origin(annotation) is list:
        return StructureList(Structure(*get_args(annotation)))
    return Structure(annotation)


class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = Structure

    def generic_resolve(self, structure: Structure, name: str) -> Any:
        return structure.members.get(name, [None])[0]


def _place(context: Any, builder: Any, structure: Structure, address: Any, name: str) -> Any:
    kind, word = structure.members[name]
    place = builder.gep(address, [context.get_constant(types.int64, word)])
    if isinstance(kind, Structure):
        return place
    return builder.bitcast(place, context.get_value_type(kind).as_pointer())


def _read_field(context: Any, builder: Any, structure: Structure, address: Any, name: str) -> Any:
    place = _place(context, builder, structure, address, name)
    return place if isinstance(structure.members[name][0], Structure) else builder.load(place)


def _write_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (structure, given), (address, value) = signature.args, values
    value = context.cast(builder, value, given, structure.members[name][0])
    builder.store(value, _place(context, builder, structure, address, name))


def _read_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, index = values
    word = builder.mul(index, index.type(signature.return_type.words))
    return builder.gep(builder.extract_value(items, 0), [word])


register_model(Structure)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, manager[WORDS].get_value_type())
)
infer_getattr(_FieldTypes)
lower_getattr_generic(Structure)(_read_field)
lower_setattr_generic(Structure)(_write_field)

register_model(StructureList)(
    lambda manager, kind: models.StructModel(manager, kind, [("at", WORDS), ("size", types.int64)])
)
type_callable(operator.getitem)(
    lambda _: lambda items, index: items.item if isinstance(items, StructureList) else None
)
lower_builtin(operator.getitem, StructureList, types.Integer)(_read_item)
type_callable(len)(
    lambda _: lambda items: types.int64 if isinstance(items, StructureList) else None
)
lower_builtin(len, StructureList)(
    lambda context, builder, signature, values: builder.extract_value(values[0], 1)
)
