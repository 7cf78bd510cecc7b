"""Compiling once, and the machine code for other processors."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from conftest import HEART, ROOT

from nnet.core.files import cache_folder, read_cache_entry
from nnet.core.kernels.toolchain import loader

COMMAND = [0.1, 5, 2, *HEART]


def test_two_first_runs_at_once_despite_a_stray_print(nnet, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('hello')")
    expected, env = (
        nnet(*COMMAND).stdout,
        {"NNET_CACHE": str(tmp_path), "PYTHONPATH": str(tmp_path)},
    )
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: nnet(*COMMAND, env=env), range(2)))
    assert [done.stdout for done in runs] == [f"hello\n{expected}"] * 2
    assert any("compiling" in done.stderr for done in runs)
    assert nnet(*COMMAND, env=env).stderr == ""


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """An empty cache, and a compiler that only notes its calls and hands back finished code."""
    code = read_cache_entry(cache_folder() / "kernels" / loader._cache_key("float64", False))
    calls = []
    monkeypatch.setattr(loader, "_compile", lambda *program: calls.append(program) or code)
    monkeypatch.setenv("NNET_CACHE", str(tmp_path))
    return calls


def test_a_damaged_entry_is_compiled_again(compiles, tmp_path):
    for _ in range(2):
        loader._load.__wrapped__("float64", False)
    assert len(compiles) == 1
    entry = tmp_path / "kernels" / loader._cache_key("float64", False)
    entry.write_bytes(entry.read_bytes()[:-5000] + bytes(5000))
    for _ in range(2):
        loader._load.__wrapped__("float64", False)
    assert len(compiles) == 2


def test_it_runs_with_nowhere_to_keep_the_kernels(compiles, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NNET_CACHE", str(tmp_path / "file" / "cache"))
    assert callable(loader._load.__wrapped__("float64", False))
    assert "cannot keep the kernels" in caplog.text


def test_a_mistake_in_a_kernel_is_named_with_its_file_and_line(nnet, tmp_path):
    package = tmp_path / "nnet"
    for part in "cli", "core":
        shutil.copytree(ROOT / part, package / part)
    (package / "__init__.py").touch()
    path = package / "core" / "kernels" / "layers" / "scale.py"
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines, "    store(layer.constants.data, layer.offset)\n"]))
    done = nnet(*COMMAND, env={"PYTHONPATH": str(tmp_path), "NNET_CACHE": str(tmp_path)})
    assert done.returncode == 1
    assert f"{path}, line {len(lines) + 1}: Unknown attribute 'offset'" in done.stderr


def test_every_module_imports_in_a_plain_interpreter():
    paths = [path.relative_to(ROOT).with_suffix("") for path in (ROOT / "core").rglob("*.py")]
    names = [".".join(("nnet", *path.parts)).removesuffix(".__init__") for path in paths]
    done = subprocess.run([sys.executable, "-c", f"import {', '.join(names)}"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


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


FEATURES = loader.processor()[1]
DENSE = "float32 and (plain_numpy or predictions_match)"
WITH_CONVOLUTIONS = f"({DENSE}) or (test_convolution.py and gradients_match)"


@pytest.mark.skipif("+avx2" not in FEATURES, reason="this processor lacks AVX2")
@pytest.mark.parametrize(
    ("name", "features", "tests"),
    [
        # Whichever size of tile the other tests miss. AVX-512's also work in AVX2's instructions.
        (
            "haswell",
            "+avx2,+fma" if "+avx512f" in FEATURES else "+avx512f,-avx512f,+avx2,+fma",
            WITH_CONVOLUTIONS,
        ),
        ("x86-64", "", DENSE),
    ],
)
def test_code_for_another_processor_passes_the_numerical_tests(name, features, tests):
    env = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    files = [f"tests/test_{part}.py" for part in ("training", "table_layers", "convolution")]
    command = [sys.executable, "-m", "pytest", "-qx", "--noconftest", *files, "-k", tests]
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
