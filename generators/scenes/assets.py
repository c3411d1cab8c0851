"""Users' meshes, HDRIs and photographs, divided into splits that share no file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from generators.scenes import asset_manifest
from multiorder.errors import InputError
from multiorder.media import pictures

SUFFIXES = {"meshes": (".obj", ".glb"), "hdris": (".exr", ".hdr"), "photos": pictures.PICTURE_SUFFIXES}


@dataclass(frozen=True)
class Assets:
    """The assets of one split. Where a tuple is empty, the built-in ones serve."""

    meshes: tuple[str, ...] = ()
    """Paths, or ``member::archive`` for the assets of a Kubric manifest."""
    hdris: tuple[str, ...] = ()
    photos: tuple[str, ...] = ()
    fingerprint: str = "built-in"
    """Stands for the contents, so that a dataset may resume where the paths differ."""


def find_assets(
    split: str = "train",
    *,
    meshes: Path | None = None,
    hdris: Path | None = None,
    photos: Path | None = None,
    manifest: str | None = None,
) -> Assets:
    """List the files of ``split`` in the given folders and Kubric manifest."""
    folders = {"meshes": meshes, "hdris": hdris, "photos": photos}
    found = {kind: _by_content(folder, SUFFIXES[kind]) for kind, folder in folders.items() if folder}
    if manifest:
        listed = asset_manifest.list_meshes(manifest)
        found["meshes"] = found.get("meshes", {}) | {_hash(k.encode()): v for k, v in listed.items()}
    if not found:
        return Assets()
    keys = {kind: _split_keys(files, split, kind) for kind, files in found.items()}
    chosen = {kind: tuple(found[kind][key] for key in keys[kind]) for kind in found}
    return Assets(**chosen, fingerprint=_hash(repr(keys).encode())[:16])


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _by_content(folder: Path, suffixes: tuple[str, ...]) -> dict[str, str]:
    """Files by their hash, so that two copies of one file cannot land in different splits."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    paths = sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in suffixes and p.is_file())
    if not paths:
        raise InputError(f"{folder} holds no {' or '.join(suffixes)} file")
    return {_hash(path.read_bytes()): str(path.absolute()) for path in paths}


def _split_keys(files: Mapping[str, str], split: str, kind: str) -> list[str]:
    """A tenth each for validation and test; fewer than three files all go to training."""
    keys = sorted(files)
    held = max(1, len(keys) // 10) if len(keys) >= 3 else 0
    chosen = {"test": keys[:held], "validation": keys[held : 2 * held], "train": keys[2 * held :]}
    if not chosen[split]:
        raise InputError(f"a {split} split needs at least 3 different {kind}; found {len(keys)}")
    return chosen[split]
