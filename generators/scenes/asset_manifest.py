"""Kubric asset manifests (GSO, ShapeNet): a JSON file beside one archive an asset."""

import json
import tarfile
from pathlib import Path

import fsspec

from multiorder.errors import InputError

SEPARATOR = "::"


def list_meshes(manifest: str) -> dict[str, str]:
    """Map each mesh's id to a ``member::archive`` reference."""
    address = _address(manifest)
    try:
        with fsspec.open(address) as file:
            document = json.load(file)
        beside = address.rpartition("/")[0]
        folder = str(document.get("data_dir", beside))
        if "://" not in folder and not Path(folder).is_absolute():
            folder = f"{beside}/{folder}"
        references = {
            name: entry["kwargs"]["render_filename"].removeprefix("{asset_dir}/")
            + SEPARATOR
            + _address(f"{folder}/{entry.get('path') or name + '.tar.gz'}")
            for name, entry in document["assets"].items()
            if entry["asset_type"] == "FileBasedObject"
        }
    except OSError as error:
        raise InputError(f"cannot open the asset manifest {manifest}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{manifest} is not a Kubric asset manifest: {error!r}") from error
    if not references:
        raise InputError(f"{manifest} lists no meshes")
    return references


def unpack(reference: str, scratch: Path) -> Path:
    """Return the mesh file that ``reference`` names, unpacking its archive if it has one."""
    member, separator, archive = reference.partition(SEPARATOR)
    if not separator:
        return Path(reference)
    try:
        with fsspec.open(archive) as file, tarfile.open(fileobj=file, mode="r|gz") as tar:
            # Debian 12's Python, which the image has, lacks extractall's safety filter.
            for entry in tar:
                target = (scratch / entry.name).resolve()
                if entry.isfile() and target.is_relative_to(scratch.resolve()) and (data := tar.extractfile(entry)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(data.read())
        # An archive is flat, or holds one folder named after the asset.
        return next(scratch.rglob(Path(member).name))
    except (FileNotFoundError, tarfile.TarError, EOFError, StopIteration) as error:
        raise InputError(f"cannot read {member} from {archive}: {error!r}") from error


def _address(location: str) -> str:
    """Public buckets are read over HTTPS, which needs no Google client."""
    if "://" not in location:
        return Path(location).absolute().as_posix()
    return location.replace("gs://", "https://storage.googleapis.com/", 1)
