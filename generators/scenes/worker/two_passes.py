"""Traces objects and ground apart. The ground takes most of the time, and the objects have most of the noise."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

Planes = dict[str, np.ndarray]
PICKED = ("Vector", "Depth")
"""These passes are not weighted by what they cover."""


def trace_apart(scene: Any, solids: Sequence[Any], ground_samples: int, trace: Callable[[], Planes]) -> Planes:
    """What ``trace`` gives, with only ``ground_samples`` where the camera sees none of the ``solids``.

    Each part is hidden from the camera alone, so shadows and reflections stay whole.
    """
    others = [body for body in bpy.data.objects if body.type == "MESH" and body not in solids]
    # Not by ``samples`` itself, of whose change Cycles' pattern learns one render late.
    scene.cycles.sample_subset_length = ground_samples

    def part(with_solids: bool, with_ground: bool) -> None:
        scene.cycles.use_sample_subset = not with_solids
        scene.render.film_transparent = not with_ground
        for body in solids:
            body.is_holdout = not with_solids
        for body in others:
            body.visible_camera = with_ground

    part(with_solids=False, with_ground=True)
    ground = trace()
    part(with_solids=True, with_ground=False)
    objects = trace()
    part(with_solids=True, with_ground=True)
    return _joined(ground, objects)


def _joined(ground: Planes, objects: Planes) -> Planes:
    """The objects' share of each pixel is that of their own pass, which has more samples."""
    open_share, covered = (np.maximum(planes["Combined.A"], 1e-3) for planes in (ground, objects))
    share = np.where(ground["Combined.A"] < 1e-3, 1, objects["Combined.A"])
    return {
        name: np.where(share > 0.5, objects[name], ground[name])
        if name.startswith(PICKED)
        else (1 - share) / open_share * ground[name] + share / covered * objects[name]
        for name in ground
    }
