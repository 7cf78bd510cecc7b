"""The Makefile and the launcher, in a copy of the checkout that borrows this environment."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, pdf_text


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "hw[35].pdf", "figures"))
    (folder / "hw3.tex").unlink(missing_ok=True)
    (folder / ".venv").mkdir()
    (folder / ".venv" / "bin").symlink_to(Path(sys.executable).parent)
    (folder / ".venv" / "installed-from").write_text(f"{folder.resolve()}\n\n")
    return folder


def make(folder, *arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_a_submission_holds_the_last_report_and_all_that_runs(checkout):
    author = "O'Neil $(shell touch x) `touch x`"
    make(checkout, "hw3.pdf", f"AUTHOR={author}", "OPTIONS=--seeds 2")
    assert make(checkout, "submission", "NETID=abc").returncode == 0
    assert author in pdf_text(checkout / "hw3.pdf")
    assert not (checkout / "x").exists()
    with zipfile.ZipFile(checkout / "abc_hw3.zip") as archive:
        names = set(archive.namelist())
        assert archive.getinfo("nnet").external_attr >> 16 & 0o100
    sources = {str(path.relative_to(checkout)) for path in checkout.glob("c[lo]*/**/*.py")}
    assert {"hw3.pdf", "pyproject.toml", "tools/make_venv.py", *sources} <= names


def test_a_submission_needs_a_netid(checkout):
    assert "NETID=abc" in make(checkout, "submission").stderr
    assert not list(checkout.glob("*.zip"))


def test_each_figure_comes_three_ways(checkout):
    make(checkout, "figures", "OPTIONS=--seeds 2")
    suffixes = [path.suffix for path in (checkout / "figures" / "hw3").iterdir()]
    assert sorted(suffixes) == sorted([".csv", ".pdf", ".png"] * 4)
