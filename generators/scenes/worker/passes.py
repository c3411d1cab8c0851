"""Renders a view one frame and one view layer at a time.

Kubric renders two view layers together. With persistent data that corrupts the heap, so labels
and pictures are separate passes over a single layer.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np
import OpenEXR

from generators.scenes.settings import Quality
from generators.scenes.worker import light_reuse, light_sampling
from generators.scenes.worker.blender_view import BlenderView
from generators.scenes.worker.compositor import Compositor, RenderPasses, render_frame, vector_flow
from generators.scenes.worker.two_passes import trace_apart
from multiorder.errors import InputError

PASS_CHANNELS = {
    "Combined": "RGB",
    "Denoising Albedo": "RGB",
    "Denoising Normal": "XYZ",
    "Vector": "XYZW",
    "Depth": "Z",
}
"""The passes that make a ``RenderPasses``, and their channels."""


@dataclass(frozen=True)
class Geometry:
    """What the ray through each pixel's centre meets first."""

    forward: np.ndarray
    backward: np.ndarray
    depth: np.ndarray
    """Metres along the camera's axis; infinite on the sky."""
    mask: np.ndarray


class Passes:
    """Takes over a view's render settings."""

    def __init__(self, view: BlenderView, gpu: bool = False, seed: int = 0) -> None:
        self.seed = seed
        self.view, self.frames, self.scratch = view, view.arrangement.frames, Path(view.scratch_dir)
        self.scene = scene = view.blender_scene
        scene.view_layers.remove(scene.view_layers["AuxOutputs"])
        self.layer = scene.view_layers[0]
        self.layer.use_pass_vector = self.layer.use_pass_z = True
        scene.render.use_persistent_data = True
        scene.render.use_sequencer = scene.cycles.use_light_tree = scene.cycles.use_denoising = False
        # Flicker is itself second-order motion, and a new seed for each frame triples it.
        scene.cycles.use_animated_seed = False
        self.device = find_gpu() if gpu else "CPU"
        self.compositor = Compositor(scene, view.arrangement.motion_blur, self.scratch)

    def geometry(self, first: int = 0) -> Iterator[Geometry]:
        """Labels from one unfiltered ray a pixel, whatever the materials are, from frame ``first`` on."""
        for planes in self._centres(first):
            vector = _stack(planes, "Vector")
            yield Geometry(
                forward=vector_flow(vector, forward=True),
                backward=vector_flow(vector, forward=False),
                depth=np.where(planes["Depth.Z"] < 1e9, planes["Depth.Z"], np.inf),
                mask=planes["IndexOB.X"].astype(np.uint8),
            )

    def pictures(
        self, quality: Quality, first: int = 0, traced: Callable[[], None] = lambda: None
    ) -> Iterator[np.ndarray]:
        """``uint8`` RGB frames, in the solids' present materials, from frame ``first`` on.

        ``traced`` is called once for each, when its rays are in. With reused light, that is some frames ahead.
        """
        # No half pixel lies on a pixel's centre. These come first, since each change of pass makes Cycles start anew.
        exact_blur = quality.fine and self.compositor.motion_blur > 0
        for frame, planes in enumerate(self._centres(first) if exact_blur else (), first):
            np.savez(self.scratch / f"{frame}.npz", vector=_stack(planes, "Vector"), depth=_stack(planes, "Depth"))
        self._light(quality)
        kept: dict[int, RenderPasses] = {}
        for frame in self.frames[first:]:
            window = light_reuse.window(frame, len(self.frames)) if quality.reuse else [frame]
            kept = {other: kept[other] for other in window if other in kept}
            for other in sorted(set(window) - set(kept)):
                kept[other] = self._denoised(other, quality)
                if other >= first:
                    traced()
            exposure = self.scene.view_settings.exposure
            passes = light_reuse.pooled(kept, frame, exposure) if quality.reuse else kept[frame]
            centres = dict(np.load(self.scratch / f"{frame}.npz")) if exact_blur else {}
            yield self.compositor.composite(passes, quality, centres)

    def _centres(self, first: int) -> Iterator[dict[str, np.ndarray]]:
        """The passes of one unfiltered ray a pixel."""
        cycles = self.scene.cycles
        self._configure(Quality(samples=1, sunlit=False), labels=True)
        cycles.device, cycles.filter_width, cycles.max_bounces, cycles.seed = "CPU", 0.01, 0, self.seed
        self.layer.material_override = bpy.data.materials.new("labels")
        return (self._trace(frame, 100) for frame in self.frames[first:])

    def _light(self, quality: Quality) -> None:
        """Make ready to trace pictures."""
        cycles = self.scene.cycles
        self._configure(quality, labels=False)
        cycles.device, cycles.filter_width, cycles.max_bounces = self.device, 1.5, quality.bounces
        self.layer.material_override = None
        if quality.sunlit:
            arrangement = self.view.arrangement
            light_sampling.coarsen_light(self.scene.world, arrangement.hdri, arrangement.hdri_turn, quality.sharp_gloss)
            for solid in arrangement.solids:
                for material in solid.linked_objects[self.view].data.materials:
                    light_sampling.spare_light_rays(material)

    def _denoised(self, frame: int, quality: Quality) -> RenderPasses:
        period = light_reuse.FRAMES if quality.reuse else 1
        self.scene.cycles.seed = self.seed * period + frame % period
        trace = partial(self._trace, frame, 200 if quality.fine else 100)
        if quality.ground_samples:
            solids = [solid.linked_objects[self.view] for solid in self.view.arrangement.solids]
            planes = trace_apart(self.scene, solids, quality.ground_samples // quality.parts, trace)
        else:
            planes = trace()
        return self.compositor.denoise(RenderPasses(*(_stack(planes, name) for name in PASS_CHANNELS)), quality)

    def _configure(self, quality: Quality, labels: bool) -> None:
        cycles = self.scene.cycles
        cycles.samples = quality.samples // quality.parts
        cycles.use_adaptive_sampling, cycles.adaptive_threshold = quality.enough > 0, quality.enough
        cycles.adaptive_min_samples = 1
        cycles.pixel_filter_type = "BOX" if quality.fine else "BLACKMAN_HARRIS"
        self.scene.world.cycles.sampling_method = "MANUAL" if quality.sunlit else "NONE"
        self.scene.world.update_tag()  # Or persistent data keeps the label pass's sky, and the sun goes missing.
        self.layer.use_pass_object_index, self.layer.cycles.denoising_store_passes = labels, not labels

    def _trace(self, frame: int, percentage: int) -> dict[str, np.ndarray]:
        """Every pass of a frame, by channel."""
        self.scene.frame_set(frame)
        self.scene.render.use_compositing, self.scene.render.resolution_percentage = False, percentage
        path = render_frame(self.scene, self.scratch / "traced", "OPEN_EXR_MULTILAYER")
        with OpenEXR.File(str(path), separate_channels=True) as file:
            return {name.partition(".")[2]: plane.pixels for name, plane in file.channels().items()}


def _stack(planes: dict[str, np.ndarray], name: str) -> np.ndarray:
    """One of ``PASS_CHANNELS``, as ``(H, W, channels)``."""
    return np.dstack([planes[f"{name}.{channel}"] for channel in PASS_CHANNELS[name]])


def find_gpu() -> str:
    """Enable every GPU of the first backend that has one."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    for backend, *_ in preferences.get_device_types(bpy.context)[1:]:
        devices = preferences.get_devices_for_type(backend)
        if any(device.type == backend for device in devices):
            preferences.compute_device_type = backend
            for device in devices:
                device.use = device.type == backend
            return "GPU"
    raise InputError("--gpu was given, but Cycles finds no GPU")
