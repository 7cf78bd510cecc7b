"""Write NETID_hw3.zip or NETID_hw5.zip: the report, and all that it takes to build it again."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from nnet.cli.rebuilding import portable_path
from nnet.data import FOLDER
from nnet.experiments.hw3.data import data_files as hw3_files
from nnet.experiments.hw5.data import data_files as hw5_files

SOURCES = (
    *("nnet", "Makefile", "pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE"),
    *("data/*", "docs/*", "examples/*"),
    *(f"{folder}/**/*" for folder in ("api", "cli", "core", "experiments", "report", "tools")),
)
HOMEWORKS = {"hw3": (hw3_files, FOLDER), "hw5": (hw5_files, FOLDER / "mnist")}
"""How each finds its files in a folder, and its default folder."""
PATH_FLAGS = ("--data", "--template")
SIGNATURE = b"Written by nnet's make submission"

Flags = dict[str, list[str]]


def by_flag(words: list[str]) -> Flags:
    """Each flag with its value, if it has one. Of a flag that is repeated, the last counts."""
    flags: Flags = {}
    for word in words:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            flags[flag] = values = [flag, value] if equals and flag in PATH_FLAGS else [word]
        elif flags:
            values.append(word)
    return flags


def as_words(flags: Flags) -> list[str]:
    return [word for words in flags.values() for word in words]


def build_report(homework: str, given: list[str], manifest: Path) -> Flags:
    """Bring the last report up to date, changing only the flags given."""
    last = json.loads(manifest.read_bytes())["command"] if manifest.exists() else []
    flags = by_flag([*last, *given])
    for flag in flags.keys() & PATH_FLAGS:
        # The report shows an absolute path as the place that the file has in the archive.
        flags[flag] = [flag, os.path.abspath(flags[flag][-1])]  # noqa: PTH100
    if status := subprocess.call(["sh", "nnet", homework, *as_words(flags), "--out", "."]):
        sys.exit(status)
    return flags


def inputs(homework: str, flags: Flags) -> Iterator[tuple[str, Path]]:
    """The data and the user's template, with their names in the archive."""
    files_in, default = HOMEWORKS[homework]
    folder = Path(flags["--data"][-1]) if "--data" in flags else default
    if homework == "hw3" or os.environ.get("IMAGES") != "no":
        yield from ((f"{portable_path(folder)}/{path.name}", path) for path in files_in(folder))
    if "--template" in flags:
        from nnet.report.latex import check_template

        template = Path(flags["--template"][-1])
        beside = Path(portable_path(template)).parent
        for path in check_template(template):
            if path.is_relative_to(template.parent):
                yield (beside / path.relative_to(template.parent)).as_posix(), path


def write_archive(target: Path, homework: str, flags: Flags, manifest: Path) -> None:
    record = json.loads(manifest.read_bytes())
    report = [Path(name) for name in record["files"] if not name.endswith(".npz")]
    sources = [path for pattern in SOURCES for path in sorted(Path().glob(pattern))]
    named = [*((path.as_posix(), path) for path in (*sources, *report)), *inputs(homework, flags)]
    members = {Path(name): path for name, path in named if path.is_file() and path.suffix != ".pyc"}
    moved = {
        flag: [flag, portable_path(Path(flags[flag][-1]))] for flag in flags.keys() & PATH_FLAGS
    }
    words = as_words(flags | moved)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = SIGNATURE
        for name, path in members.items():
            archive.write(path, name)
        archive.writestr(manifest.name, json.dumps(record | {"command": [homework, *words]}))
        archive.writestr(f"{homework}.flags", shlex.join(words) + "\n")  # For the Makefile.


def main(netid: str, homework: str, *given: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", netid):
        sys.exit("nnet: error: give your NetID, as in: make submission NETID=abc")
    if homework not in HOMEWORKS:
        sys.exit("nnet: error: HW must be hw3 or hw5")
    manifest, target = Path(f".nnet-{homework}.json"), Path(f"{netid}_{homework}.zip")
    if target.exists() and not target.read_bytes().endswith(SIGNATURE):
        sys.exit(f"nnet: error: {target} was not written by nnet; move it away")
    flags = build_report(homework, list(given), manifest)
    unfinished = Path(f".nnet-{target}.tmp")
    write_archive(unfinished, homework, flags, manifest)
    unfinished.replace(target)
    print(f"nnet: wrote {target} ({target.stat().st_size / 1e6:.1f} MB)", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
