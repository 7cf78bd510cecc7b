"""A random table, written in a random spelling, reads back as the same table."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnet.core.readers import read_table
from nnet.core.readers.arff_header import Declaration
from nnet.core.readers.arff_rows import RowParser
from nnet.core.readers.source import decode

seeded = settings(derandomize=True, deadline=None, max_examples=150)

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-999, 999).map(float)
ARFF_WORDS = st.text("ab1 ,%?{}'\"\\\n\té色", max_size=4) | st.sampled_from(["nan", "+nAn"])
CSV_WORDS = st.sampled_from(["red", "Blue", "a, b", "x;y", 'say "hi"', "it's", "é", "50 plus"])
ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "table"


@st.composite
def tables(draw, words):
    """Each column's categories (None for numbers) and the rows, with None where missing."""
    categories = st.lists(words, min_size=1, max_size=4, unique=True)
    kinds = draw(st.lists(st.none() | categories, min_size=1, max_size=4))
    cells = st.tuples(*(st.none() | (st.sampled_from(kind) if kind else NUMBERS) for kind in kinds))
    rows = draw(st.lists(cells, min_size=2, max_size=8))
    return [*kinds, ["no", "yes"]], [[*row, ("no", "yes")[i % 2]] for i, row in enumerate(rows)]


def rows_of(table):
    def cells(column):
        if column.categories is None:
            return [None if np.isnan(value) else value for value in column.values]
        return [[*column.categories, None][code] for code in column.values]

    return [list(row) for row in zip(*map(cells, (*table.columns, table.target)), strict=True)]


def save(path, text, random, encodings):
    content = text.replace("\n", random.choice(["\n", "\r\n", "\r"]))
    content = content.encode(random.choice(encodings))
    path.write_bytes(gzip.compress(content) if random.random() < 0.2 else content)


def arff_value(value, random):
    if not isinstance(value, str):
        return "?" if value is None else random.choice([repr(value), f"{value:.17e}"])
    quote = random.choice(["'", '"', *[""] * 4 * value.isalnum()])
    return quote + value.translate(ESCAPES) + quote


def arff_text(kinds, rows, random):
    lines = ["% made up", "@RELATION r"]
    for index, kind in enumerate(kinds):
        values = ", ".join(arff_value(value, random) for value in kind or ())
        written = f"{{{values}}}" if kind else random.choice(["numeric", "REAL", "integer [0,9]"])
        lines.append(f"{random.choice(['@attribute', '@Attribute'])}\tc{index} {written}")
    lines.append("@data")
    separator = random.choice([",", ",", " , ", " ", "\t", "sparse"])
    comment = random.choice(["", "", " % it's, {odd}", "\n%@data\n"])
    for row in rows:
        if separator == "sparse":
            given = [i for i, kind in enumerate(kinds) if row[i] != (kind[0] if kind else 0)]
            line = "{" + ",".join(f"{i} {arff_value(row[i], random)}" for i in given) + "}"
        else:
            line = separator.join(arff_value(value, random) for value in row)
        lines.append(line + comment)
    return "\n".join(lines) + random.choice(["", "\n"])


@seeded
@given(tables(ARFF_WORDS), st.randoms(use_true_random=False))
def test_arff_round_trip(path, table, random):
    save(path, arff_text(*table, random), random, ["utf-8", "utf-8-sig", "utf-16"])
    assert rows_of(read_table(path)) == table[1]


def csv_text(kinds, rows, random):
    delimiter = random.choice(",;\t")
    mark = random.choice(".,")
    gap = random.choice(["", "?", "NA", "null"])

    def cell(value):
        if isinstance(value, float):
            return f"{value:.17e}".replace(".", mark)
        return gap if value is None else value

    text = io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    margin = [""] * random.choice([0, 0, 2])
    writer.writerows(random.choice([[], [["A title"], []]]))
    writer.writerow([f"c{index}" for index in range(len(kinds))] + margin)
    writer.writerows([*map(cell, row), *margin] for row in rows)
    return text.getvalue()


@seeded
@given(tables(CSV_WORDS), st.randoms(use_true_random=False))
def test_csv_round_trip(path, table, random):
    save(path, csv_text(*table, random), random, ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    assert rows_of(read_table(path)) == table[1]


FIELDS = ["1", "a", "?", "'a'", "'?'", "nan", "1e", "-", "'", " ", "\t", "\x0c", "%", "{", ","]


@settings(seeded, max_examples=500)
@given(st.lists(st.lists(st.sampled_from(FIELDS), max_size=2).map("".join), min_size=2, max_size=2))
def test_the_arff_short_cut_agrees_with_the_tokeniser(fields):
    parser = RowParser([Declaration("x", "numeric"), Declaration("c", "nominal", ("a", "?", "1"))])
    block = "1,a\n" + ",".join(fields)
    if (quick := parser.plain_rows(block)) is not None:
        np.testing.assert_array_equal(quick, [row for row, _ in parser.any_rows("t", block, 1)])


@seeded
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode("t", [text.encode()]) == text
