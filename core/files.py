"""Writing files so that a crash or a full disk never leaves half of one."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

SEAL_BYTES = hashlib.sha256().digest_size


@contextmanager
def staged(path: Path, content: bytes) -> Iterator[Path]:
    """A complete temporary copy of `content` beside `path`, to be renamed over it.

    It has the permissions of the file that it replaces, from before it holds anything.
    """
    temporary = path.with_name(f".nnet-{os.urandom(8).hex()}.tmp")
    try:
        try:
            earlier = path.stat() if path.exists() else None
            opener = partial(os.open, mode=0o600 if earlier else 0o666)
            with open(temporary, "xb", opener=opener) as file:
                if earlier:
                    _take_after(temporary, earlier)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def _take_after(path: Path, earlier: os.stat_result) -> None:
    # Only root can give a file away, and some file systems know no owners or modes.
    for owner in (-1, earlier.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(path, owner, earlier.st_gid)
    with suppress(OSError):
        path.chmod(earlier.st_mode & 0o777)


def write_atomically(path: Path, content: bytes) -> None:
    """A symbolic link stays one: the file that it points to is written."""
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    with staged(path, content) as temporary:
        temporary.replace(path)


def cache_folder() -> Path:
    """$NNET_CACHE, or nnet's folder in the user's cache."""
    if chosen := os.environ.get("NNET_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nnet"


def write_cache_entry(path: Path, content: bytes) -> None:
    """Store `content` with a seal, in a folder that only this user can enter."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with staged(path, _seal(path, content) + content) as temporary:
        temporary.replace(path)


def read_cache_entry(path: Path) -> bytes | None:
    """The stored content, or None if the entry is absent, unreadable or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    seal, content = stored[:SEAL_BYTES], stored[SEAL_BYTES:]
    return content if seal == _seal(path, content) else None


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def digest_files(paths: Iterable[Path]) -> str:
    """SHA-256 over the contents of several files, in the order given."""
    combined = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()


def digest_by_name(paths: Iterable[Path]) -> dict[str, str]:
    """Each file's own SHA-256, as sha256sum prints it."""
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
