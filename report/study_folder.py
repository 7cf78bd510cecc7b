"""The folder of a study, of a table or of images: its name, its records and its last word."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from .outputs import OutputFolder

RECORDS = ("model.npz", "results.json", "runs.csv", "test_predictions.csv")
REPORTS = ("report.pdf", "report.tex", "report.html")


def study_folder(source: object, out: str | PathLike[str] | None) -> OutputFolder:
    """Unless `out` names it, the folder is called after the file or folder that is studied."""
    if out is not None:
        return OutputFolder(Path(out), "report")
    name = "table"
    if isinstance(source, str | PathLike):
        path = Path(source)
        name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    return OutputFolder(Path(f"{name}-study"), "report")


def closing_lines(results: Mapping[str, Any]) -> list[str]:
    """From results.json: the headline, how the rows were divided, and each caution."""
    division = [results["division"]["text"]] if "division" in results else []
    cautions = [f"Caution: {caution['text']}" for caution in results["cautions"]]
    return [results["headline"], *division, *cautions]
