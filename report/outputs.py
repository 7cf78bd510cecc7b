"""The folder that a report is written to.

A manifest there lists the digest of each file that nnet wrote. Only a file that still has its
listed digest is ever replaced or removed, so users' own files and edits are safe.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from ..core.errors import NnetError
from ..core.files import staged, write_atomically


@dataclass(frozen=True)
class Manifest:
    """`stamp` stands for all that the files were built from. It is empty while they change.

    `command` holds the arguments that built them.
    """

    stamp: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    command: Sequence[str] = ()


@dataclass(frozen=True)
class OutputFolder:
    """Where the report called `name` goes. Reports with different names can share a folder."""

    path: Path
    name: str

    @property
    def manifest_path(self) -> Path:
        return Path(self.path, f".nnet-{self.name}.json")

    def is_current(self, stamp: str) -> bool:
        """Whether every file is there, untouched, and was built from what `stamp` stands for."""
        manifest = self._manifest()
        return bool(stamp) and manifest.stamp == stamp and self._ours() == set(manifest.files)

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these files belongs to the user."""
        ours = self._ours()
        for name in names:
            if os.path.lexists(path := Path(self.path, name)) and name not in ours:
                raise NnetError(
                    f"{path} was not written by nnet, or has been changed since; "
                    "move it away, or choose another folder with --out"
                )

    def publish(
        self, files: Mapping[str, bytes], stamp: str = "", command: Sequence[str] = ()
    ) -> None:
        """Replace the report. Nothing changes until every new file is safely on disk."""
        digests = {name: sha256(content).hexdigest() for name, content in files.items()}
        Path(self.path).mkdir(parents=True, exist_ok=True)
        with FileLock(self.manifest_path.with_suffix(".lock")), ExitStack() as cleanup:
            changed = [name for name in files if self._digest(name) != digests[name]]
            self.check_free(changed)
            earlier = {name: [self._digest(name)] for name in self._ours()}
            temporaries = {}
            for name in changed:
                path = Path(self.path, name).resolve()  # A link stays a link.
                path.parent.mkdir(parents=True, exist_ok=True)
                temporaries[path] = cleanup.enter_context(staged(path, files[name]))

            # If this is killed midway, old and new files must both be known as nnet's.
            either = {name: [digest, *earlier.get(name, [])] for name, digest in digests.items()}
            self._record(Manifest("", earlier | either, command))
            for path, temporary in temporaries.items():
                temporary.replace(path)
            for name in earlier.keys() - files.keys():
                Path(self.path, name).unlink()
            final = {name: [digest] for name, digest in digests.items()}
            self._record(Manifest(stamp, final, command))

    def _ours(self) -> set[str]:
        files = self._manifest().files
        return {name for name, digests in files.items() if self._digest(name) in digests}

    def _digest(self, name: str) -> str:
        path = Path(self.path, name)
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        return sha256(path.read_bytes()).hexdigest() if inside and path.is_file() else "absent"

    def _manifest(self) -> Manifest:
        try:
            stored = json.loads(self.manifest_path.read_bytes())
            files = {name: [*digests] for name, digests in stored["files"].items()}
            return Manifest(stored["stamp"], files)
        except (FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
            return Manifest()

    def _record(self, manifest: Manifest) -> None:
        write_atomically(self.manifest_path, json.dumps(asdict(manifest), indent=1).encode())
