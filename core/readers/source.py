"""A file's content, decompressed and within the limits. Read once, so a pipe will do."""

import gzip
import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path

import charset_normalizer

from .. import limits
from ..errors import option
from .messages import fault

FilePath = str | os.PathLike[str]

BLOCK_SIZE = 1 << 18
"""Files are parsed in pieces small enough to stay in the processor's cache."""
END_OF_FILE = "\x1a"
"""DOS programs end a file with it."""
GZIP_START = b"\x1f"
TABLE_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive; save it as CSV, or unzip it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
}
OTHER_FORMATS = {
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2; unpack it, or use gzip",
    b"%PDF-": "a PDF document, not a data file",
}
LETTER = rb"[^\x00-\x80\x85\x91-\x94\x96\x97\xa0\xab\xb0\xbb]"
NOT_WESTERN = re.compile(
    rb"(?=[\x81-\xff])(?:[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}|[\x82\x83\x88][\x40-\xfc]"
    rb"|%b{4}|(?<![A-Za-z\x80-\xff])%b[\xa1-\xff]++(?![A-Za-z])|(?<=[a-z])[\xb3\xb9][a-z])"
    % (LETTER, LETTER)
)
"""Nearly any bytes decode as Windows-1252, but text in it has no pieces of UTF-8 or of Japanese,
and no words or long runs without a plain letter."""


def source_name(path: FilePath) -> str:
    """The path as messages show it."""
    name = os.fspath(path)
    return name if name.isprintable() else repr(name)


def read_chunks(path: FilePath, limit: int, tables: bool = False) -> Iterator[bytes]:
    """The content, in at least one non-empty piece. Only `tables` may be workbooks."""
    source = source_name(path)
    refused = OTHER_FORMATS if tables else OTHER_FORMATS | TABLE_FORMATS
    try:
        with Path(path).open("rb") as file:
            if file.peek(1).startswith(GZIP_START):
                yield from _chunks(source, gzip.GzipFile(fileobj=file), limit, refused)
            else:
                _check_length(source, os.fstat(file.fileno()).st_size, limit)
                yield from _chunks(source, file, limit, refused)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise fault(source, "the gzip data is cut off or damaged") from None
    except OSError as error:
        raise fault(source, f"cannot read it: {error.strerror}") from None


def _chunks(
    source: str, stream: BufferedIOBase, limit: int, refused: dict[bytes, str]
) -> Iterator[bytes]:
    chunk = stream.read(BLOCK_SIZE)
    if not chunk:
        raise fault(source, "the file is empty")
    for signature, description in refused.items():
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


def decode(source: str, chunks: Iterable[bytes], encoding: str | None = None) -> str:
    """The content as text whose lines end in LF."""
    content = b"".join(whole_lines(source, chunks))
    text = _decode_as(source, content, encoding) if encoding else _decode_usual(source, content)
    if "\0" in text:
        raise fault(source, f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}")
    return with_lf(text.replace(END_OF_FILE, ""))


def _decode_as(source: str, content: bytes, encoding: str, advice: str = "") -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise fault(source, f"this is not text in {encoding}{advice}", line) from None
    except (LookupError, ValueError):
        raise fault(source, f"{option('encoding', encoding)} names no text encoding") from None


def _decode_usual(source: str, content: bytes) -> str:
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # Judged on how natural it looks, valid UTF-8 can lose to Windows-1252. With a sample
        # of one character, the first encoding that can decode the whole content wins.
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is not None and not (match.encoding == "cp1252" and NOT_WESTERN.search(content)):
        return str(match)
    naming = f"name the file's encoding with {option('encoding')}"
    advice = f", and unlike Windows-1252; mend the line, or {naming}: gbk, shift_jis, cp1251, ..."
    return _decode_as(source, content, "UTF-8", advice)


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
