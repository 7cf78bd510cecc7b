"""Teaches numba to read layout.py's dataclasses from the words that `layout.Packed` writes."""

import operator
from dataclasses import fields
from typing import Any, get_args, get_origin

from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from . import layout
from .matrices import Matrix
from .simd import real, reals

WORDS = types.CPointer(types.int64)
ONE_WORD_FIELDS = {
    int: types.int64,
    float: types.float64,
    layout.Reals: reals,
    layout.Doubles: types.CPointer(types.float64),
    layout.Indices: WORDS,
    layout.Entries: types.CPointer(types.Tuple((types.int32, real))),
}


class Structure(types.Type):  # type: ignore[misc]
    """The address of a packed dataclass. `members` gives each field's type and first word."""

    def __init__(self, dataclass: Any) -> None:
        super().__init__(dataclass.__name__)
        self.members: dict[str, tuple[Any, int]] = {}
        self.words = 0
        for field in fields(dataclass):
            kind, words = _field_type(field.type)
            self.members[field.name] = kind, self.words
            self.words += words


class StructureList(types.Type):  # type: ignore[misc]
    """An address and a length."""

    def __init__(self, item: Structure) -> None:
        super().__init__(f"list[{item.name}]")
        self.item = item


def _field_type(annotation: Any) -> tuple[Any, int]:
    if annotation in ONE_WORD_FIELDS:
        return ONE_WORD_FIELDS[annotation], 1
    if annotation is layout.Grid:
        return types.NamedTuple((reals, types.int64, types.int64, types.int64), Matrix), 4
    if get_origin(annotation) is list:
        return StructureList(Structure(*get_args(annotation))), 2
    return Structure(annotation), Structure(annotation).words


class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = Structure

    def generic_resolve(self, structure: Structure, name: str) -> Any:
        return structure.members[name][0]


def _read_field(context: Any, builder: Any, structure: Structure, address: Any, name: str) -> Any:
    kind, word = structure.members[name]
    place = builder.gep(address, [context.get_constant(types.int64, word)])
    if isinstance(kind, Structure):
        return place
    return builder.load(builder.bitcast(place, context.get_value_type(kind).as_pointer()))


def _read_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, index = values
    word = builder.mul(index, index.type(signature.return_type.words))
    return builder.gep(builder.extract_value(items, 0), [word])


register_model(Structure)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, manager[WORDS].get_value_type())
)
infer_getattr(_FieldTypes)
lower_getattr_generic(Structure)(_read_field)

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
