"""Set up the checkout's .venv: `make_venv.py [all | EXTRA ...]`. Installs only what is missing.

With no argument that is what training needs. `all` is what `pip install .` brings, and an extra
adds to that. This runs before anything is installed, so it uses the standard library alone.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("nnet: Python 3.11 or newer is needed; name one with PYTHON=/path/to/python")

import fcntl
import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
import venv
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "installed-from"
"""Tells ./nnet for which checkout, and which value of PYTHON, the set-up was finished."""
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
TRAINING = ("charset-normalizer", "filelock", "llvmlite", "numba", "numpy")

# An editable install by pip would need a package index, to fetch setuptools.
IMPORTER = '''\
"""Stands for the checkout: api/ is the package nnet, and the other folders lie within it."""
import sys
from importlib.util import module_from_spec, spec_from_file_location

folders = {folders!r}
spec = spec_from_file_location(
    "nnet", folders[0] + "/__init__.py", submodule_search_locations=folders
)
sys.modules["nnet"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["nnet"])
'''


def requirements(parts: list[str]) -> list[str]:
    if not parts:
        return [one for one in PROJECT["dependencies"] if _name(one) in TRAINING]
    extras = (PROJECT["optional-dependencies"][part] for part in parts if part != "all")
    return [one for group in (PROJECT["dependencies"], *extras) for one in group]


def is_met(requirement: str, path: list[str]) -> bool:
    """Whether `path` has a release within the bounds, which pyproject.toml gives as >= and <."""
    found = next(iter(distributions(name=_name(requirement), path=path)), None)
    return found is not None and all(
        (_release(found.version) >= _release(bound)) == (sign == ">=")
        for sign, bound in re.findall(r"(>=|<)([\d.]+)", requirement)
    )


def _name(requirement: str) -> str:
    return re.split("[<>]", requirement)[0]


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def ask_venv(expression: str) -> list[str]:
    code = f"import json, site, sys; print(); print(json.dumps({expression}))"
    answer = subprocess.check_output([PYTHON, "-P", "-c", code]).splitlines()[-1]
    return list(json.loads(answer))


def create() -> None:
    """Base .venv on this Python, and borrow its libraries if they are enough for training."""
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    for link in VENV.glob("bin/python*"):
        link.unlink()
    venv.create(VENV, symlinks=True)
    borrowed = Path(ask_venv("site.getsitepackages()")[0], "nnet-borrowed.pth")
    borrowed.unlink(missing_ok=True)
    if all(is_met(one, sys.path) for one in requirements([])):
        folders = [folder for folder in sys.path if folder.endswith("-packages")]
        borrowed.write_text("".join(f"{folder}\n" for folder in folders))


def install(wanted: list[str]) -> None:
    path = ask_venv("sys.path")
    if all(is_met(one, path) for one in wanted):
        return
    names = ", ".join(_name(one) for one in wanted if not is_met(one, path))
    print(f"nnet: installing {names} into .venv (once; about a minute)", file=sys.stderr)
    if not is_met("pip", path):
        subprocess.run([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
    # numba's newest release has no wheel for Intel Macs, and building it needs LLVM.
    options = ["--quiet", "--prefer-binary", "--disable-pip-version-check"]
    subprocess.run(
        [PYTHON, "-m", "pip", "install", *options, *wanted], stdout=sys.stderr, check=True
    )


def link_checkout() -> None:
    """Make `import nnet`, its version and .venv/bin/nnet refer to this checkout."""
    packages = Path(ask_venv("site.getsitepackages()")[0])
    record = packages / f"nnet-{PROJECT['version']}.dist-info"
    for earlier in set(packages.glob("nnet-*.dist-info")) - {record}:
        shutil.rmtree(earlier)
    record.mkdir(exist_ok=True)
    command = shlex.join([str(PYTHON), "-P", str(ROOT / "tools" / "launch.py")])
    metadata = f"Metadata-Version: 2.1\nName: nnet\nVersion: {PROJECT['version']}\n"
    _replace(record / "METADATA", metadata)
    _replace(packages / "nnet.py", IMPORTER.format(folders=[str(ROOT / "api"), str(ROOT)]))
    _replace(VENV / "bin" / "nnet", f'#!/bin/sh\nexec {command} "$@"\n', mode=0o755)


def _replace(path: Path, text: str, mode: int = 0o644) -> None:
    """In one step, since another nnet may be starting."""
    unfinished = path.with_name(f"{path.name}.tmp")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.chmod(mode)
    unfinished.replace(path)


def set_up(parts: list[str]) -> None:
    recorded = STAMP.read_text(encoding="utf-8").splitlines()[1:] if STAMP.exists() else []
    asked = os.environ.get("PYTHON")
    if not PYTHON.exists() or (asked and [asked] != recorded):
        STAMP.unlink(missing_ok=True)
        create()
        recorded = [asked or ""]
    install(requirements(parts))
    link_checkout()
    _replace(STAMP, f"{ROOT}\n{''.join(recorded)}\n")


def main() -> None:
    try:
        VENV.mkdir(exist_ok=True)
        with (VENV / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # An autograder may start many first runs at once.
            set_up(sys.argv[1:])
    except subprocess.CalledProcessError:
        sys.exit(f"nnet: could not set up {VENV}, for the reason above")
    except OSError as error:
        sys.exit(f"nnet: could not set up {VENV}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
