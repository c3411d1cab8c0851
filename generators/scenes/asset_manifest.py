"""Kubric asset manifests (GSO, ShapeNet, HDRI Haven): a JSON file beside one archive an asset."""

import hashlib
import json
import os
import tarfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from multiorder import atomic
from multiorder.download import download, read_remote
from multiorder.errors import InputError

SEPARATOR = "::"
PAPER = ("gs://kubric-public/assets/GSO/GSO.json", "gs://kubric-public/assets/HDRI_haven/HDRI_haven.json")
"""The scanned objects and the panoramas of the paper's scenes."""


def cache() -> Path:
    """Where archives are unpacked, once each."""
    return platformdirs.user_cache_path("multiorder") / "assets"


def list_assets(manifest: str) -> dict[str, dict[str, str]]:
    """The ``meshes`` and ``hdris`` of a manifest: for each id, an ``id::member::archive`` reference."""
    address = _address(manifest)
    found: dict[str, dict[str, str]] = {}
    try:
        document = json.loads(read_remote(address) if is_remote(address) else Path(address).read_bytes())
        beside = address.rpartition("/")[0]
        folder = str(document.get("data_dir", beside))
        if "://" not in folder and not Path(folder).is_absolute():
            folder = f"{beside}/{folder}"
        for name, entry in document["assets"].items():
            is_mesh = entry["asset_type"] == "FileBasedObject"
            member = entry["kwargs"]["render_filename"] if is_mesh else entry.get("kwargs", {}).get("filename", "")
            if is_mesh or member.lower().endswith((".hdr", ".exr")):
                parts = (
                    name,
                    member.removeprefix("{asset_dir}/"),
                    _address(f"{folder}/{entry.get('path') or name + '.tar.gz'}"),
                )
                found.setdefault("meshes" if is_mesh else "hdris", {})[name] = SEPARATOR.join(parts)
    except FileNotFoundError as error:
        raise InputError(f"cannot open the asset manifest {manifest}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{manifest} is not a Kubric asset manifest: {error!r}") from error
    if not found:
        raise InputError(f"{manifest} lists no meshes and no panoramas")
    return found


def is_remote(reference: str) -> bool:
    """Whether a manifest or an asset has to be downloaded."""
    return "://" in reference.replace("file://", "")


def unpack(reference: str) -> tuple[str, Path]:
    """The name and the file of an asset, be it a plain path or in a manifest's archive."""
    if SEPARATOR not in reference:
        return Path(reference).name, Path(reference)
    name, member, archive = reference.split(SEPARATOR, 2)
    try:
        stamp = None if is_remote(archive) else (Path(archive).stat().st_mtime_ns, Path(archive).stat().st_size)
        folder = cache() / hashlib.sha256(repr((archive, stamp)).encode()).hexdigest()[:24]
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _extract(archive, folder)
        # An archive is flat, or holds one folder named after the asset.
        return name, next(folder.rglob(Path(member).name))
    except (FileNotFoundError, tarfile.TarError, EOFError, StopIteration) as error:
        raise InputError(f"cannot read {member} from {archive}: {error!r}") from error


def _extract(archive: str, folder: Path) -> None:
    copy = folder.with_suffix(".tar.gz")
    try:
        with (
            atomic.new_folder(folder) as scratch,
            tarfile.open(download(archive, copy) if is_remote(archive) else archive, "r|gz") as tar,
        ):
            # Debian 12's Python, which the image has, lacks extractall's safety filter.
            for entry in tar:
                target = (scratch / entry.name).resolve()
                if entry.isfile() and target.is_relative_to(scratch.resolve()) and (data := tar.extractfile(entry)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(data.read())
    finally:
        copy.unlink(missing_ok=True)


def _address(location: str) -> str:
    """Public buckets are read over HTTPS, which needs no Google client, or from ``MULTIORDER_MIRROR``."""
    if not is_remote(location):
        return Path(location.removeprefix("file://")).absolute().as_posix()
    buckets = os.environ.get("MULTIORDER_MIRROR") or "https://storage.googleapis.com"
    return location.replace("gs://", f"{buckets.rstrip('/')}/", 1)
