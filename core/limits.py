"""The largest inputs that nnet takes. Each is far above real use; docs/formats.md lists them."""

from .errors import NnetError

MAX_TABLE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
"""Of a workbook or a Parquet file."""
MAX_IMAGE_BYTES = 2_000_000_000
MAX_LINE_BYTES = 10_000_000
MAX_INPUTS = 200_000
"""Columns in a file, and inputs per row once encoded."""
MAX_VALUES = 200_000_000
"""Rows times columns in a file, and rows times inputs once encoded."""
MAX_SHEET_CELLS = 30_000_000
MAX_CLASSES = 1_000
MAX_WEIGHTS = 100_000_000


def check_size(source: str, rows: int, width: int, unit: str = "columns") -> None:
    """Refuse a matrix that is too large, before any memory is set aside for it."""
    if width > MAX_INPUTS:
        raise NnetError(f"{source}: {width:,} {unit} exceed the limit of {MAX_INPUTS:,}")
    if rows * width > MAX_VALUES:
        raise NnetError(
            f"{source}: {rows:,} rows of {width:,} {unit} exceed the limit of {MAX_VALUES:,} values"
        )


def check_unpacked(source: str, length: int) -> None:
    if length > MAX_UNPACKED_BYTES:
        raise NnetError(f"{source}: unpacked, it exceeds the limit of {MAX_UNPACKED_BYTES:,} bytes")
