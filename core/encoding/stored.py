"""The JSON form of an encoder's parts. Model files hold it, so the field names are fixed."""

import math
from collections.abc import Callable
from typing import Any

from ..columns import ORDERS, Attribute, Spelling
from .categories import Indicators
from .dates import Calendar
from .numbers import Robust, Standardised

Coding = Standardised | Robust | Calendar | Indicators
Check = Callable[[Any], Any]


def _typed(*kinds: type) -> Check:
    def check(value: Any) -> Any:
        if type(value) not in kinds:
            raise TypeError
        return value

    return check


def _among(*choices: object) -> Check:
    return lambda value: choices[choices.index(value)]


def _optional(check: Check) -> Check:
    return lambda value: None if value is None else check(value)


def distinct_texts(stored: Any) -> tuple[str, ...]:
    texts = tuple(map(_typed(str), _typed(list)(stored)))
    if len(set(texts)) < len(texts):
        raise ValueError
    return texts


def _extent(stored: Any) -> tuple[float, float]:
    low, high = map(_typed(float), stored)
    if not -math.inf < low <= high < math.inf:
        raise ValueError
    return low, high


def _fields(stored: Any) -> dict[str, Any]:
    return {name: FIELDS[name](value) for name, value in _typed(dict)(stored).items()}


CODINGS: dict[str, type[Coding]] = {
    "standardised": Standardised,
    "robust": Robust,
    "calendar": Calendar,
    "indicators": Indicators,
}
FIELDS: dict[str, Check] = {
    **dict.fromkeys(("mean", "deviation", "centre", "scale"), _typed(float)),
    **dict.fromkeys(("flagged", "pooled", "thermometer", "declared", "bounded"), _typed(bool)),
    "name": _typed(str),
    "categories": _optional(distinct_texts),
    "cycles": distinct_texts,
    "gaps": distinct_texts,
    "missing": _optional(_typed(int)),
    "extent": _optional(_extent),
    "spelling": lambda stored: Spelling(**_fields(stored)),
    "mark": _among(None, ".", ","),
    "unit": _optional(_typed(str)),
    "order": _among(None, *ORDERS),
}


def to_json(record: Coding | Attribute) -> dict[str, Any]:
    if isinstance(record, Attribute):
        return _plain(record) | {"spelling": _plain(record.spelling)}
    return {"kind": type(record).__name__.lower(), **_plain(record)}


def _plain(record: object) -> dict[str, Any]:
    fields = vars(record).items()
    return {key: list(value) if isinstance(value, tuple) else value for key, value in fields}


def attribute_from_json(stored: Any) -> Attribute:
    return Attribute(**_fields(stored))


def coding_from_json(stored: Any) -> Coding:
    fields = dict(stored)
    return CODINGS[fields.pop("kind")](**_fields(fields))


def upgrade_encoder(stored: Any) -> dict[str, Any]:
    """The present form of a version 1 description, in which missing meant the commonest."""
    columns, codings = [], []
    for column in stored["columns"]:
        columns.append({"name": column["name"], "categories": column.get("categories")})
        if "categories" in column:
            coding = {"kind": "indicators", "pooled": False, "missing": column["commonest"]}
            codings.append(coding | {key: column[key] for key in ("categories", "thermometer")})
        else:
            moments = {key: column[key] for key in ("mean", "deviation")}
            codings.append({"kind": "standardised", **moments})
    return {**stored, "columns": columns, "codings": codings, "precision": "float64"}
