"""A file's content, decompressed and within the limits. Read once, so a pipe will do."""

import gzip
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path

import charset_normalizer

from .. import limits
from .messages import fault

FilePath = str | os.PathLike[str]

BLOCK_SIZE = 1 << 18
"""Files are parsed in pieces small enough to stay in the processor's cache."""
GZIP_START = b"\x1f"
OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet (.xlsx, .ods) or a zip archive; save it as CSV, or unzip it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2; unpack it, or use gzip",
    b"%PDF-": "a PDF document, not a data file",
}


def source_name(path: FilePath) -> str:
    """The path as messages show it."""
    name = os.fspath(path)
    return name if name.isprintable() else repr(name)


def read_chunks(path: FilePath, limit: int) -> Iterator[bytes]:
    """The content, in at least one non-empty piece."""
    source = source_name(path)
    try:
        with Path(path).open("rb") as file:
            if file.peek(1).startswith(GZIP_START):
                yield from _chunks(source, gzip.GzipFile(fileobj=file), limit)
            else:
                _check_length(source, os.fstat(file.fileno()).st_size, limit)
                yield from _chunks(source, file, limit)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise fault(source, "the gzip data is cut off or damaged") from None
    except OSError as error:
        raise fault(source, f"cannot read it: {error.strerror}") from None


def _chunks(source: str, stream: BufferedIOBase, limit: int) -> Iterator[bytes]:
    chunk = stream.read(BLOCK_SIZE)
    if not chunk:
        raise fault(source, "the file is empty")
    for signature, description in OTHER_FORMATS.items():
        if chunk.startswith(signature):
            raise fault(source, f"this is {description}")
    length = 0
    while chunk:
        length += len(chunk)
        _check_length(source, length, limit)
        yield chunk
        chunk = stream.read(BLOCK_SIZE)


def _check_length(source: str, length: int, limit: int) -> None:
    if length > limit:
        raise fault(source, f"the content exceeds the limit of {limit:,} bytes")


def whole_lines(source: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in pieces that end where a line ends."""
    unfinished = b""
    for chunk in chunks:
        # A final CR may be the first half of CR LF.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield unfinished + chunk[:end]
            unfinished = b""
        unfinished += chunk[end:]
        if len(unfinished) > limits.MAX_LINE_BYTES:
            raise fault(source, f"a line exceeds the limit of {limits.MAX_LINE_BYTES:,} bytes")
    if unfinished:
        yield unfinished


def decode(source: str, chunks: Iterable[bytes]) -> str:
    """The content as text whose lines end in LF."""
    match = charset_normalizer.from_bytes(
        b"".join(whole_lines(source, chunks)),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # Judged on how natural it looks, valid UTF-8 can lose to Windows-1252. With a sample
        # of one character, the first encoding that can decode the whole content wins.
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise fault(source, "this is not text in UTF-8, UTF-16 or Windows-1252")
    return with_lf(text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_blocks(text: str, start: int = 0) -> Iterator[str]:
    """Runs of whole lines, each without its last LF."""
    while start < len(text):
        end = text.find("\n", min(start + BLOCK_SIZE, len(text) - 1))
        if end < 0:
            end = len(text)
        yield text[start:end]
        start = end + 1


def text_lines(text: str) -> Iterator[str]:
    for block in text_blocks(text):
        yield from block.split("\n")
