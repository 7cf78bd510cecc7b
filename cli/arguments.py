"""The parser and the options that several commands share."""

import argparse
from collections.abc import Iterable
from typing import Any, NoReturn

from ..core.errors import NnetError
from ..core.recipe import SETTINGS, Recipe, format_setting

MAX_THREADS = 1024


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
    group.add_argument("--target", metavar="NAME", help="the class column (default: the last)")
    group.add_argument(
        "--ignore",
        metavar="NAMES",
        type=lambda names: names.split(","),
        action="extend",
        default=[],
        help="columns to leave out, separated by commas",
    )
    add_thermometer(group)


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
