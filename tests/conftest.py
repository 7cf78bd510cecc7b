import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nnet.core.files import cache_folder
from nnet.core.kernels.loader import load_kernel

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("nnet")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """An empty result cache, holding the user's compiled kernels so that tests need not wait."""
    for precision in "float32", "float64":
        load_kernel(precision)
    folder = tmp_path_factory.mktemp("cache")
    shutil.copytree(cache_folder() / "kernels", folder / "kernels")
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
