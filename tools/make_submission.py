"""Write NETID_hw3.zip or NETID_hw5.zip: the sources, the launcher and the report."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = (
    *("nnet", "Makefile", "pyproject.toml", "README.md", "LICENSE"),
    *("data/*", "docs/*", "examples/*"),
    *(f"{folder}/**/*" for folder in ("cli", "core", "experiments", "report", "tools")),
)
"""MNIST is left out, being larger than many courses accept."""
SIGNATURE = b"Written by nnet's make submission"


def build_report(homework: str, flags: list[str], manifest: Path) -> None:
    """With no flags, keep those of the last report, so that its data and author are handed in."""
    command = [homework, *flags]
    if not flags and manifest.exists():
        command = json.loads(manifest.read_bytes())["command"] or command
    if status := subprocess.call([str(ROOT / "nnet"), *command, "--out", "."], cwd=ROOT):
        sys.exit(status)


def members(manifest: Path) -> list[Path]:
    report = [ROOT / name for name in json.loads(manifest.read_bytes())["files"]]
    sources = [path for pattern in SOURCES for path in sorted(ROOT.glob(pattern))]
    return [p for p in (*sources, manifest, *report) if p.is_file() and p.suffix != ".pyc"]


def main(netid: str, homework: str, *flags: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", netid):
        sys.exit("nnet: error: give your NetID, as in: make submission NETID=abc")
    if homework not in ("hw3", "hw5"):
        sys.exit("nnet: error: HW must be hw3 or hw5")
    manifest = ROOT / f".nnet-{homework}.json"
    target = ROOT / f"{netid}_{homework}.zip"
    if target.exists() and not target.read_bytes().endswith(SIGNATURE):
        sys.exit(f"nnet: error: {target.name} was not written by nnet; move it away")
    build_report(homework, list(flags), manifest)
    unfinished = target.with_name(f".nnet-{target.name}.tmp")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = SIGNATURE
        for path in members(manifest):
            archive.write(path, path.relative_to(ROOT))
    unfinished.replace(target)
    print(f"nnet: wrote {target.name}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
