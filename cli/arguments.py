"""The parser and the options that several commands share."""

import argparse
import shlex
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NoReturn

from ..core.errors import NnetError
from ..core.readers.options import Reading
from ..core.recipe import SETTINGS, Recipe, format_setting

MAX_THREADS = 1024
COLUMN_LISTS = {
    "ignore": "columns to leave out, separated by commas",
    "keep": "columns to use even though they look like identifiers or text",
    "categorical": "columns to read as categories",
    "numeric": "columns to read as numbers; any other cell in them is missing",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, examples: str, **options: Any) -> None:
        super().__init__(
            prog=f"nnet {command}".strip(),
            description=description,
            epilog=f"examples:\n{examples}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            **options,
        )

    def error(self, message: str) -> NoReturn:
        raise NnetError(f"{message}; see {self.prog} --help")


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def as_flag(name: str, values: tuple[object, ...]) -> str:
    """An option in a message, ready to be pasted into a shell."""
    text = ",".join(map(str, values))
    shown = shlex.quote(text) if text.isprintable() else repr(text)
    return f"{flag(name)} {shown}" if values else flag(name)


def add_settings(group: Any, names: Iterable[str], defaults: Recipe) -> None:
    """One flag for each recipe setting. `Recipe` itself parses and checks the text."""
    for name in names:
        meaning, default = SETTINGS[name].metadata["meaning"], getattr(defaults, name)
        shown = "" if default is None else f" (default: {format_setting(default)})"
        group.add_argument(
            flag(name), metavar=SETTINGS[name].metadata["kind"].form, help=meaning + shown
        )


def given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The named options that the user set."""
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tables")
    group.add_argument("--target", metavar="NAME", help="the column to predict (default: the last)")
    for name in COLUMN_LISTS:
        add_column_list(group, name)
    add_file_options(group)
    add_thermometer(group)


def add_column_list(group: Any, name: str) -> None:
    meaning = COLUMN_LISTS[name]
    group.add_argument(flag(name), metavar="NAMES", action="append", default=[], help=meaning)


def add_file_options(group: Any) -> None:
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet (default: the first)")
    group.add_argument("--encoding", metavar="NAME", help="the text's encoding, such as gbk")


def reading_from(options: argparse.Namespace, forgiving: bool = False) -> Reading:
    """What the flags of `add_table_options` or `add_file_options` say."""
    return Reading(forgiving, **given(options, (each.name for each in fields(Reading))))


def add_thermometer(group: Any) -> None:
    group.add_argument(
        "--thermometer",
        action="store_true",
        help="encode nominal attributes whose values are all numbers as thermometers",
    )


def add_class_names(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--class-names", action="store_true", help="print a table's classes by name, not number"
    )


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", metavar="N", type=_count, help="the most cores to use (default: all)"
    )


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise argparse.ArgumentTypeError(f"must be from 1 to {MAX_THREADS}, not {text!r}")
    return int(text)
