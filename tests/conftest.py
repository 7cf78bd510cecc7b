import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from nnet.core.errors import NnetError
from nnet.core.files import cache_folder
from nnet.core.kernels.toolchain.loader import load_kernel

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("nnet")
HEART = ROOT / "data" / "heart_train.arff", ROOT / "data" / "heart_test.arff"


def compile_kernels(session):
    """Ahead of the tests, some of which expect no notice. Each worker starts with another."""
    is_whole_suite = len({item.path for item in session.items}) > 10
    programs = list(product([False, True] if is_whole_suite else [False], ["float32", "float64"]))
    first = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % len(programs)
    for images, precision in [*programs[first::2], *programs]:
        load_kernel(precision, images)


@pytest.fixture(scope="session", autouse=True)
def private_cache(request, tmp_path_factory):
    """An empty result cache. Kernels are shared with the user's, since their keys cover all."""
    compile_kernels(request.session)
    folder = tmp_path_factory.mktemp("cache")
    if os.name == "nt":  # Links need a privilege there.
        shutil.copytree(cache_folder() / "kernels", folder / "kernels")
    else:
        (folder / "kernels").symlink_to((cache_folder() / "kernels").absolute())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NNET_CACHE", str(folder))
        yield folder


@pytest.fixture
def empty_cache(private_cache, tmp_path_factory, monkeypatch):
    """A result cache that no other test has filled."""
    folder = tmp_path_factory.mktemp("cache")
    (folder / "kernels").symlink_to(private_cache / "kernels")
    monkeypatch.setenv("NNET_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the course's files and the corpus are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def tex():
    """Skips the test unless all that --engine latex needs is installed."""
    from nnet.report.engines import ENGINES  # Training's tests run without the report's libraries.

    try:
        ENGINES["latex"].check()
    except NnetError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session", params=["typst", "latex"])
def engine(request):
    if request.param == "latex":
        request.getfixturevalue("tex")
    return request.param


@pytest.fixture(scope="session")
def nnet():
    """Run the installed command."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=300,
            env=os.environ | (env or {}),
            **options,
        )

    return run


def assert_refused(done, *mentions):
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert line.startswith("nnet: error: ")
    assert all(text in line for text in mentions), line


def pdf_text(path):
    """All the words, with single spaces between them."""
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def write_images(folder, rows=(300, 60)):
    """The course's four files, holding noisy 16x16 images of a bar in one of three places."""
    random, paths = np.random.default_rng(0), []
    for part, count in zip(("Train", "Test"), rows, strict=True):
        labels, images = random.integers(3, size=count), random.random((count, 16, 16)) / 2
        for image, label in zip(images, labels, strict=True):
            image[2 + 4 * label : 5 + 4 * label] += 0.4
        paths += [folder / f"{part}DigitX.csv.gz", folder / f"{part}DigitY.csv.gz"]
        np.savetxt(paths[-2], images.reshape(count, -1), "%.3f", ",")
        np.savetxt(paths[-1], labels, "%d")
    return paths
