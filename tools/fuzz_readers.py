"""Feed the readers damaged files. Each must give usable data or a one-line NnetError.

Usage: python tools/fuzz_readers.py [SECONDS] [SEED]
"""

import gzip
import io
import logging
import shutil
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from random import Random

import numpy as np
import openpyxl  # type: ignore[import-untyped]
import pyarrow
from pyarrow import parquet

from nnet.core.dataset import Dataset
from nnet.core.encoding import Encoder
from nnet.core.errors import NnetError
from nnet.core.readers import Reading, read_images, read_table, read_test_table

STRICT, FORGIVING = Reading(), Reading(forgiving=True)
CASES = Path(__file__).parent.parent / "tests" / "cases"
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x0b\x1f \"%',-.019;?\\e{|}\x81\xff"),
    *b"@data @attribute string date relational nan inf 1e999 1e-320 \\u \\ud800 ,, {0 NA".split(),
    *b"Total (1.5) 2- 07 V58 <3 12:30 2024-02-30 1/2/03 kg 50% 1,234 9007199254740993 {2}".split(),
    *(text.encode() for text in "\ufeff\u2028\xa0²٣€"),
]
IMAGES = b"0.50,0.25,0.00\n0.75,0.10,1.00\n0.00,0.00,0.30\n"

RECORDS = [
    ("id", "day", "time", "share", "profit", "weight", "code", "flag", "price"),
    ("", "", "", "[%]", "[$]", "", "", "", ""),
    *(
        (
            f"K{n}",
            f"{n + 9}/02/2024",
            f"{n}:30",
            f"{n}.5%",
            f"({n},250.50)",
            f"{n} kg",
            ("250", "V58")[n % 2],
            ("NA", "EU", "")[n % 3],
            f"{n * n / 4}",
        )
        for n in range(1, 13)
    ),
    ("Total", "", "", "", "", "", "", "", "162.5"),
]
TYPED = {
    "x": [1.5, None, 3.0, 4.0],
    "when": [datetime(2024, 1, n) for n in range(1, 5)],
    "on": [True, False, None, True],
    "y": ["a", "b", "a", "b"],
}

Reader = Callable[[Path, Path], Dataset]


def as_training_table(damaged: Path, intact: Path, reading: Reading = STRICT) -> Dataset:
    table = read_table(damaged, reading=reading)
    encoder = Encoder.fit(table, thermometer=True, robust=reading.forgiving)
    assert Encoder.from_json(encoder.to_json()) == encoder
    assert all(len(each.texts) == len(each.column.texts()) for each in table.left_out)
    return encoder.encode(table)


def as_studied_table(damaged: Path, intact: Path) -> Dataset:
    return as_training_table(damaged, intact, FORGIVING)


def as_test_table(damaged: Path, intact: Path) -> Dataset:
    encoder = Encoder.fit(read_table(intact, reading=FORGIVING))
    table = read_test_table(damaged, encoder.schema)
    assert len(table.in_place(table.row_numbers, 0)) == table.file_rows
    return encoder.encode(table)


def as_images(damaged: Path, intact: Path) -> Dataset:
    return read_images(damaged)


def as_labels(damaged: Path, intact: Path) -> Dataset:
    intact.write_bytes(IMAGES)
    return read_images(intact, damaged)


def idx(code: int, dtype: str, *shape: int) -> bytes:
    header = struct.pack(f">4B{len(shape)}I", 0, 0, code, len(shape), *shape)
    return header + np.arange(np.prod(shape)).astype(dtype).tobytes()


def typed_tables() -> list[bytes]:
    workbook, sheet, columnar = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in tuple(TYPED), *zip(*TYPED.values(), strict=True):
        workbook.worksheets[0].append(row)
    workbook.save(sheet)
    parquet.write_table(pyarrow.table(TYPED), columnar, compression="none")
    return [sheet.getvalue(), columnar.getvalue()]


def samples() -> dict[Reader, list[bytes]]:
    files = sorted([*CASES.glob("*/train.arff"), *CASES.glob("*/train.csv")])
    tables = [path.read_bytes() for path in files]
    tables += [b"\n".join(table.split(b"\n")[:4]) for table in tables if b"@" not in table]
    tables += ["\n".join(map(";".join, RECORDS)).encode(), *typed_tables()] * (len(tables) // 4)
    return {
        as_training_table: tables,
        as_studied_table: tables,
        as_test_table: tables,
        as_images: [
            IMAGES,
            idx(8, "u1", 3, 2, 2),
            idx(13, ">f4", 2, 1, 2, 3),
            idx(14, ">f8", 2, 2),
        ],
        as_labels: [b"1\n0\n2\n", b"kind\ncat\ndog\ncat\n", idx(8, "u1", 3), idx(13, ">f4", 3)],
    }


def damage_inside(archive: bytes, random: Random) -> bytes:
    """Damage to a workbook's bytes seldom gets past its checksums."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = random.choice(["xl/worksheets/sheet1.xml", random.choice(old.namelist())])
        for name in old.namelist():
            new.writestr(name, damage(old.read(name), random) if name == victim else old.read(name))
    return packed.getvalue()


def damage(content: bytes, random: Random) -> bytes:
    if content.startswith(b"PK") and random.random() < 0.8:
        return damage_inside(content, random)
    for _ in range(random.choice([1, 1, 2, 3, 10])):
        start, other = (random.randint(0, len(content)) for _ in range(2))
        stop = start + random.choice([0, 0, 1, 1, 2, 8, 40, len(content)])
        pieces = [
            b"",
            random.randbytes(1),
            content[other : other + 20],
            *random.sample(SPLINTERS, 4),
        ]
        content = content[:start] + random.choice(pieces) + content[stop:]
    return content


def outcome(read: Reader, damaged: Path, intact: Path) -> str:
    try:
        data = read(damaged, intact)
    except NnetError as error:
        assert str(error).isprintable() and len(str(error)) < 2000
        return "refused"
    assert len(data) == len(data.labels) > 0 and np.isfinite(data.inputs).all()
    assert data.labels.dtype.kind == "f" or data.labels.max() < len(data.classes)
    return "read"


def main(seconds: int = 60, seed: int = 0) -> int:
    warnings.simplefilter("error")
    logging.disable()
    random, outcomes, originals = Random(seed), Counter[str](), samples()
    folder = Path(tempfile.mkdtemp(prefix="nnet-fuzz-"))
    damaged, intact = folder / "damaged", folder / "intact"
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        read = random.choice(list(originals))
        original = random.choice(originals[read])
        intact.write_bytes(original)
        damaged.write_bytes(
            damage(gzip.compress(original) if random.random() < 0.05 else original, random)
        )
        try:
            outcomes[outcome(read, damaged, intact)] += 1
        except Exception:
            traceback.print_exc()
            print(f"{read.__name__} failed on {damaged} after {outcomes.total():,} files")
            return 1
    shutil.rmtree(folder)
    print(dict(outcomes))
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
