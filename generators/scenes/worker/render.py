"""Renders one scene's labels and variants into a folder."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import kubric as kb
import numpy as np
from scipy.spatial.transform import Rotation

from generators.scenes.assets import Assets
from generators.scenes.materials import Surface, draw_surface
from generators.scenes.occlusion import find_occlusion
from generators.scenes.settings import SceneSettings
from generators.scenes.worker.arrangement import Arrangement, arrange, focal_pixels
from generators.scenes.worker.asset_sampler import AssetSampler
from generators.scenes.worker.blender_view import BlenderView
from generators.scenes.worker.passes import Geometry, Passes
from generators.storage import layout
from multiorder import atomic

Write = Callable[[str, int, np.ndarray], None]


def render_scene(
    settings: SceneSettings, assets: Assets, gpu: bool, index: int, root: Path, advance: Callable[[float], None]
) -> dict[str, Any]:
    """Write what ``root`` lacks of scene ``index``, and return its record.

    ``advance`` counts pictures, and those that were there already as negative.
    """
    name = layout.scene_name(index)

    def write(folder: str, frame: int, array: np.ndarray) -> None:
        with atomic.replacing(layout.frame_path(root, folder, name, frame)) as scratch:
            scratch.write_bytes(layout.LABELS.get(folder, layout.PICTURES).encode(array))

    def written(folder: str) -> int:
        return next(frame for frame in count() if not layout.frame_path(root, folder, name, frame).exists())

    with tempfile.TemporaryDirectory() as scratch:
        arrangement = arrange(settings, settings.rng(index), AssetSampler(assets, settings.split, Path(scratch)))
        view = BlenderView(arrangement, Path(scratch))
        passes = Passes(view, gpu)
        surfaces = {}
        for variant in settings.variants:
            surfaces[variant] = assign_material(arrangement, settings, index, variant)
            advance(-(first := written(variant)))
            pictures = passes.pictures(settings.effort(variant), first, traced=partial(advance, 1))
            for frame, picture in enumerate(pictures, start=first):
                write(variant, frame, picture)
        # Last, since they are quick, and the first picture should tell how long the job will take.
        _write_labels(passes, arrangement.scene, write, written("occlusion"))
    return _record(arrangement, surfaces)


def assign_material(arrangement: Arrangement, settings: SceneSettings, index: int, variant: str) -> list[Surface]:
    """Give the solids the materials of ``variant``, drawn apart from the scene's own randomness."""
    rng = settings.rng(index).spawn(1)[0]
    surfaces = [draw_surface(variant, arrangement.preset.mix, rng) for _ in arrangement.solids]
    for solid, surface in zip(arrangement.solids, surfaces, strict=True):
        solid.assign_material(surface)
    return surfaces


def _write_labels(passes: Passes, scene: kb.Scene, write: Write, first: int) -> None:
    previous: Geometry | None = None
    for frame, now in enumerate(passes.geometry(first), start=first):
        sky = np.isinf(now.depth)
        sky_flow = partial(_sky_flow, scene, sky, frame)
        now.forward[sky], now.backward[sky] = sky_flow(frame + 1), sky_flow(frame - 1)
        write("mask", frame, now.mask)
        write("depth", frame, now.depth)
        if previous:
            write("flow", frame - 1, previous.forward)
            write("flow_backward", frame - 1, now.backward)
            write("occlusion", frame - 1, find_occlusion(previous.forward, previous.mask, now.backward, now.mask))
        previous = now


def _sky_flow(scene: kb.Scene, sky: np.ndarray, frame: int, other: int) -> np.ndarray:
    """Cycles gives the sky no motion. It is infinitely far, so it follows the camera's turn alone."""
    turns = scene.camera.keyframes["quaternion"]
    here, there = (Rotation.from_quat(np.array(turns[t], float), scalar_first=True) for t in (frame, other))
    offsets = np.argwhere(sky)[:, ::-1] - (np.array(scene.resolution) - 1) / 2
    focal = focal_pixels(scene)
    rays = np.column_stack([offsets * (1, -1), np.full(len(offsets), -focal)])
    moved = rays @ (there.inv() * here).as_matrix().T
    return np.asarray(focal * moved[:, :2] * (-1, 1) / moved[:, 2:] - offsets)


def _record(arrangement: Arrangement, surfaces: dict[str, list[Surface]]) -> dict[str, Any]:
    def poses(asset: kb.Object3D) -> dict[str, Any]:
        return {
            f"{trait}s": asset.get_values_over_time(trait, arrangement.frames).tolist()
            for trait in ("position", "quaternion")
        }

    scene = arrangement.scene
    return {
        "frames": len(arrangement.frames),
        "hdri": arrangement.hdri_name,
        "motion_blur": arrangement.motion_blur,
        "camera": {"focal_pixels": focal_pixels(scene), **poses(scene.camera)},
        "objects": [
            {
                "id": number + 1,
                "mesh": solid.mesh.name,
                "size": float(solid.scale[0]),
                "materials": {variant: asdict(drawn[number]) for variant, drawn in surfaces.items()},
                **poses(solid),
            }
            for number, solid in enumerate(arrangement.solids)
        ],
    }
