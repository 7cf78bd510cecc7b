"""`nnet study FOLDER`, and `nnet study IMAGES --labels FILE`"""

import argparse
import mimetypes
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import NnetError
from ..experiments.plan import Plan
from .arguments import flag
from .image_inputs import has_images
from .reports import Build

if TYPE_CHECKING:
    from ..experiments.runner import Runner
    from ..report.document import Options

TABLE_OPTIONS = ("target", "ignore", "keep", "categorical", "numeric", "sheet", "encoding")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "images", "A folder with a subfolder for each class, or IDX or CSV images with --labels."
    ).add_argument
    add("--labels", metavar="FILE", type=Path, help="the labels of IDX or CSV images")
    add("--test-labels", metavar="FILE", type=Path, help="the labels of the images of --test")
    add(
        "--size",
        metavar="HxW",
        help="resize the images, to 48x64 or to 32 (default: their own size, up to about 64x64)",
    )


def wanted(options: argparse.Namespace) -> bool:
    kind = mimetypes.guess_type(options.table.name)[0] or ""
    if has_images(options.table, options.labels) or kind.startswith("image/"):
        return True
    _refuse(options, ("test_labels", "size"), "for images: a folder, or a file with --labels")
    return False


def builder(options: argparse.Namespace, plan: Plan) -> Build:
    _refuse(options, TABLE_OPTIONS, "for tables, not for images")

    def build(runner: "Runner", report_options: "Options") -> dict[str, bytes]:
        from ..experiments.images import study_images
        from ..report import images

        sources = options.table, options.labels, options.test, options.test_labels
        return images.build(study_images(*sources, options.size, plan, runner), report_options)

    return build


def _refuse(options: argparse.Namespace, names: tuple[str, ...], purpose: str) -> None:
    for name in names:
        if getattr(options, name):
            raise NnetError(f"{flag(name)} is {purpose}")
