"""Finished runs, stored under a key that covers their data, their recipe and the code."""

import hashlib
import io
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..core.errors import NnetError, notices
from ..core.files import SEAL_BYTES, cache_folder, digest_files, read_cache_entry, write_cache_entry
from ..core.model_file.networks import Matrices, restore, store
from .runs import Run, Trial

SOURCE = Path(__file__).parent.parent
DEFAULT_MEGABYTES = 1000
HEADROOM = 0.1
"""Trimming leaves this share of the limit free, so that the folder is seldom measured."""
BLOCK_BYTES = 4096
ENTRY_NAME = re.compile("[0-9a-f]{64}")
"""Any other file in the folder is not ours to drop."""


@cache
def code_digest() -> str:
    """Covers all the source that decides what a run holds."""
    # The order is the same on every system, since a cluster's machines compare their digests.
    core = sorted((SOURCE / "core").rglob("*.py"), key=Path.as_posix)
    return digest_files([*core, SOURCE / "experiments/runs.py", SOURCE / "experiments/cache.py"])


def trial_key(trial: Trial) -> str:
    return hashlib.sha256(repr((code_digest(), np.__version__, trial.digest)).encode()).hexdigest()


def size_limit() -> float:
    """In bytes."""
    text = os.environ.get("NNET_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not text.isdecimal():
        raise NnetError(f"NNET_CACHE_MB must be a whole number, not {text!r}")
    return int(text) * 1e6


@dataclass
class RunCache:
    """Entries are sealed and written atomically, so any number of studies can share a folder.

    Past `limit` bytes, the entries that were used longest ago are dropped.
    """

    folder: Path = field(default_factory=lambda: cache_folder() / "runs")
    limit: float = field(default_factory=size_limit)
    _room: float = field(default=0, init=False)
    """What may be written before the folder is measured again."""
    _has_complained: bool = field(default=False, init=False)

    def get(self, trial: Trial) -> Run | None:
        entry = self.folder / trial_key(trial)
        if (content := read_cache_entry(entry)) is None:
            return None
        with suppress(OSError):
            os.utime(entry)
        return _decode(trial, content)

    def put(self, trial: Trial, run: Run) -> None:
        content = _encode(run)
        size = _on_disk(SEAL_BYTES + len(content))
        if size > (1 - HEADROOM) * self.limit:
            return  # It would push out every other entry, and then itself.
        try:
            write_cache_entry(self.folder / trial_key(trial), content)
            self._room -= size
            if self._room < 0:
                self._trim()
        except OSError as error:
            if not self._has_complained:
                notices.warning(f"cannot keep finished runs in {self.folder}: {error.strerror}")
            self._has_complained = True

    def _trim(self) -> None:
        entries = []
        for name in filter(ENTRY_NAME.fullmatch, os.listdir(self.folder)):  # noqa: PTH208
            with suppress(FileNotFoundError):  # Another study may be trimming too.
                facts = (self.folder / name).stat()
                entries.append((facts.st_mtime_ns, _on_disk(facts.st_size), name))
        total = 0
        for _, size, name in sorted(entries, reverse=True):
            total += size
            if total > (1 - HEADROOM) * self.limit:
                (self.folder / name).unlink(missing_ok=True)
        self._room = HEADROOM * self.limit


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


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
