"""Set up the checkout's .venv, with the extras named as arguments. Does nothing if it is current.

This runs before anything is installed, so it uses the standard library alone.
"""

import fcntl
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"


def is_current(stamp: Path) -> bool:
    """A stamp holds the checkout's path, because a virtual environment does not survive a move."""
    return (
        stamp.exists()
        and stamp.stat().st_mtime > (ROOT / "pyproject.toml").stat().st_mtime
        and stamp.read_text() == f"{ROOT}\n"
    )


def install(stamp: Path, requirement: str) -> None:
    if is_current(stamp):
        return
    print("nnet: installing dependencies into .venv (once; about a minute)", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=True)
    pip = [str(VENV / "bin" / "python"), "-m", "pip", "install", "--quiet", "--editable"]
    subprocess.run([*pip, requirement], cwd=ROOT, check=True)
    stamp.write_text(f"{ROOT}\n")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("nnet: Python 3.11 or newer is needed; name one with PYTHON=/path/to/python")
    try:
        VENV.mkdir(exist_ok=True)
        with (VENV / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # An autograder may start many first runs at once.
            install(VENV / "installed-from", ".")
            for extra in sys.argv[1:]:
                install(VENV / f"installed-{extra}", f".[{extra}]")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"nnet: could not set up {VENV}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
