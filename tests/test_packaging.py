import shutil
import subprocess
import sys
import zipfile

from conftest import ROOT

FOLDERS = ("api", "cli", "core", "data", "experiments", "report")


def test_the_wheel_holds_every_module_and_template_but_not_mnist(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__", ".*")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignore)
    sources = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-Pc", build], cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("nnet/")}
    wanted = (path.as_posix() for path in sources if "mnist" not in path.parts)
    assert packed == {f"nnet/{name.removeprefix('api/')}" for name in wanted}
