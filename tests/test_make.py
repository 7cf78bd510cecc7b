"""The Makefile and the launcher, in copies of the checkout and with no package index."""

import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from conftest import HEART, ROOT, pdf_text, write_images
from PIL import Image

from nnet.report.outputs import OutputFolder

TRAIN = ["./nnet", "0.1", "0", "1", *HEART]


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    built = shutil.ignore_patterns(".*", "__pycache__", "mnist", "tests")
    folder.mkdir()
    for name in "nnet", "Makefile", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    for name in "api", "cli", "core", "data", "experiments", "report", "tools":
        shutil.copytree(ROOT / name, folder / name, ignore=built)
    return folder


def run(folder, *command, python=sys.executable, **variables):
    """The Python at hand is this one, which has every library."""
    unset = ("MAKE", "MFLAGS", "OPTIONS", "PYTHON")
    env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    env |= {"PYTHON": str(python), "PIP_NO_INDEX": "1"} | variables
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_an_unzipped_submission_rebuilds_the_report_that_was_handed_in(checkout, tmp_path):
    course, unzipped = tmp_path / "course" / "data", tmp_path / "unzipped"
    course.mkdir(parents=True)
    for path in ROOT.glob("data/*.arff"):
        (course / path.name).write_text("".join(path.read_text().splitlines(True)[:-3]))
    (tmp_path / "part.tex").write_text((ROOT / "report/hw3/hw3.tex").read_text())
    (tmp_path / "mine.tex").write_text('<% include "part.tex" %>')
    author = "O'Neil #1 $(shell touch x) `touch x`"
    options = "OPTIONS=--seeds 2 --epochs 1,2 --hidden 0 --template ../mine.tex"
    run(checkout, "make", "figures", "DATA=../course/data", "AUTHOR=Nobody", options)
    suffixes = {path.suffix for path in (checkout / "figures" / "hw3").iterdir()}
    assert suffixes == {".csv", ".pdf", ".png"}

    done = run(checkout, "make", "submission", "NETID=abc", f"AUTHOR={author}")
    assert done.returncode == 0, done.stderr
    assert author in pdf_text(checkout / "hw3.pdf")
    with zipfile.ZipFile(checkout / "abc_hw3.zip") as archive:
        assert archive.getinfo("nnet").external_attr >> 16 & 0o100
        assert not any(os.fsencode(tmp_path) in archive.read(one) for one in archive.namelist())
        handed_in = archive.read("hw3.pdf")
        archive.extractall(unzipped)
    shutil.rmtree(course)
    (unzipped / "hw3.pdf").unlink()
    done = run(unzipped, "make", "hw3.pdf")
    assert done.returncode == 0, done.stderr
    assert (unzipped / "hw3.pdf").read_bytes() == handed_in == (checkout / "hw3.pdf").read_bytes()
    assert not list(tmp_path.glob("*/x"))

    assert "NETID=abc" in run(unzipped, "make", "submission").stderr
    assert not list(unzipped.glob("*.zip"))


@pytest.mark.parametrize("images", ["", "no"])
def test_hw5s_submission_holds_its_images_unless_told_not_to(tmp_path, monkeypatch, images):
    (tmp_path / "digits").mkdir()
    (tmp_path / "here").mkdir()
    names = {f"digits/{path.name}" for path in write_images(tmp_path / "digits", (3, 3))}
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("IMAGES", images)
    folder = OutputFolder(Path(), "hw5")
    folder.publish({"hw5.pdf": b"report", "hw5.npz": b"model"})
    tool = runpy.run_path(ROOT / "tools/make_submission.py")
    flags = tool["by_flag"](["hw5", "--data", "old", "--quick", f"--data={tmp_path / 'digits'}"])
    tool["write_archive"](Path("out.zip"), "hw5", flags, folder.manifest_path)
    with zipfile.ZipFile("out.zip") as archive:
        assert archive.read("hw5.flags") == b"--data digits --quick\n"
        packed = set(archive.namelist()) - {"hw5.flags", ".nnet-hw5.json"}
    assert packed == {"hw5.pdf", *(() if images else names)}


def test_the_launcher_borrows_libraries_and_follows_a_move_and_a_new_python(checkout, tmp_path):
    first = run(checkout, *TRAIN)
    assert (first.returncode, first.stderr) == (0, "")
    moved = checkout.rename(tmp_path / "moved")
    assert run(moved, *TRAIN, python="").stdout == first.stdout

    other = tmp_path / "other-python"
    other.write_text('#!/bin/sh\necho "the other Python" >&2; exit 3\n')
    other.chmod(0o755)
    assert run(moved, *TRAIN, python=other).stderr == "the other Python\n"
    run(moved, sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    (fake_pip := tmp_path / "fake" / "pip-99.dist-info").mkdir(parents=True)
    (fake_pip / "METADATA").write_text("Name: pip\nVersion: 99\n")
    (fake_pip.parent / "pip.py").write_text("import sys; sys.exit(' '.join(sys.argv))")
    bare = run(moved, *TRAIN, python=tmp_path / "bare/bin/python", PYTHONPATH=fake_pip.parent)
    assert (bare.returncode, bare.stdout) == (1, "")
    assert "numba>=" in bare.stderr
    assert not any(name in bare.stderr for name in ("matplotlib", "scipy", "Traceback"))


def test_training_needs_only_the_libraries_that_a_first_run_installs():
    script = (
        "import sys; before = set(sys.modules); from nnet.cli.main import main; main();"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-Pc", script, *TRAIN[1:]], text=True)
    libraries = set(loaded.splitlines()[-1].split()) - sys.stdlib_module_names - {"nnet"}
    installed = runpy.run_path(ROOT / "tools/make_venv.py")["TRAINING"]
    public = {name.replace("_", "-") for name in libraries if name[0].isalpha()}
    assert {"numpy"} <= public <= {*installed, "cython-runtime"}


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "images"])
def test_a_missing_library_reaches_the_launcher_which_installs_it(tmp_path, kind):
    source, frame = tmp_path / f"data.{kind}", pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    if kind == "images":
        for name in "ab":
            (source / name).mkdir(parents=True)
            Image.new("L", (4, 4)).save(source / name / "1.png")
    else:
        (frame.to_excel if kind == "xlsx" else frame.to_parquet)(source)
    absent = ["PIL", "pyarrow", "python_calamine", "tqdm"]
    script = f"import sys; sys.modules |= dict.fromkeys({absent})\n"
    script += "from nnet.cli.main import main; main()"
    done = run(tmp_path, sys.executable, "-Pc", script, *TRAIN[1:4], source, source)
    assert done.stdout == ""
    assert done.stderr.splitlines()[-1].startswith("ModuleNotFoundError")


@pytest.mark.parametrize(
    ("version", "met"), [("0.61.2", False), ("0.62.0", True), ("0.68.10", True), ("0.100", False)]
)
def test_a_borrowed_library_must_be_within_its_bounds(tmp_path, version, met):
    Path(tmp_path, f"numba-{version}.dist-info").mkdir()
    Path(tmp_path, f"numba-{version}.dist-info", "METADATA").write_text(f"Version: {version}\n")
    is_met = runpy.run_path(ROOT / "tools/make_venv.py")["is_met"]
    assert is_met("numba>=0.62,<0.69", [str(tmp_path)]) == met
