"""Running the programs that typeset."""

import os
import subprocess
from pathlib import Path


def run(
    command: list[str], folder: Path | None = None, stdin: str = "", **variables: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def one_line(text: str) -> str:
    return " ".join(text.split())[:200]
