"""Finds what would fail a run, before anything is written."""

from pathlib import Path

import bpy

from generators.scenes.asset_manifest import SEPARATOR
from generators.scenes.assets import Assets
from generators.scenes.worker.imported import load_mesh
from generators.scenes.worker.passes import find_gpu
from generators.scenes.worker.shading import load_hdri
from multiorder.child import Report


def check(assets: Assets, gpu: bool, report: Report) -> None:
    """Open every local mesh and HDRI, and look for the GPU."""
    if gpu:
        find_gpu()
    for mesh in assets.meshes:
        if SEPARATOR not in mesh:
            load_mesh(Path(mesh).name, Path(mesh), z_up=False)
    for hdri in assets.hdris:
        if SEPARATOR not in hdri:
            bpy.data.images.remove(load_hdri(Path(hdri)))
