"""Runs a job in the ``generate`` image, and helps a job that finds itself in there."""

import codecs
import os
import socket
import sys
from pathlib import Path
from typing import Any

from multiorder.command import notice
from multiorder.errors import InputError, require_extra

INSIDE = "MULTIORDER_IN_CONTAINER"
"""The image sets this variable."""
DATA = "/data"
FOLDER_OPTIONS = ("meshes", "hdris", "photos")
NETWORK_SETTINGS = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "MULTIORDER_MIRROR")


def run_in_container(image: str, options: dict[str, Any]) -> int:
    """Run ``python -m generators`` with ``options`` in ``image``, and return its exit status."""
    require_extra("container", "docker")
    import docker

    out = Path(options["out"]).absolute()
    inside = options | {"out": DATA}
    mounts = [docker.types.Mount(DATA, str(out), type="bind")]
    folders = {name: Path(options[name]) for name in FOLDER_OPTIONS if options.get(name)}
    inside |= {name: f"/assets/{name}" for name in folders}
    from generators.scenes import asset_manifest

    manifests, remote = [], False
    for number, manifest in enumerate(options.get("manifest") or ()):
        if asset_manifest.is_remote(manifest):
            manifests.append(manifest)
            remote = True
        else:
            listed = asset_manifest.list_assets(manifest).values()
            remote |= any(asset_manifest.is_remote(place) for assets in listed for place in assets.values())
            folders[f"manifest{number}"] = Path(manifest).parent
            manifests.append(f"/assets/manifest{number}/{Path(manifest).name}")
    environment = {name: value for name, value in os.environ.items() if remote and name.upper() in NETWORK_SETTINGS}
    if remote:
        asset_manifest.cache().mkdir(parents=True, exist_ok=True)
        mounts.append(docker.types.Mount("/cache/multiorder/assets", str(asset_manifest.cache()), type="bind"))
        environment["XDG_CACHE_HOME"] = "/cache"
    for name, folder in folders.items():
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        mounts.append(docker.types.Mount(f"/assets/{name}", str(folder.absolute()), type="bind", read_only=True))
    try:
        client = docker.from_env()
        client.images.get(image)
        out.mkdir(parents=True, exist_ok=True)
        container = client.containers.create(
            image,
            _arguments(inside | {"manifest": manifests}),
            mounts=mounts,
            environment=environment,
            network_disabled=not remote,
            device_requests=[docker.types.DeviceRequest(count=-1, capabilities=[["gpu"]])]
            if options.get("gpu")
            else None,
        )
        try:
            container.start()
            for text in codecs.iterdecode(container.logs(stream=True, follow=True), "utf-8", "replace"):
                print(text, end="", file=sys.stderr, flush=True)
            return int(container.wait()["StatusCode"])
        finally:
            container.remove(force=True)
    except docker.errors.ImageNotFound as error:
        raise InputError(
            f"Docker has no image {image!r}. Build it: docker build -t {image} -f docker/Dockerfile ."
        ) from error
    except docker.errors.DockerException as error:
        raise InputError(f"cannot use Docker: {error}") from error


def _arguments(options: dict[str, Any]) -> list[str]:
    arguments = []
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                arguments.append(f"--{name}" if value is True else f"--{name}={value}")
    return arguments


def adopt_volume(out: Path) -> None:
    """Inside the image: become the owner of the mounted folder, or say how to get the data out."""
    folder = next(place for place in (out.absolute(), *out.absolute().parents) if place.exists())
    if not any(os.path.ismount(place) for place in (folder, *folder.parents) if place != place.parent):
        notice(
            f"No volume is mounted, so the dataset stays inside this container. To keep it, run with\n"
            f'  mkdir -p dataset && docker run -v "$PWD/dataset:{DATA}" generate ...\n'
            f"or, once this run ends (without --rm), copy it out with\n"
            f"  docker cp {socket.gethostname()}:{out.absolute()} dataset"
        )
    elif os.geteuid() == 0:
        owner = folder.stat()
        os.setgroups([])
        os.setgid(owner.st_gid)
        os.setuid(owner.st_uid)
