"""`nnet RATE HIDDEN EPOCHS TRAIN TEST`"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core.dataset import Dataset
from ..core.encoding import Encoder
from ..core.encoding.numbers import flattening_value
from ..core.errors import NnetError, notices
from ..core.readers import read_table, read_test_table
from ..core.readers.messages import listed
from ..core.readers.options import TASKS
from ..core.recipe import SETTINGS, Recipe
from ..core.table import Table
from ..core.training import split_holdout, train
from .arguments import (
    COLUMN_LISTS,
    Parser,
    add_class_names,
    add_settings,
    add_table_options,
    add_threads,
    flag,
    given,
    reading_from,
)
from .image_inputs import has_images, read_for_training
from .lines import print_epoch, print_predictions

if TYPE_CHECKING:
    from ..core.model import Model

DESCRIPTION = """\
Train a network on TRAIN, then classify TEST. Stdout gets tab-separated lines:
  for each epoch     its number, summed cross-entropy, right, wrong
  for each test row  activation, predicted class, correct class
  last               right and wrong on the test set
With --task regression they are: number, summed loss; prediction, true value; RMSE, MAE.

other commands, each with its own --help:
  nnet hw3           the hw3 study and report
  nnet hw5           the hw5 study and report
  nnet study TABLE   a study and report on your own table
  nnet predict       predict for a file with a saved model
  nnet template      write out the study's LaTeX template"""
EXAMPLES = """\
  nnet 0.1 20 500 data/heart_train.arff data/heart_test.arff
  nnet 0.05 64,32 100 train.csv test.csv --target species --save model.npz
  nnet 1 256 30 TrainDigitX.csv.gz TestDigitX.csv.gz --batch-size 10 \\
      --labels TrainDigitY.csv.gz --test-labels TestDigitY.csv.gz"""
POSITIONAL = ("rate", "hidden", "epochs")
TABLE_OPTIONS = ("target", "task", *COLUMN_LISTS, "sheet", "encoding", "thermometer")


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    images = has_images(options.train, options.labels)
    recipe = replace(Recipe(shuffle="epoch") if images else Recipe(), **given(options, SETTINGS))
    if options.save:
        from ..core.model import Model, check_can_save

        check_can_save(options.save)
    if images and (misplaced := [name for name in TABLE_OPTIONS if getattr(options, name)]):
        raise NnetError(f"{flag(misplaced[0])} is for tables, not for images")
    data, test, encoder = (
        read_for_training(options, recipe.image_shape) if images else _read_tables(options, recipe)
    )

    for epoch in train(recipe, data, threads=options.threads):
        print_epoch(epoch, bool(data.classes))
    network = epoch.network
    assert network is not None
    if options.save:
        _save(Model(network, recipe, data.classes, encoder), data, options)
    outputs = network.outputs(test.inputs, options.threads)
    answers = network.task.predictions(outputs)
    print_predictions(outputs, answers, test, by_name=options.class_names or images)


def _read_tables(options: Namespace, recipe: Recipe) -> tuple[Dataset, Dataset, Encoder]:
    if options.test_labels:
        raise NnetError("--test-labels needs --labels, for the training images")
    if (recipe.conv or recipe.distorts) and not recipe.image_shape:
        advice = "if each row of this table is one, give --image-shape HEIGHTxWIDTHxCHANNELS"
        raise NnetError(f"convolutions and distortions are for images; {advice}")
    reading = reading_from(options)
    table = fitted = read_table(options.train, options.target, options.ignore, reading)
    if recipe.holdout and table.target:
        labels = Dataset(np.empty((len(table), 0)), table.target.values, table.schema.classes)
        fitted = table.take(split_holdout(labels, recipe)[0])
    encoder = Encoder.fit(fitted, options.thermometer)
    test = encoder.encode(read_test_table(options.test, encoder.schema, reading))
    _mention_flattened(fitted)
    return encoder.encode(table), test, encoder


def _mention_flattened(table: Table) -> None:
    numbers = (column for column in table.columns if column.kind == "number")
    found = {each.name: far for each in numbers if (far := flattening_value(each)) is not None}
    if found:
        notices.warning(
            f"{table.source}: far values such as {next(iter(found.values())):g} flatten "
            f"{listed(list(found))} when standardised; blank them, or use nnet study"
        )


def _save(model: "Model", data: Dataset, options: Namespace) -> None:
    if not model.classes:
        from ..experiments.runner import Runner, Threads
        from ..experiments.study.intervals import calibrated

        workers = Threads(options.threads) if options.threads else Threads()
        model = calibrated(model, data, Runner(workers, cache=None))
    model.save(options.save)


def _parser() -> Parser:
    parser = Parser("", DESCRIPTION, EXAMPLES, usage="nnet RATE HIDDEN EPOCHS TRAIN TEST [options]")
    for name in POSITIONAL:
        parser.add_argument(name, metavar=name.upper(), help=SETTINGS[name].metadata["meaning"])
    parser.add_argument("train", metavar="TRAIN", help="a table, or a folder or file of images")
    parser.add_argument("test", metavar="TEST", help="a file with the same columns")
    parser.add_argument("--task", choices=TASKS, help="regression predicts a measurement")
    add_class_names(parser)
    parser.add_argument("--save", metavar="MODEL.npz", type=Path, help="keep the trained model")
    add_threads(parser)
    add_table_options(parser)

    images = parser.add_argument_group("images as headerless CSV or IDX (reshuffled each epoch)")
    images.add_argument("--labels", metavar="FILE", help="the labels of TRAIN")
    images.add_argument("--test-labels", metavar="FILE", help="the labels of TEST, if known")

    training = parser.add_argument_group("training")
    add_settings(training, [name for name in SETTINGS if name not in POSITIONAL], Recipe())
    training.add_argument(
        "--no-shuffle", dest="shuffle", action="store_const", const="never", help="keep file order"
    )
    return parser
