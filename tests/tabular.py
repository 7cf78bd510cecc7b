"""Small tables for the readers' tests."""

import csv

from nnet.core.readers import Reading, read_table, read_test_table


def write(path, header, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([header, *rows])
    return path


def studied(source, target=None, ignore=(), **options):
    """The table as a study reads it."""
    return read_table(source, target, ignore, Reading(forgiving=True, **options))


def beside_others(path, cells, name="x"):
    """A file with `cells` in its first column, then a measurement and a class."""
    rows = [[cell, index * 7 % 11 + 0.5, "ab"[index % 2]] for index, cell in enumerate(cells)]
    return write(path, [name, "z", "kind"], rows, ";")


def later(path, trained, cells, **options):
    """The first column of a test file, as a model that was trained on `trained` reads it."""
    rows = [[cell, 1] for cell in cells]
    file = write(path, trained.schema.names, rows, ";")
    return read_test_table(file, trained.schema, Reading(**options)).columns[0]


def content(table):
    columns = (*table.columns, table.target)
    return [(each.name, each.kind, each.categories, each.texts()) for each in columns]
