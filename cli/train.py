"""`nnet RATE HIDDEN EPOCHS TRAIN TEST`"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..core.dataset import Dataset
from ..core.encoding import Encoder
from ..core.errors import NnetError
from ..core.readers import read_images, read_table, read_test_table
from ..core.recipe import HW3, HW5, SETTINGS
from ..core.training import train
from .arguments import Parser, add_class_names, add_settings, add_table_options, add_threads, given
from .lines import print_epoch, print_predictions

DESCRIPTION = """\
Train a network on TRAIN, then classify TEST. Stdout gets tab-separated lines:
  for each epoch     its number, summed cross-entropy, right, wrong
  for each test row  activation, predicted class, correct class
  last               right and wrong on the test set

other commands, each with its own --help:
  nnet hw3           the hw3 study and report
  nnet hw5           the hw5 study and report
  nnet study TABLE   a study and report on your own table
  nnet predict       classify a file with a saved model
  nnet template      write out the study's LaTeX template"""
EXAMPLES = """\
  nnet 0.1 20 500 data/heart_train.arff data/heart_test.arff
  nnet 0.05 64,32 100 train.csv test.csv --target species --save model.npz
  nnet 1 256 30 TrainDigitX.csv.gz TestDigitX.csv.gz --batch-size 10 \\
      --labels TrainDigitY.csv.gz --test-labels TestDigitY.csv.gz"""
POSITIONAL = ("rate", "hidden", "epochs")


def run(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    recipe = replace(HW3, shuffle=HW5.shuffle) if options.labels else HW3
    recipe = replace(recipe, **given(options, SETTINGS))
    if options.save:
        from ..core.model import Model, check_can_save

        check_can_save(options.save)
    data, test, encoder = _read_images(options) if options.labels else _read_tables(options)

    for epoch in train(recipe, data, threads=options.threads):
        print_epoch(epoch)
    assert epoch.network is not None
    if options.save:
        Model(epoch.network, recipe, data.classes, encoder).save(options.save)
    probabilities = epoch.network.probabilities(test.inputs, options.threads)
    print_predictions(probabilities, test, by_name=options.class_names or encoder is None)


def _read_tables(options: Namespace) -> tuple[Dataset, Dataset, Encoder]:
    if options.test_labels:
        raise NnetError("--test-labels needs --labels, for the training images")
    table = read_table(options.train, options.target, options.ignore)
    encoder = Encoder.fit(table, options.thermometer)
    test = encoder.encode(read_test_table(options.test, table.schema))
    return encoder.encode(table), test, encoder


def _read_images(options: Namespace) -> tuple[Dataset, Dataset, None]:
    if options.target or options.ignore or options.thermometer:
        raise NnetError("--target, --ignore and --thermometer are for tables, not for --labels")
    data = read_images(options.train, options.labels)
    test = read_images(options.test, options.test_labels, data.classes)
    test.check_size(options.test, data.inputs.shape[1], data.image_shape)
    return data, test, None


def _parser() -> Parser:
    parser = Parser("", DESCRIPTION, EXAMPLES, usage="nnet RATE HIDDEN EPOCHS TRAIN TEST [options]")
    for name in POSITIONAL:
        parser.add_argument(name, metavar=name.upper(), help=SETTINGS[name].metadata["meaning"])
    parser.add_argument("train", metavar="TRAIN", help="an ARFF or CSV table; images with --labels")
    parser.add_argument("test", metavar="TEST", help="a file with the same columns")
    add_class_names(parser)
    parser.add_argument("--save", metavar="MODEL.npz", type=Path, help="keep the trained model")
    add_threads(parser)
    add_table_options(parser)

    images = parser.add_argument_group("images (headerless CSV or IDX, reshuffled each epoch)")
    images.add_argument("--labels", metavar="FILE", help="the labels of TRAIN")
    images.add_argument("--test-labels", metavar="FILE", help="the labels of TEST, if known")

    training = parser.add_argument_group("training")
    add_settings(training, [name for name in SETTINGS if name not in POSITIONAL], HW3)
    training.add_argument(
        "--no-shuffle", dest="shuffle", action="store_const", const="never", help="keep file order"
    )
    return parser
