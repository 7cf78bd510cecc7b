"""A finding about the data that its owner should know before trusting a result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caution:
    """`text` is whole sentences of plain text. Stderr, the report and results.json all show it."""

    kind: str
    columns: tuple[str, ...]
    text: str
