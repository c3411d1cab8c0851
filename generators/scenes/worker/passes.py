"""Renders a view one frame and one view layer at a time.

Kubric renders two view layers together. With persistent data that corrupts the heap, so labels
and pictures are separate passes over a single layer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
import OpenEXR

from generators.scenes.settings import Quality
from generators.scenes.worker import light_sampling
from generators.scenes.worker.blender_view import BlenderView
from generators.scenes.worker.compositor import Compositor, RenderPasses, render_frame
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

    def __init__(self, view: BlenderView, gpu: bool = False) -> None:
        self.view, self.frames, self.scratch = view, view.arrangement.frames, Path(view.scratch_dir)
        self.scene = scene = view.blender_scene
        scene.view_layers.remove(scene.view_layers["AuxOutputs"])
        self.layer = scene.view_layers[0]
        self.layer.use_pass_vector = self.layer.use_pass_z = True
        scene.render.use_persistent_data = True
        scene.render.use_sequencer = scene.cycles.use_light_tree = scene.cycles.use_denoising = False
        # Flicker is itself second-order motion, and a seed for each frame triples it.
        scene.cycles.use_animated_seed = False
        self.device = find_gpu() if gpu else "CPU"
        self.compositor = Compositor(scene, view.arrangement.motion_blur, self.scratch)

    def geometry(self, first: int = 0) -> Iterator[Geometry]:
        """Labels from one unfiltered ray a pixel, whatever the materials are, from frame ``first`` on."""
        cycles = self.scene.cycles
        self._configure(Quality(samples=1, sunlit=False), labels=True)
        cycles.device, cycles.filter_width, cycles.max_bounces = "CPU", 0.01, 0
        self.layer.material_override = bpy.data.materials.new("labels")
        for planes in self._trace(100, first):
            # Blender's y points up, and both of its vectors point to the past.
            yield Geometry(
                forward=np.dstack([-planes["Vector.Z"], planes["Vector.W"]]),
                backward=np.dstack([planes["Vector.X"], -planes["Vector.Y"]]),
                depth=np.where(planes["Depth.Z"] < 1e9, planes["Depth.Z"], np.inf),
                mask=planes["IndexOB.X"].astype(np.uint8),
            )

    def pictures(self, quality: Quality, first: int = 0) -> Iterator[np.ndarray]:
        """``uint8`` RGB frames, in the solids' present materials, from frame ``first`` on."""
        cycles = self.scene.cycles
        self._configure(quality, labels=False)
        cycles.device, cycles.filter_width, cycles.max_bounces = self.device, 1.5, 8
        self.layer.material_override = None
        if quality.sunlit:
            light_sampling.coarsen_light(self.scene.world, self.view.arrangement.hdri, self.view.arrangement.hdri_turn)
            for solid in self.view.arrangement.solids:
                for material in solid.linked_objects[self.view].data.materials:
                    light_sampling.spare_light_rays(material)
        for planes in self._trace(200 if quality.fine else 100, first):
            stacks = (np.dstack([planes[f"{name}.{c}"] for c in channels]) for name, channels in PASS_CHANNELS.items())
            yield self.compositor.composite(RenderPasses(*stacks), quality)

    def _configure(self, quality: Quality, labels: bool) -> None:
        cycles = self.scene.cycles
        cycles.samples = quality.samples // 4 if quality.fine else quality.samples
        cycles.pixel_filter_type = "BOX" if quality.fine else "BLACKMAN_HARRIS"
        self.scene.world.cycles.sampling_method = "MANUAL" if quality.sunlit else "NONE"
        self.scene.world.update_tag()  # Or persistent data keeps the label pass's sky, and the sun goes missing.
        self.layer.use_pass_object_index, self.layer.cycles.denoising_store_passes = labels, not labels

    def _trace(self, percentage: int, first: int) -> Iterator[dict[str, np.ndarray]]:
        """Every pass of each frame, by channel."""
        for frame in self.frames[first:]:
            self.scene.frame_set(frame)
            self.scene.render.use_compositing, self.scene.render.resolution_percentage = False, percentage
            path = render_frame(self.scene, self.scratch / "traced", "OPEN_EXR_MULTILAYER")
            with OpenEXR.File(str(path), separate_channels=True) as file:
                planes = {name.partition(".")[2]: plane.pixels for name, plane in file.channels().items()}
            yield planes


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
