"""Files that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose contents become ``path`` on success. ``path`` must be new or empty."""
    require_empty(path)
    path = path.absolute()
    # An empty folder may be a mount point or someone's working folder, so it is filled, not replaced.
    home = path if path.exists() else next(folder for folder in path.parents if folder.exists())
    scratch = home / f".{uuid.uuid4().hex}.part"
    scratch.mkdir()
    try:
        yield scratch
        if home == path:
            for entry in list(scratch.iterdir()):
                entry.rename(path / entry.name)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def require_empty(path: Path) -> None:
    """Check, before the work starts, that an output folder would replace nothing."""
    if path.is_file() or any(path.glob("[!.]*")):
        raise InputError(f"{path} exists and is not an empty folder; choose another --out")
    _require_writable(path)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def require_new(path: Path, overwrite: bool = False) -> None:
    """Check, before the work starts, that an output file can be made and replaces nothing."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; name another file, or pass --overwrite")
    _require_writable(path.parent)


def _require_writable(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write in {folder}: {nearest} is not a writable folder")
