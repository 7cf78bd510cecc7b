"""Input past a limit is refused, in a process with little memory and processor time."""

import gzip
import io
import os
import struct
import subprocess
import sys

import openpyxl
import pytest

from nnet.core import limits
from nnet.core.errors import NnetError
from nnet.core.readers import read_images, read_table

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1_200_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from nnet.core.encoding import Encoder
from nnet.core.errors import NnetError
from nnet.core.readers import read_images, read_table
try:
    read_images(sys.argv[2]) if sys.argv[1] == "images" else Encoder.fit(read_table(sys.argv[2]))
except NnetError as error:
    print(error)
"""
MEGABYTE = 1_000_000


def repeated(piece, times):
    """A gzip file of many members, which is quick to make and small."""
    return gzip.compress(piece) * times


def arff(kinds, rows):
    declarations = [f"@attribute a{index} {kind}\n" for index, kind in enumerate(kinds)]
    return "".join([*declarations, "@data\n", rows]).encode()


def values(count):
    return "{" + ",".join(f"v{index}" for index in range(count)) + "}"


def workbook_with(cell):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active[cell] = 1
    book.save(content)
    return content.getvalue()


OVERSIZED = {
    "column CV and row 1,000,000": lambda: workbook_with("CV1000000"),
    "content exceeds": lambda: repeated(b"1,2\n" * (MEGABYTE // 4), 5000),
    "line exceeds": lambda: repeated(b"1" * MEGABYTE, 5000),
    "300,000 columns": lambda: b"1," * 299_999 + b"1\n",
    "200,001 columns": lambda: arff(["real"] * 250_000, ""),
    "100,000 rows of 20,000 columns": lambda: arff(["real"] * 20_000, "{}\n" * 100_000),
    "200,001 encoded inputs": lambda: arff([values(200_001), "{a,b}"], "v0,a\nv1,b\n"),
    "20,000 rows of 50,000 encoded": lambda: arff(
        [values(50_000), "{a,b}"], "v0,a\nv1,b\n" * 10_000
    ),
    "1,001 classes": lambda: arff(
        ["real", values(1001)], "".join(f"0,v{index}\n" for index in range(1001)) * 3
    ),
}
OVERSIZED_IMAGES = {
    "4,000,000,000 rows of 784": lambda: struct.pack(">4B3I", 0, 0, 8, 3, 4 * 10**9, 28, 28),
    "holds more than": lambda: (
        gzip.compress(struct.pack(">4B2I", 0, 0, 8, 2, 1, 1)) + repeated(bytes(MEGABYTE), 5000)
    ),
    "line exceeds": OVERSIZED["line exceeds"],
    "300,000 inputs": OVERSIZED["300,000 columns"],
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize(
    ("kind", "message"),
    [("table", message) for message in OVERSIZED]
    + [("images", message) for message in OVERSIZED_IMAGES],
)
def test_refused_under_a_cap(tmp_path, kind, message):
    path = tmp_path / "large"
    path.write_bytes((OVERSIZED if kind == "table" else OVERSIZED_IMAGES)[message]())
    result = subprocess.run(
        [sys.executable, "-c", CAPPED, kind, path],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert message in result.stdout, result.stderr


def test_a_huge_plain_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge"
    with path.open("wb") as file:
        file.truncate(limits.MAX_IMAGE_BYTES + 1)
    with pytest.raises(NnetError, match="content exceeds"):
        read_images(path)


@pytest.mark.parametrize("read", [read_table, read_images])
def test_csv_rows_count_towards_the_limit(tmp_path, monkeypatch, read):
    monkeypatch.setattr(limits, "MAX_VALUES", 100)
    (tmp_path / "t.csv").write_text("5,0\n7,1\n" * 26)
    with pytest.raises(NnetError, match=r"52 rows of 2 .* 100 values"):
        read(tmp_path / "t.csv")


def test_comments_do_not_count_as_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 4)
    (tmp_path / "t.arff").write_bytes(arff(["real", "{a,b}"], "1,a\n" + "%\n\n" * 50 + "2,b\n"))
    assert len(read_table(tmp_path / "t.arff")) == 2
