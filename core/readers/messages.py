"""Wording that every reader shares: where a fault is, and the text that caused it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..cautions import Caution
from ..errors import NnetError, notices

LONGEST_QUOTE = 50
LONGEST_LIST = 8


def quoted(text: str) -> str:
    """Text from a file, made short and safe to print."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")


def listed(texts: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, texts[:LONGEST_LIST]))
    hidden = len(texts) - LONGEST_LIST
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place(source: str, line: int | None = None, column: str | int | None = None) -> str:
    parts = [source]
    if line is not None:
        parts.append(f"line {line}")
    if column is not None:
        parts.append(f"column {quoted(column) if isinstance(column, str) else column}")
    return ", ".join(parts)


def fault(
    source: str, problem: str, line: int | None = None, column: str | int | None = None
) -> NnetError:
    return NnetError(f"{place(source, line, column)}: {problem}")


def mention_each(source: str, cautions: Sequence[Caution]) -> None:
    for caution in cautions:
        notices.warning(f"{source}: {caution.text[0].lower()}{caution.text[1:].rstrip('.')}")


@contextmanager
def refusing_damage(source: str, problem: str) -> Iterator[None]:
    """Whatever a library makes of a damaged file, a panic in Rust included, becomes one line."""
    try:
        yield
    except (NnetError, ImportError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise fault(source, problem) from error
