"""What a column's name suggests about its values. Only English names say anything."""

import re
from enum import Enum, auto

from ...core.table import Column

BEINGS = """patient subject subj participant respondent volunteer customer cust client user student
pupil speaker writer donor animal mouse rat usubjid"""
THINGS = """id uid uuid guid pid sid mrn pat pt person individual member employee worker author
driver player athlete cow specimen account session device machine engine unit sensor vehicle batch
lot trial recording run experiment case sample order group cluster"""
PLACES = """store shop branch outlet site station hospital clinic centre center school classroom
firm company farm plot village doctor physician teacher team seller vendor supplier household family
mother child"""
GOODS = "product item sku article model brand"
KINDS = """zip zipcode postcode postal postalcode plz category cat type kind class status level
grade diagnosis diag icd drg occupation job industry sector region area district neighborhood
neighbourhood city town county state department dept channel source reason origin dest destination
location make year month week day hour age"""
COLLECTIVES = "group cluster unit order"
LABELS = "id ids uid uuid guid identifier key no nr num nbr number name code ref index idx"
TIMES = "time timestamp datetime date day week month year quarter period epoch t step seconds"


class Hint(Enum):
    BEING = auto()
    """A person or an animal. A model is nearly always meant for new ones."""
    THING = auto()
    PLACE = auto()
    """A unit if there are many small ones, and a category if there are a few large ones."""
    GOODS = auto()
    KIND = auto()
    """A category that new cases will share, however many values it has."""
    NOTHING = auto()


_NOUNS = {
    noun: hint
    for hint, nouns in zip(Hint, (BEINGS, THINGS, PLACES, GOODS, KINDS), strict=False)
    for noun in nouns.split()
}


def hint(column: Column) -> Hint:
    """By the last noun: patient_id and PatientNo name beings, and patient_age does not."""
    words = _words(column.name)
    labels = [word for word in words if word in LABELS.split()]
    if words[1:] and not column.categories and not is_labelled(column.name):
        return Hint.NOTHING  # As in years_at_company, which is a count.
    noun = next((word for word in reversed(words) if word not in labels), "")
    if noun in COLLECTIVES.split() and len(words) > len(labels) + 1:
        return Hint.NOTHING  # As in product_group and business_unit.
    if noun in _NOUNS:
        return _NOUNS[noun]
    for label in LABELS.split():
        if noun.endswith(label) and noun.removesuffix(label) in _NOUNS:
            return _NOUNS[noun.removesuffix(label)]
    return Hint.THING if {"id", "uid", "uuid", "guid", "identifier"} & {*labels} else Hint.NOTHING


def is_labelled(name: str) -> bool:
    """Whether the name says that numbers are labels: `order_no` does, and `order` does not."""
    words = _words(name)
    if name.endswith("#") or words[:1] == ["id"]:
        return True
    return any(
        word.removesuffix(label) in ("", *_NOUNS) and word.endswith(label)
        for word in words[-1:]
        for label in LABELS.split()
    )


def is_date(column: Column) -> bool:
    """A time of day is none."""
    return column.kind == "date" and column.spelling.order != "time"


def tells_time(name: str) -> bool:
    return any(word in TIMES.split() for word in _words(name))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
