"""The bundled data sets. README.md in this folder credits their makers."""

from pathlib import Path

FOLDER = Path(__file__).parent
