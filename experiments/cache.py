"""Finished runs, stored under a key that covers their data, their recipe and the code."""

import hashlib
import io
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..core import recipe as core_module
from ..core.errors import notices
from ..core.files import cache_folder, digest_files, read_cache_entry, write_cache_entry
from ..core.model_file.networks import Matrices, restore, store
from . import runs as runs_module
from .runs import Run, Trial


@cache
def code_digest() -> str:
    """Covers all the source that decides what a run holds."""
    core = sorted(Path(core_module.__file__).parent.rglob("*.py"))
    return digest_files([*core, Path(runs_module.__file__), Path(__file__)])


def trial_key(trial: Trial) -> str:
    return hashlib.sha256(repr((code_digest(), np.__version__, trial.digest)).encode()).hexdigest()


@dataclass
class RunCache:
    """Entries are sealed and written atomically, so any number of studies can share a folder."""

    folder: Path = field(default_factory=lambda: cache_folder() / "runs")
    _has_complained: bool = field(default=False, init=False)

    def get(self, trial: Trial) -> Run | None:
        content = read_cache_entry(self.folder / trial_key(trial))
        return None if content is None else _decode(trial, content)

    def put(self, trial: Trial, run: Run) -> None:
        try:
            write_cache_entry(self.folder / trial_key(trial), _encode(run))
        except OSError as error:
            if not self._has_complained:
                notices.warning(f"cannot keep finished runs in {self.folder}: {error.strerror}")
            self._has_complained = True


def _encode(run: Run) -> bytes:
    """A line of JSON, then the large arrays one after another in NumPy's format."""
    matrices: Matrices = {}
    facts = {
        "seconds": run.seconds,
        "failure": run.failure,
        "checkpoints": run.checkpoints,
        "errors": {name: errors.tolist() for name, errors in run.errors.items()},
        "scored": list(run.scores),
        "chosen": run.chosen,
        "network": run.network and store(run.network, matrices),
        "matrices": list(matrices),
    }
    stream = io.BytesIO()
    stream.write(json.dumps(facts).encode() + b"\n")
    for array in run.losses, *run.scores.values(), *matrices.values():
        np.save(stream, array)
    return stream.getvalue()


def _decode(trial: Trial, content: bytes) -> Run:
    stream = io.BytesIO(content)
    facts = json.loads(stream.readline())
    losses = np.load(stream)
    scores = {name: np.load(stream) for name in facts["scored"]}
    matrices = {name: np.load(stream) for name in facts["matrices"]}
    return Run(
        recipe=trial.recipe,
        seconds=facts["seconds"],
        losses=losses,
        checkpoints=tuple(facts["checkpoints"]),
        errors={name: np.array(errors) for name, errors in facts["errors"].items()},
        scores=scores,
        network=facts["network"] and restore(facts["network"], matrices).members[0],
        failure=facts["failure"],
        chosen=facts["chosen"],
    )
