"""`nnet.study`, which does what the command of that name does."""

import html
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from .core.cautions import Caution
from .core.cores import count_jobs
from .core.errors import NnetError, notices, option
from .core.model import Model
from .core.readers import Reading
from .experiments.plan import KEYS, Plan, read_plan
from .experiments.runner import Runner, Threads
from .report.document import Options
from .report.study_folder import RECORDS, REPORTS, closing_lines, study_folder

FilePath = str | PathLike[str]
READING = tuple(one.name for one in fields(Reading) if one.name not in ("forgiving", *KEYS))


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A finished study. `results` holds results.json, and a notebook shows the report itself."""

    folder: Path
    model: Model
    results: Mapping[str, Any]
    html: str

    @property
    def headline(self) -> str:
        return str(self.results["headline"])

    @property
    def cautions(self) -> list[Caution]:
        stored = self.results["cautions"]
        return [Caution(one["kind"], tuple(one["columns"]), one["text"]) for one in stored]

    def __repr__(self) -> str:
        return "\n".join([*closing_lines(self.results), f"See {self.folder / 'report.pdf'}"])

    def _repr_html_(self) -> str | None:
        """In a frame, so that the report's styles and the notebook's leave each other alone."""
        if not self.html:  # A template that only LaTeX can typeset gives no web page.
            return None
        style = "width: 100%; height: 50em; border: 0; background: white"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def study(
    source: Any,
    target: str | None = None,
    *,
    out: FilePath | None = None,
    test: Any = None,
    ignore: str | Iterable[str] = (),
    labels: FilePath | None = None,
    test_labels: FilePath | None = None,
    size: int | str | None = None,
    config: FilePath | None = None,
    author: str = "",
    engine: str = "typst",
    template: FilePath | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Study:
    """Study a data frame, an array, a table's file or a folder of images, and write the report.

    `options` are the command's other flags, with underscores for hyphens: `effort="quick"`,
    `group="patient"`, `categorical=["zip"]`. A list sweeps a setting, as in `rate=[0.01, 0.1]`.
    """
    reading = {name: options.pop(name) for name in READING if name in options}
    plan = (read_plan(Path(config)) if config else Plan()).changed(options)
    report = Options(author, engine, Path(template) if template else None)
    folder, runner = study_folder(source, out), Runner(Threads(count_jobs(n_jobs)))
    folder.check_free([*REPORTS, *RECORDS])
    report.check()

    if labels or (isinstance(source, str | PathLike) and Path(source).is_dir()):
        from .experiments.images import study_images
        from .report import images

        _refuse({"target": target, "ignore": ignore, **reading}, "tables, not for images")
        pictured = study_images(source, labels, test, test_labels, size, plan, runner)
        model, files = pictured.model, images.build(pictured, report)
    else:
        from .experiments.study.sources import study_table
        from .report.study import build

        _refuse({"test_labels": test_labels, "size": size}, "images, not for tables")
        ignored = [ignore] if isinstance(ignore, str) else ignore
        result = study_table(source, test, target, ignored, Reading(**reading), plan, runner)
        model, files = result.model, build(result, report)
    folder.publish(files)
    done = Study(
        folder.path,
        model,
        json.loads(files["results.json"]),
        files.get("report.html", b"").decode(),
    )
    for caution in done.cautions:
        notices.warning(caution.text)
    return done


def _refuse(given: Mapping[str, Any], purpose: str) -> None:
    for name, value in given.items():
        if value:
            raise NnetError(f"{option(name)} is for {purpose}")
