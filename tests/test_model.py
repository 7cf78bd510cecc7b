"""Model files and `nnet predict`."""

import csv
import json
from contextlib import suppress

import numpy as np
import pytest
from conftest import HEART, ROOT, assert_refused, write_images

from nnet.core.errors import NnetError
from nnet.core.model import load_model

STORED = ROOT / "tests" / "models"
"""Written by released versions. Add to these files, and never write one again."""
MODEL = STORED / "v1_table.npz"


@pytest.mark.parametrize("name", ["v1_table", "v1_images", "v2_table", "v2_images"])
def test_a_stored_file_predicts_as_it_did(nnet, name):
    data = HEART[1] if name.endswith("table") else STORED / "v1_images.csv"
    ours = nnet("predict", STORED / f"{name}.npz", data).stdout.splitlines()
    for line, stored in zip(ours, (STORED / f"{name}.txt").read_text().splitlines(), strict=True):
        (value, *classes), (stored_value, *stored_classes) = line.split(), stored.split()
        assert float(value) == pytest.approx(float(stored_value), rel=1e-6, abs=1e-6)
        assert classes == stored_classes or list(map(float, classes)) == pytest.approx(
            list(map(float, stored_classes))
        )


def test_predict_repeats_the_test_lines_of_training(nnet, tmp_path):
    train, labels, test, test_labels = write_images(tmp_path)
    model, known = tmp_path / "model.npz", ["--test-labels", test_labels]
    for files, flags in (HEART, []), ([train, test, "--labels", labels, "--conv", 4], known):
        trained = nnet(0.1, "6,5", 2, *files, *flags, "--save", model).stdout.splitlines()
        assert len(trained) > 60
        assert nnet("predict", model, files[1], *flags).stdout.splitlines() == trained[2:]


def test_a_file_without_the_class_gets_names_and_probabilities(nnet, tmp_path):
    train, new, model, out = (tmp_path / name for name in ("t.csv", "n.csv", "m.npz", "p.csv"))
    train.write_text("x,y,kind\n" + "1,0,=low()\n5,1,high\n" * 10)
    new.write_text("y,x\n1,5\n0,1\n")
    nnet(0.5, 0, 20, train, train, "--save", model)
    lines = nnet("predict", model, new, "--csv", out).stdout.splitlines()
    assert [line.split("\t")[-2:] for line in lines] == [["1", "?"], ["0", "?"], ["0", "0"]]
    header, *rows = csv.reader(out.read_text().splitlines())
    assert header == ["row", "predicted class", "P(=low())", "P(high)"]
    assert [row[1] for row in rows] == ["high", "'=low()"]
    assert [row[3] for row in rows] == [line.split("\t")[0] for line in lines[:2]]


def test_a_users_file_is_never_overwritten(nnet, tmp_path):
    own = tmp_path / "thesis.txt"
    own.write_text("mine")
    assert_refused(nnet(0.1, 0, 1, *HEART, "--save", own), "thesis.txt exists")
    assert_refused(nnet("predict", MODEL, HEART[1], "--csv", own), "thesis.txt exists")
    assert own.read_text() == "mine"


def altered(path, members=(), **description):
    with np.load(MODEL) as archive:
        text = json.dumps(json.loads(archive["nnet"].tobytes()) | description)
        np.savez(
            path, **{**archive, "nnet": np.frombuffer(text.encode(), np.uint8), **dict(members)}
        )


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_text("words"), "not an nnet model"),
        (lambda path: np.savez(path, weights=[1.0]), "not an nnet model"),
        (lambda path: path.write_bytes(MODEL.read_bytes()[:-50]), "cut off"),
        (lambda path: altered(path, version=3), "from a newer nnet"),
        (lambda path: altered(path, features=3), "damaged"),
        (lambda path: altered(path, {"layer1": np.full((5, 1), np.nan)}), "damaged"),
        (lambda path: altered(path, {"layer1": np.full((5, 1), 1.0, object)}), "damaged"),
    ],
)
def test_a_bad_model_gets_one_line(nnet, tmp_path, write, cause):
    write(tmp_path / "bad.npz")
    assert_refused(nnet("predict", tmp_path / "bad.npz", HEART[1]), "bad.npz", cause)


def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    intact, path = MODEL.read_bytes(), tmp_path / "flipped.npz"
    expected = load_model(MODEL).to_bytes()
    for place in range(0, len(intact), 3):
        flipped = bytearray(intact)
        flipped[place] ^= 1 << place % 8
        path.write_bytes(flipped)
        with suppress(NnetError):
            assert load_model(path).to_bytes() == expected


def edited(path, edit):
    """A version 2 file whose description has been through `edit`."""
    load_model(MODEL).save(path)
    with np.load(path) as archive:
        members, description = dict(archive), json.loads(archive["nnet"].tobytes())
    edit(description, description["networks"][0]["layers"])
    np.savez(path, **members | {"nnet": np.frombuffer(json.dumps(description).encode(), np.uint8)})
    return path


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda _, layers: layers[0].update(kind="attention"), "newer nnet .it has 'attention'"),
        (lambda _, layers: layers[0].update(activation="gelu"), "newer nnet .it has 'gelu'"),
        (lambda _, layers: layers[0].update(rank=2), "newer nnet .it has 'rank'"),
        (lambda model, _: model["recipe"].update(warmth=1), "newer nnet .it has 'warmth'"),
        (lambda _, layers: layers[0].update(outputs=-1), "damaged"),
        (lambda _, layers: layers[1].update(inputs=layers[1]["inputs"] + 1), "damaged"),
        (lambda _, layers: layers.clear(), "damaged"),
        (lambda model, _: model["networks"][0].update(share=0), "damaged"),
        (lambda model, _: model.update(decision={"positive": 2, "threshold": 0.5}), "damaged"),
    ],
)
def test_a_newer_file_is_told_from_a_damaged_one(tmp_path, edit, cause):
    with pytest.raises(NnetError, match=cause):
        load_model(edited(tmp_path / "model.npz", edit))


def test_the_layers_and_not_the_recipe_say_what_a_file_means(tmp_path):
    def another_recipe(model, _):
        model["recipe"].update(hidden=[99, 3], activation="relu")

    changed = load_model(edited(tmp_path / "model.npz", another_recipe))
    assert np.array_equal(
        changed.predict_proba(HEART[1]), load_model(MODEL).predict_proba(HEART[1])
    )


def test_predictions_from_python_keep_each_rows_place(nnet, tmp_path):
    train, new, model = (tmp_path / name for name in ("t.csv", "n.csv", "m.npz"))
    train.write_text("x,y,kind\n" + "1,0,0\n5,1,1\n" * 10)
    new.write_text("x,y\n5,1\n,\n1,0\n")
    nnet(0.5, 0, 20, train, train, "--save", model)
    assert load_model(model).predict(new).tolist() == [1, None, 0]
    assert np.isnan(load_model(model).predict_proba(new)[:, 1]).tolist() == [False, True, False]
