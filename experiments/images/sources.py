"""From what the user named to training and test images."""

import math
from dataclasses import replace

from ...core.cautions import Caution
from ...core.dataset import UNLABELLED
from ...core.errors import NnetError, option
from ...core.image_encoding import ImageEncoder
from ...core.images import Images, Shape, Size, format_shape, guess_shape
from ...core.limits import check_size
from ...core.readers.image_sets import read_training_images
from ...core.readers.source import FilePath
from ...core.recipe import parse_setting
from ..plan import NO_GROUPS, Plan
from ..runner import Runner
from .division import Division, keep_apart, set_aside


def read_and_divide(
    source: FilePath,
    labels: FilePath | None,
    test: FilePath | None,
    test_labels: FilePath | None,
    size: object,
    plan: Plan,
    runner: Runner,
) -> Division:
    """The test images are those of `test`, or of the folder's own test/, or else a share."""
    _check_plan(plan)
    if test_labels and not test:
        raise NnetError(f"{option('test_labels')} needs {option('test')}, the images themselves")
    sides, work = parse_size(size), (runner.cores, runner.progress)
    images, tests = read_training_images(source, labels, sides, *work)
    images = replace(images, shape=_shape(images, plan))
    if sides and images.shape:
        check_size(images.source, len(images), math.prod(sides) * images.shape[2], "inputs")
    if test is not None or tests is not None:
        encoder = ImageEncoder.fit(images, sides)
        if test is not None:
            tests = encoder.read(test, test_labels, images.classes, *work, log=False)
        assert tests is not None
        if (tests.labels != UNLABELLED).any():
            return keep_apart(images, tests, encoder, plan, runner.cores)
        text = "No test image has a class, so we tested on a share of the training images instead."
        images = replace(images, cautions=(*images.cautions, Caution("unlabelled rows", (), text)))
    return set_aside(images, sides, plan, runner.cores)


def parse_size(size: object) -> Size | None:
    if size is None:
        return None
    try:
        is_side = isinstance(size, int) or str(size).isdecimal()
        height, width, channels = parse_setting("image_shape", (size, size) if is_side else size)
        if channels == 1:
            return height, width
    except NnetError:
        pass
    raise NnetError(f"size must be a side or HEIGHTxWIDTH, such as 48x64, not {size!r}")


def _shape(images: Images, plan: Plan) -> Shape:
    """Rows of values state no shape. Unless the user does, they must make a square."""
    values = images.pixels.shape[1]
    shape: Shape | None = plan.settings.get("image_shape", [None])[0]
    if shape and (math.prod(shape) != values or images.shape not in (None, shape)):
        ours = f"the shape {format_shape(images.shape)}" if images.shape else f"{values:,} values"
        problem = (
            f"each image has {ours}, which is not {option('image_shape', format_shape(shape))}"
        )
        raise NnetError(f"{images.source}: {problem}; to resize them, use {option('size')}")
    if shape := shape or images.shape or guess_shape(values):
        return shape
    problem = f"rows of {values:,} values are not square images"
    raise NnetError(f"{images.source}: {problem}; give {option('image_shape', 'HxWxC')}")


def _check_plan(plan: Plan) -> None:
    for_tables = {
        "thermometer": plan.thermometer,
        "time": plan.time,
        "task": plan.task == "regression" and plan.task,
        "group": plan.group != NO_GROUPS and plan.group,
    }
    for name, value in for_tables.items():
        if value:
            given = option(name) if value is True else option(name, value)
            raise NnetError(f"{given} is for tables, not for images")
    if len(plan.settings.get("image_shape", ())) > 1:
        raise NnetError(f"{option('image_shape')} describes the images, so it cannot be swept")
