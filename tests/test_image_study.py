"""The study of images: what chooses the network, and what the user gets."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import assert_refused, pdf_text, write_images
from matplotlib.figure import Figure as Canvas
from PIL import Image

from nnet.core.dataset import Dataset
from nnet.core.errors import NnetError
from nnet.core.recipe import Recipe
from nnet.experiments.images import sharpening, space, study_images
from nnet.experiments.images.fitting import Candidate
from nnet.experiments.plan import Plan
from nnet.experiments.runner import Runner, Threads
from nnet.experiments.runs import Trial
from nnet.experiments.sweep import Repeats
from nnet.report import images as report
from nnet.report.document import Options
from nnet.report.images.galleries import examples_figure, mistakes_figure

SMALL = {"conv": 8, "kernel_size": 3, "epochs": 12, "batch_size": 8, "rate": 0.03}
PLAN = Plan(settings=SMALL)
SPOTS = {"left": (3, 1), "right": (3, 7), "top & #1": (0, 4), "low": (7, 4)}


def write_spots(root, counts, seed=0):
    """Noisy dark-on-light pictures with a spot in one place for each class."""
    random = np.random.default_rng(seed)
    for name, count in counts.items():
        (root / name).mkdir(parents=True)
        for number in range(count):
            ink, (y, x) = random.integers(90, size=(10, 12)), SPOTS[name]
            ink[y : y + 3, x : x + 4] += 160
            Image.fromarray((255 - ink).astype(np.uint8)).save(root / name / f"{number}.png")
    return root


def study(*sources, plan=PLAN, threads=1, **options):
    return study_images(*sources, plan=plan, runner=Runner(Threads(threads), None), **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One test image of the class "left" is filed under "right"."""
    root = tmp_path_factory.mktemp("spots")
    write_spots(root / "train", {"left": 20, "right": 24, "top & #1": 16})
    write_spots(root / "test", {"left": 6, "right": 5, "top & #1": 5}, seed=1)
    (root / "test/left/5.png").rename(root / "test/right/strayed_5%.png")
    (root / "train/left/broken.png").write_text("no")
    return root


@pytest.fixture(scope="module")
def result(folder):
    return study(folder)


@pytest.fixture(scope="module")
def written(result, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    for name, content in report.build(result, Options()).items():
        if "/" not in name:
            (out / name).write_bytes(content)
    return out


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_mirroring_loses_where_left_and_right_matter(result):
    worst = result.fit.candidates[-1]
    assert (worst.point, result.fit.recipe.mirror) == ({"distortion": "mirror"}, "none")
    assert worst.error > 0.15 > result.fit.chosen.error


def test_mirroring_wins_where_it_supplies_unseen_images(tmp_path):
    """Each class holds a pattern and, in one image alone, its mirror image."""
    random = np.random.default_rng(0)
    patterns = random.integers(2, size=(6, 8, 8)) * 150
    pixels = patterns.repeat(5, axis=0) + random.integers(100, size=(30, 8, 8))
    pixels[::5] = pixels[::5, :, ::-1]
    np.savetxt(tmp_path / "X", pixels.reshape(30, -1), "%d", ",")
    np.savetxt(tmp_path / "Y", np.arange(6).repeat(5), "%d")
    files = [tmp_path / "X", tmp_path / "Y"] * 2
    found = study(*files, plan=Plan(settings=SMALL | {"conv": 16, "shift": 0, "epochs": 30}))
    assert found.fit.recipe.mirror == "average"


@pytest.mark.parametrize(("brier", "wins"), [(0.205, True), (0.22, False)])
def test_mirroring_wins_a_close_contest(brier, wins):
    mirror = Candidate({"distortion": "mirror"}, Repeats(), (brier,))
    assert (mirror.badness < Candidate({"distortion": "shift"}, Repeats(), (0.2,)).badness) == wins


def test_test_images_and_threads_choose_nothing(folder, result, tmp_path):
    other = study(folder, test=write_spots(tmp_path, {"left": 2, "low": 3}, seed=2), threads=2)
    assert np.array_equal(other.model.network.parameters, result.model.network.parameters)
    assert other.model.encoder == result.model.encoder
    assert other.test.score.wrong == 3
    texts = {caution.kind: caution.text for caution in other.cautions}
    assert "'low'" in texts["untrained classes"]
    assert "'right', 'top & #1'" in texts["untested classes"]


def test_sharpening_finds_the_power_that_was_taken_away():
    random, smoothed = np.random.default_rng(0), Recipe(label_smoothing=0.1)
    true = random.dirichlet([0.3] * 3, 20_000)
    labels = random.multinomial(1, true).argmax(axis=1)
    unsure = np.sqrt(true) / np.sqrt(true).sum(axis=1, keepdims=True)
    assert sharpening.best_power(smoothed, unsure, labels) == 2
    assert sharpening.best_power(Recipe(), unsure, labels) == 1
    assert sharpening.best_power(smoothed, np.eye(2)[[0, 1, 0]] * 0.9 + 0.05, [0, 1, 0]) == 1


def test_the_tested_network_is_the_trained_one_sharpened(result):
    train, test = result.division.train.data, result.division.test.data
    [run] = Runner(Threads(1), None).run([Trial(result.fit.recipe, train, {"test": test})])
    powers = run.scores["test"] ** result.fit.power
    assert result.fit.power > 1
    assert np.allclose(result.outputs, powers / powers.sum(axis=1, keepdims=True), atol=1e-5)


def test_a_sweep_picks_the_best_and_survives_a_recipe_that_cannot_be_built(folder):
    swept = {"rate": [1e-6, 0.03], "conv": ["8", "8,8,8,8"], "mirror": "none", "affine": 0}
    found = study(folder, plan=Plan(settings=SMALL | swept))
    assert (found.fit.recipe.rate, found.fit.recipe.conv) == (0.03, (8,))
    rows = read_rows(report.runs_csv(found).decode())
    assert [row["rate"] for row in rows if row["chosen"] == "1"] == ["0.03"] * 5
    assert {row["conv"] for row in rows if row["failure"]} == {"8,8,8,8"}
    grid = study(folder, plan=Plan(settings=SMALL | swept, grid=True, folds=2))
    assert [len(one.briers) for one in grid.fit.candidates] == [2, 2, 0, 0]


def test_work_follows_the_effort_and_a_dearer_network_gets_fewer_epochs():
    data = Dataset(np.zeros((2000, 784), np.float32), np.arange(2000) % 2, ("a", "b"), (28, 28, 1))

    def cost(effort, **settings):
        options = space.make_space(Plan(settings=settings))
        return Trial(options.recipe(options.start, data, space.budget(data, effort)), data, {}).cost

    assert 2 * cost("quick") < cost("normal") < cost("thorough") / 1.5
    assert cost("quick", conv="128,256") < 2 * cost("quick")
    assert cost("quick", conv="128,256", epochs=100) > 10 * cost("quick")


def test_rows_of_values_are_resized_and_refitted(tmp_path):
    files = write_images(tmp_path, (60, 12))
    found = study(*files, size="8x10", plan=replace(PLAN, refit=True, folds=2))
    assert (found.model.encoder.shape, found.test.score.wrong) == ((8, 10, 1), 0)
    assert not np.array_equal(found.model.network.parameters, found.fit.network.parameters)
    assert list(found.model.predict(files[2])) == list(np.loadtxt(files[3], int))
    assert read_rows(report.predictions_csv(found).decode())[11]["row"] == "12"


def test_two_classes_take_a_threshold(tmp_path):
    write_spots(tmp_path, {"left": 12, "low": 18})
    found = study(tmp_path, plan=replace(PLAN, threshold=1e-9, positive="left", folds=2))
    assert set(found.answers) == {0}
    assert found.thresholds.chosen.flagged == len(found.division.test) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "8x8x3"}, "size must be"),
        ({"size": 0}, "size must be"),
        ({"size": 500}, "exceed the limit"),
        ({"labels": "y.csv"}, "from their folders"),
        ({"test_labels": "y.csv"}, "needs test"),
        ({"plan": Plan(time="day")}, "for tables"),
        ({"plan": Plan(metric="f1")}, "two classes"),
        ({"plan": Plan(settings={"image_shape": "12x10"})}, "to resize them"),
        ({"plan": Plan(settings={"conv": "8,8,8,8"})}, "no recipe could be trained"),
    ],
)
def test_refusals(folder, options, message):
    with pytest.raises(NnetError, match=message):
        study(folder, **options)


def test_the_report_says_what_happened(written):
    text = pdf_text(written / "report.pdf")
    for words in (
        "wrong on 6.2% of the test images (1 of 16)",
        "train/left/broken.png",
        "60 images of 3 classes, with from 16 (“top & #1”) to 24 (“right”)",
        "in grey, at 10x12 pixels (Figure",
        "test/right/strayed_5%.png right left",
        "and found none",
    ):
        assert words in text
    assert "strayed" in (written / "report.html").read_text()


def test_the_records_agree(written):
    record = json.loads((written / "results.json").read_text())
    assert (record["test"]["wrong"], record["data"]["train_rows"]) == (1, 60)
    assert record["confusion"] == [[5, 0, 0], [1, 5, 0], [0, 0, 5]]
    assert record["search"]["chosen"]["brier"] == min(
        one["brier"] for one in record["search"]["candidates"]
    )
    rows = read_rows((written / "test_predictions.csv").read_text())
    wrong = [row["file"] for row in rows if row["actual"] != row["prediction"]]
    assert (len(rows), wrong) == (16, ["test/right/strayed_5%.png"])


def test_the_galleries_show_the_files_that_they_name(folder, result):
    for figure, column in (examples_figure(result), 1), (mistakes_figure(result), 0):
        figure.draw(canvas := Canvas())
        for row, drawn in zip(figure.rows, canvas.axes[0].images, strict=True):
            expected = np.asarray(Image.open(folder / row[column])) / 255
            assert np.allclose(drawn.get_array(), expected, atol=0.04)
            assert row[column].split("/")[1] == row[1 - column]
    assert [text.get_text() for text in canvas.axes[0].texts] == ["1. right\n→ left"]


def test_predict_names_files_and_scores_a_folder(nnet, folder, written, tmp_path):
    done = nnet("predict", written / "model.npz", folder / "test", "--csv", tmp_path / "p.csv")
    assert done.stdout.splitlines()[-1] == "15\t1"
    given = {
        row["file"]: row["predicted class"] for row in read_rows((tmp_path / "p.csv").read_text())
    }
    assert (len(given), given["right/strayed_5%.png"], given["right/0.png"]) == (
        16,
        "left",
        "right",
    )


def test_the_command_refuses_options_for_tables(nnet, folder, tmp_path):
    assert_refused(nnet("study", folder, "--target", "x", cwd=tmp_path), "--target is for tables")


def test_rows_keep_their_numbers_when_some_have_no_label(tmp_path):
    images, labels, *_ = write_images(tmp_path, (30, 1))
    given = ["?", "?", *np.loadtxt(labels, str)[2:]]
    (tmp_path / "Y").write_text("\n".join(given))
    found = study(images, tmp_path / "Y", plan=replace(PLAN, folds=2))
    assert found.cautions[0].text == "We left out 2 images with no class."
    for row in read_rows(report.predictions_csv(found).decode()):
        assert row["actual"] == given[int(row["row"]) - 1]


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (8, 8, 3)])
def test_default_recipes_suit_tiny_sets_of_odd_shapes(tmp_path, shape):
    random = np.random.default_rng(0)
    for number in range(20):
        (folder := tmp_path / str(number % 2)).mkdir(exist_ok=True)
        pixels = 150 * (number % 2) + 2 * number + random.integers(2, size=shape)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    found = study(tmp_path, plan=Plan(effort="quick", folds=2))
    assert (len(found.division.test), found.test.score.wrong) == (4, 0)
    assert examples_figure(found).render()["png"].startswith(b"\x89PNG")
