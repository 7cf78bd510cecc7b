"""The training and predicting commands on users' tables, and the files that they write."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest
from tabular import write

from nnet.cli import predict, train
from nnet.cli.arguments import as_flag
from nnet.core.errors import NnetError, option, spelling_options
from nnet.core.model import load_model
from nnet.core.splitting import hold_out

X = np.random.default_rng(0).normal(size=200).round(2)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in this process, and return the fields of its lines."""
    monkeypatch.chdir(tmp_path)

    def run_command(command, words):
        with spelling_options(as_flag):
            command.run(words.split())
        return [line.split("\t") for line in capsys.readouterr().out.splitlines()]

    return run_command


@pytest.fixture
def trained(run):
    rows = [[f"C{n}", x, "yes" if x > 0 else "no"] for n, x in enumerate(X)]
    write(Path("t.csv"), ["customer", "x", "answer"], rows)
    run(train, "0.1 0 5 t.csv t.csv --ignore customer --save m.npz")


def written(name="p.csv"):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def test_options_are_spelt_for_whoever_gave_them():
    assert option("batch_size", 2) == "batch_size=2"
    with spelling_options(as_flag):
        assert option("ignore", "my id", "$x") == "--ignore 'my id,$x'"
        assert option("batch_size") == "--batch-size"


def test_predictions_keep_each_rows_place_and_identifier(run, trained):
    Path("n.csv").write_text('customer,x,row\n007,2,"a\nb"\n,,\n\n=K(),-2,1.50\n,,\n\n')
    assert len(run(predict, "m.npz n.csv --csv p.csv")) == 3
    assert list(written()[0])[-3:] == ["P(yes)", "customer", "row (input)"]
    assert [(line["row"], line["customer"], line["predicted class"]) for line in written()] == [
        ("1", "007", "yes"),
        ("2", "", ""),
        ("3", "", ""),
        ("4", "'=K()", "no"),
        ("5", "", ""),
    ]
    assert written()[3]["row (input)"] == "1.50"


def test_only_untouched_predictions_are_replaced(run, trained):
    run(predict, "m.npz t.csv --csv p.csv")
    run(predict, "m.npz t.csv --csv p.csv --threshold 0")
    edited = Path("p.csv").read_text().replace("1,yes", "1,no", 1)
    Path("p.csv").write_text(edited)
    with pytest.raises(NnetError, match="has been edited"):
        run(predict, "m.npz t.csv --csv p.csv")
    assert Path("p.csv").read_text() == edited


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions and links")
@pytest.mark.parametrize(
    ("command", "words"),
    [
        (train, "0.1 0 1 t.csv t.csv --ignore 1 --save link --seed"),
        (predict, "m.npz t.csv --csv link --threshold"),
    ],
)
def test_a_replaced_file_keeps_its_permissions_and_its_link(run, trained, command, words):
    real = Path("real")
    Path("link").symlink_to(real)
    run(command, f"{words} 0")
    real.chmod(0o640)
    before = real.read_bytes()
    run(command, f"{words} 1")
    assert Path("link").is_symlink()
    assert real.read_bytes() != before
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("flags", "cut"), [("", 0.5), ("--threshold 0.2", 0.2)])
def test_a_threshold_moves_the_answers_and_the_totals(run, trained, flags, cut):
    *rows, totals = run(predict, f"m.npz t.csv {flags}")
    assert all((float(share) >= cut) == int(ours) for share, ours, _ in rows)
    assert int(totals[0]) == sum(ours == true for _, ours, true in rows)
    assert run(predict, f"m.npz t.csv --positive no --threshold {1 - cut}")[:-1] == rows


def test_a_terminal_gets_no_empty_totals(run, trained, monkeypatch):
    Path("n.csv").write_text("x\n1\n")
    assert run(predict, "m.npz n.csv")[1:] == [["0", "0"]]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert len(run(predict, "m.npz n.csv")) == 1
    assert len(run(predict, "m.npz t.csv")) == len(X) + 1


def test_a_regression_is_asked_for_scored_and_saved_with_its_interval(run):
    noise = np.random.default_rng(1).normal(size=len(X))
    write(Path("t.csv"), ["x", "price"], zip(X, 1e-9 * (50 + 10 * X + noise), strict=True))
    with pytest.raises(NnetError, match="predict it with --task regression"):
        run(train, "0.01 0 9 t.csv t.csv")
    lines = run(train, "0.01 0 9 t.csv t.csv --task regression --save m.npz")
    assert float(lines[8][1]) < float(lines[0][1]) / 2
    ours, true = np.array(lines[9:-1], float).T
    scores = np.sqrt(np.mean((ours - true) ** 2)), np.mean(abs(ours - true))
    np.testing.assert_allclose(np.array(lines[-1], float), scores, rtol=1e-6)
    assert scores[0] < 1.2e-9

    assert run(predict, "m.npz t.csv --csv p.csv") == lines[9:]
    assert list(written()[0]) == ["row", "prediction", "low", "high"]
    _, again, low, high = np.array([list(line.values()) for line in written()], float).T
    np.testing.assert_array_equal(again, ours)
    assert 0.83 < np.mean((low <= true) & (true <= high)) < 0.97
    with pytest.raises(NnetError, match="two classes"):
        run(predict, "m.npz t.csv --threshold 0.3")


def test_hold_out_rows_do_not_help_to_fit_the_encoder(run):
    labels = np.arange(len(X)) % 2
    kept, held = hold_out(labels, 0.25, 0)
    shades = np.where(np.arange(len(X)) == held[0], "rare", "usual")
    write(Path("t.csv"), "xcy", zip(X, shades, labels, strict=True))
    run(train, "0.1 0 1 t.csv t.csv --holdout 0.25 --save m.npz")
    number, category = load_model("m.npz").encoder.codings
    assert (number.mean, category.categories) == (pytest.approx(X[kept].mean()), ("usual",))


def test_being_blank_is_information(run):
    names = ["", "north", "north", "south"] * 25
    write(Path("t.csv"), "cy", [[name, "paid" if name else "default"] for name in names])
    assert run(train, "0.1 0 20 t.csv t.csv")[-1] == ["100", "0"]


def test_a_sentinel_that_flattens_its_column_is_mentioned(run, caplog):
    write(Path("t.csv"), "xy", zip([999999, *X], [0, 1] * 100, strict=False))
    run(train, "0.1 0 1 t.csv t.csv")
    assert "such as 999999 flatten 'x'" in caplog.text
