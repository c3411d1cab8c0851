"""Renders a stage one frame and one view layer at a time.

Kubric renders two view layers together. With persistent data that corrupts the heap, so labels
and pictures are separate passes over a single layer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import cv2
import numpy as np
import OpenEXR

from generators import formats
from generators.errors import InputError
from generators.scenes.settings import Quality
from generators.scenes.worker.stage import Stage


@dataclass(frozen=True)
class Geometry:
    """What the ray through each pixel's centre meets first."""

    forward: np.ndarray
    backward: np.ndarray
    depth: np.ndarray
    """Metres along the camera's axis; infinite on the sky."""
    mask: np.ndarray


class Passes:
    """Takes over a stage's render settings."""

    def __init__(self, stage: Stage, gpu: bool = False) -> None:
        self.frames = stage.arrangement.frames
        self.motion_blur = stage.arrangement.motion_blur
        self.scratch = Path(stage.scratch_dir)
        self.scene = scene = stage.blender_scene
        scene.view_layers.remove(scene.view_layers["AuxOutputs"])
        self.layer = scene.view_layers[0]
        scene.render.use_persistent_data = True
        scene.render.use_sequencer = False
        scene.cycles.use_light_tree = False
        # Flicker is itself second-order motion, and a seed for each frame triples it.
        scene.cycles.use_animated_seed = False
        self.device = find_gpu() if gpu else "CPU"
        self._set_up_blur()

    def geometry(self) -> Iterator[Geometry]:
        """Labels from one unfiltered ray a pixel, whatever the materials are."""
        cycles = self.scene.cycles
        self._configure(Quality(samples=1, threshold=0), labels=True)
        cycles.device, cycles.filter_width, cycles.max_bounces = "CPU", 0.01, 0
        self.scene.world.cycles.sampling_method = "NONE"
        self.layer.material_override = bpy.data.materials.new("labels")
        for path in self._render("OPEN_EXR_MULTILAYER", "exr"):
            with OpenEXR.File(str(path), separate_channels=True) as file:
                planes = {name.partition(".")[2]: plane.pixels for name, plane in file.channels().items()}
            # Blender's y points up, and both of its vectors point to the past.
            yield Geometry(
                forward=np.dstack([-planes["Vector.Z"], planes["Vector.W"]]),
                backward=np.dstack([planes["Vector.X"], -planes["Vector.Y"]]),
                depth=np.where(planes["Depth.Z"] < 1e9, planes["Depth.Z"], np.inf),
                mask=planes["IndexOB.X"].astype(np.uint8),
            )

    def pictures(self, quality: Quality) -> Iterator[np.ndarray]:
        """``uint8`` RGB frames, in the solids' present materials."""
        cycles = self.scene.cycles
        self._configure(quality, labels=False)
        cycles.device, cycles.filter_width, cycles.max_bounces = self.device, 1.5, 8
        cycles.denoising_quality = "FAST" if quality.hurried else "HIGH"
        cycles.denoising_prefilter = "FAST" if quality.hurried else "ACCURATE"
        self.scene.world.cycles.sampling_method = "NONE" if quality.hurried else "AUTOMATIC"
        self.scene.world.update_tag()  # Or persistent data keeps the label pass's sky, and the sun goes missing.
        self.layer.material_override = None
        for path in self._render("BMP", "bmp"):
            picture = formats.read_picture(path)
            if quality.residue:
                cycles.use_denoising = False
                bpy.ops.render.render(write_still=True)
                cycles.use_denoising = True
                picture = cv2.addWeighted(picture, 1 - quality.residue, formats.read_picture(path), quality.residue, 0)
            yield picture

    def _configure(self, quality: Quality, labels: bool) -> None:
        cycles, blurred = self.scene.cycles, self.motion_blur > 0 and not labels
        cycles.samples, cycles.use_denoising = quality.samples, not labels
        cycles.use_adaptive_sampling, cycles.adaptive_threshold = quality.threshold > 0, quality.threshold
        self.layer.use_pass_vector = self.layer.use_pass_z = labels or blurred
        self.layer.use_pass_object_index = labels
        self.scene.render.use_compositing = blurred

    def _render(self, file_format: str, suffix: str) -> Iterator[Path]:
        settings = self.scene.render.image_settings
        settings.file_format = file_format
        if suffix == "exr":
            settings.color_depth, settings.exr_codec = "32", "NONE"
        path = self.scratch / f"frame.{suffix}"
        self.scene.render.filepath = str(path)
        for frame in self.frames:
            self.scene.frame_set(frame)
            bpy.ops.render.render(write_still=True)
            yield path

    def _set_up_blur(self) -> None:
        """Kubric's way of blurring: along the motion vectors, in the compositor."""
        self.layer.use_pass_vector = True
        tree = self.scene.node_tree
        tree.nodes.clear()
        source, blur, result = (tree.nodes.new(f"CompositorNode{kind}") for kind in ("RLayers", "VecBlur", "Composite"))
        blur.factor = self.motion_blur
        for output, socket in (("Image", "Image"), ("Depth", "Z"), ("Vector", "Speed")):
            tree.links.new(source.outputs[output], blur.inputs[socket])
        tree.links.new(blur.outputs["Image"], result.inputs["Image"])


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
