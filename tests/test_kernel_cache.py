"""Compiling once, and the machine code for other processors."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from conftest import HEART, ROOT

from nnet.core.kernels.toolchain import loader

COMMAND = [0.1, 5, 2, *HEART]


def test_two_first_runs_at_once_then_a_damaged_entry(nnet, tmp_path):
    expected, env = nnet(*COMMAND).stdout, {"NNET_CACHE": str(tmp_path)}
    with ThreadPoolExecutor() as pool:
        for done in pool.map(lambda _: nnet(*COMMAND, env=env), range(2)):
            assert done.stdout == expected
            assert "compiling" in done.stderr
    assert nnet(*COMMAND, env=env).stderr == ""

    (entry,) = (tmp_path / "kernels").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5000] + bytes(5000))
    assert nnet(*COMMAND, env=env).stdout == expected
    assert nnet(*COMMAND, env=env).stderr == ""


def test_it_runs_with_nowhere_to_keep_the_kernels(nnet, tmp_path):
    (tmp_path / "file").touch()
    done = nnet(*COMMAND, env={"NNET_CACHE": str(tmp_path / "file" / "cache")})
    assert done.stdout == nnet(*COMMAND).stdout
    assert "cannot keep the kernels" in done.stderr


def test_the_key_covers_precision_processor_versions_and_source(monkeypatch):
    keys = {loader._cache_key(*one) for one in product(("float32", "float64"), (False, True))}
    for owner, name, value in (
        (loader, "processor", lambda: ("other", "")),
        (loader.llvmlite, "__version__", "0"),
        (loader, "digest_files", lambda paths: "edited"),
    ):
        monkeypatch.setattr(owner, name, value)
        keys.add(loader._cache_key("float32", False))
    assert len(keys) == 7


@pytest.mark.skipif("+avx2" not in loader.processor()[1], reason="this processor lacks AVX2")
@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("haswell", "+avx2,+fma"),
        ("x86-64", ""),
        ("haswell", "+avx512f,-avx512f,+avx2,+fma"),  # AVX-512's tiles, in AVX2's instructions.
    ],
)
def test_code_for_another_processor_passes_the_numerical_tests(name, features):
    env = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", "pytest", "-qx", "tests/test_training.py"]
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
