"""Files that appear whole or not at all."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from multiorder.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with ``path``'s suffix, and move it into place on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _exclusive(path: Path) -> Iterator[Path]:
    """Keep other runs from ``path``, and yield a hidden name of this run's own, on the same disk."""
    path = path.resolve()
    # An empty folder may be a mount point or someone's working folder, so it is filled, not replaced.
    home = next(folder for folder in (path, *path.parents) if folder.is_dir())
    name = hashlib.sha256(bytes(path)).hexdigest()[:16]
    lock = FileLock(home / f".{name}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another run is writing {path}; wait for it, or choose another --out") from error
    try:
        yield home / f".{name}.part"
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def new_folder(path: Path, replace: bool = False) -> Iterator[Path]:
    """Yield a scratch folder, whose contents become ``path`` on success.

    ``path`` must be new or empty, unless what it holds under the same names is to be replaced.
    """
    check = _require_writable if replace else require_empty
    check(path)
    with _exclusive(path) as scratch:
        shutil.rmtree(scratch, ignore_errors=True)  # What a killed run left.
        scratch.mkdir()
        try:
            yield scratch
            check(path)
            if path.exists():
                for entry in list(scratch.iterdir()):
                    if (path / entry.name).is_dir():
                        (path / entry.name).rename(scratch / f".old-{entry.name}")
                    entry.replace(path / entry.name)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                scratch.rename(path)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def reserved(paths: Iterable[Path], overwrite: bool = False) -> Iterator[None]:
    """Meanwhile no other run may write these files. They are checked to be writable, and to replace nothing."""
    with ExitStack() as stack:
        for path in paths:
            if path.is_dir():
                raise InputError(f"{path} is a folder; name a file")
            _require_writable(path.parent)
            stack.enter_context(_exclusive(path))
            if path.exists() and not overwrite:
                raise InputError(f"{path} exists; name another file, or pass --overwrite")
        yield


def require_empty(path: Path) -> None:
    """Check, before the work starts, that an output folder would replace nothing."""
    if path.is_file() or any(path.glob("[!.]*")):
        raise InputError(f"{path} exists and is not an empty folder; choose another --out")
    _require_writable(path)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _require_writable(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write in {folder}: {nearest} is not a writable folder")
