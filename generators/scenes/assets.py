"""Users' meshes, HDRIs and photographs, divided into splits that share no file."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generators.scenes import asset_manifest
from generators.scenes.companions import companions
from generators.settings import SPLITS
from multiorder.command import notice
from multiorder.download import sha256
from multiorder.errors import InputError
from multiorder.media import pictures

SUFFIXES = {"meshes": (".obj", ".glb"), "hdris": (".exr", ".hdr"), "photos": pictures.PICTURE_SUFFIXES}
VERSION = 2
"""Counts the changes to how assets are divided and read. A dataset is never continued by another version."""


class _Asset(NamedTuple):
    location: str
    split: str


@dataclass(frozen=True)
class Assets:
    """The assets of one split. Where a tuple is empty, the built-in ones serve."""

    meshes: tuple[str, ...] = ()
    """Paths, or ``id::member::archive`` for the assets of a Kubric manifest."""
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
    manifest: str | Sequence[str] | None = None,
) -> Assets:
    """List the user's assets of one split.

    Args:
        split: ``train``, ``validation`` or ``test``.
        meshes: A folder of OBJ and GLB files.
        hdris: A folder of EXR and HDR panoramas.
        photos: A folder of photographs.
        manifest: The path or address of a Kubric asset manifest, or several.

    Returns:
        What ``generate`` takes as ``assets``.
    """
    folders = {"meshes": meshes, "hdris": hdris, "photos": photos}
    found = {kind: _by_content(folder, SUFFIXES[kind]) for kind, folder in folders.items() if folder}
    for address in [manifest] if isinstance(manifest, str) else manifest or ():
        for kind, listed in asset_manifest.list_assets(address).items():
            keyed = {_hash(name.encode()): place for name, place in listed.items()}
            found[kind] = found.get(kind, {}) | {key: _Asset(place, _lot(key)) for key, place in keyed.items()}
    if not found:
        return Assets()
    keys = {kind: _split_keys(files, split, kind) for kind, files in found.items()}
    chosen = {kind: tuple(found[kind][key].location for key in keys[kind]) for kind in found}
    local = [Path(mesh) for mesh in chosen.get("meshes", ()) if asset_manifest.SEPARATOR not in mesh]
    textures = [sha256(file) for mesh in local for file in companions(mesh)]
    return Assets(**chosen, fingerprint=_hash(repr((VERSION, keys, textures)).encode())[:16])


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _lot(key: str) -> str:
    """The split that a hash falls to: a tenth each to test and validation."""
    return {0: "test", 1: "validation"}.get(int(key, 16) % 10, "train")


def _by_content(folder: Path, suffixes: tuple[str, ...]) -> dict[str, _Asset]:
    """Files by their hash, so that two copies of one file cannot land in different splits."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    paths = sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in suffixes and p.is_file())
    if not paths:
        raise InputError(f"{folder} holds no {' or '.join(suffixes)} file")
    found = {}
    for path in paths:
        key, parents = sha256(path), (part.lower() for part in path.relative_to(folder).parts[:-1])
        found[key] = _Asset(str(path.absolute()), next((part for part in parents if part in SPLITS), _lot(key)))
    return found


def _split_keys(files: Mapping[str, _Asset], split: str, kind: str) -> list[str]:
    """An asset's split depends on itself alone. Only where that leaves none to train on do they all train."""
    remedy = "To decide their splits yourself, put them in subfolders named train, validation and test"
    if all(asset.split != "train" for asset in files.values()):
        if split != "train":
            raise InputError(f"{len(files)} {kind} are too few to hold any out for {split}. {remedy}")
        notice(f"Your {kind} are all used for training, though among more they would be held out. {remedy}")
        return sorted(files)
    if not (chosen := sorted(key for key, asset in files.items() if asset.split == split)):
        raise InputError(f"none of the {len(files)} {kind} falls to {split}, as one in ten does. {remedy}")
    return chosen
