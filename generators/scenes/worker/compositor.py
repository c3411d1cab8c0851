"""Turns traced light into a picture, in Blender's compositor: denoising, motion blur and the view transform."""

import errno
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np
import OpenEXR

from generators.scenes.settings import Quality
from multiorder.media import pictures

HALF_PIXEL_FILTER, PIXEL_FILTER = (0.1, 0.4, 0.4, 0.1), (0.047, 0.906, 0.047)
"""Each spreads square samples of its size as far as Cycles' own filter spreads its rays."""
FINE_SHARE = 0.6
"""Denoising half pixels and whole ones errs in different ways, so a mixture beats both."""


@dataclass(frozen=True)
class RenderPasses:
    """What Cycles traced, as ``float32`` ``(H, W, channels)``."""

    light: np.ndarray
    albedo: np.ndarray
    normal: np.ndarray
    vector: np.ndarray
    depth: np.ndarray
    denoised: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The light, once ``Compositor.denoise`` has seen it."""

    def flow(self, forward: bool) -> np.ndarray:
        """(u, v) to the next frame, or to the one before."""
        return vector_flow(self.vector, forward)

    def halved(self) -> "RenderPasses":
        """Four samples to a pixel. Their motion and depth are those of the first."""
        light, albedo, normal = (
            np.stack([planes[row::2, column::2] for row in (0, 1) for column in (0, 1)]).mean(axis=0)
            for planes in (self.light, self.albedo, self.normal)
        )
        return RenderPasses(light, albedo, normal, self.vector[::2, ::2] / 2, self.depth[::2, ::2])


def vector_flow(vector: np.ndarray, forward: bool) -> np.ndarray:
    """The flow in Cycles' Vector pass. Blender's y points up, and both of its vectors point to the past."""
    return vector[..., 2:] * np.float32([-1, 1]) if forward else vector[..., :2] * np.float32([1, -1])


def _spread(planes: np.ndarray, weights: tuple[float, ...]) -> np.ndarray:
    """Cycles counts a ray in one pixel alone. Counting it in the neighbours too takes off much of the noise."""
    kernel = np.array(weights, np.float32)
    return cv2.sepFilter2D(planes, -1, kernel, kernel, anchor=(1, 1), borderType=cv2.BORDER_REPLICATE)


class Compositor:
    """Takes over a scene's compositor. With no Render Layers node there, rendering traces nothing."""

    def __init__(self, scene: Any, motion_blur: float, scratch: Path) -> None:
        self.scene, self.motion_blur, self.scratch = scene, motion_blur, scratch

    def denoise(self, traced: RenderPasses, quality: Quality) -> RenderPasses:
        """``traced``, with its denoised light."""
        effort, prefilter = ("HIGH", "ACCURATE") if quality.fine else ("FAST", "FAST")
        inputs = {"Image": traced.light, "Albedo": traced.albedo, "Normal": traced.normal}
        path = self._composite("Denoise", inputs, "OPEN_EXR", quality=effort, prefilter=prefilter)
        with OpenEXR.File(str(path)) as file:
            return replace(traced, denoised=np.array(file.channels()["RGBA"].pixels[..., :3]))

    def composite(self, traced: RenderPasses, quality: Quality, centres: Mapping[str, np.ndarray]) -> np.ndarray:
        """``uint8`` RGB, from denoised passes, which for a fine quality have twice the size.

        ``centres`` may give the ``vector`` and ``depth`` at each pixel's centre, along which Kubric blurs.
        """
        light = traced.denoised
        if quality.reuse:
            light, traced = _spread(light, HALF_PIXEL_FILTER)[::2, ::2], traced.halved()
        elif quality.fine:
            traced = self.denoise(traced.halved(), quality)
            fine, coarse = _spread(light, HALF_PIXEL_FILTER)[::2, ::2], _spread(traced.denoised, PIXEL_FILTER)
            light = FINE_SHARE * fine + (1 - FINE_SHARE) * coarse
        traced = replace(traced, **centres)
        picture = self._print(light, traced)
        if quality.residue:
            raw = self._print(traced.light, traced)
            picture = cv2.addWeighted(picture, 1 - quality.residue, raw, quality.residue, 0)
        return picture

    def _print(self, light: np.ndarray, traced: RenderPasses) -> np.ndarray:
        """Blur along the motion vectors, as Kubric does."""
        inputs = {"Image": light, "Z": traced.depth, "Speed": traced.vector}
        return pictures.read_picture(
            self._composite("VecBlur", inputs, "BMP", factor=self.motion_blur, mute=not self.motion_blur)
        )

    def _composite(self, kind: str, inputs: dict[str, np.ndarray], file_format: str, **settings: Any) -> Path:
        """Pass ``inputs`` through one node, into a file."""
        tree, render = self.scene.node_tree, self.scene.render
        tree.nodes.clear()
        node = tree.nodes.new(f"CompositorNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        images = [_image(planes) for planes in inputs.values()]
        for socket, image in zip(inputs, images, strict=True):
            source = tree.nodes.new("CompositorNodeImage")
            source.image = image
            tree.links.new(source.outputs["Image"], node.inputs[socket])
        tree.links.new(node.outputs[0], tree.nodes.new("CompositorNodeComposite").inputs["Image"])
        render.use_compositing, render.resolution_percentage = True, 100 * images[0].size[0] // render.resolution_x
        path = render_frame(self.scene, self.scratch / "developed", file_format)
        for image in images:
            bpy.data.images.remove(image)
        return path


def render_frame(scene: Any, path: Path, file_format: str) -> Path:
    """Render the present frame to ``path``."""
    scene.render.filepath, scene.render.use_file_extension = str(path), False
    settings = scene.render.image_settings
    settings.file_format = file_format
    if file_format.startswith("OPEN_EXR"):
        settings.color_mode, settings.color_depth, settings.exr_codec = "RGBA", "32", "NONE"
    bpy.ops.render.render(write_still=True)
    if shutil.disk_usage(path.parent).free < 2**20:  # Blender leaves the file cut short, and says nothing.
        raise OSError(errno.ENOSPC, "No space left for temporary files; set TMPDIR to another folder", str(path.parent))
    return path


def _image(planes: np.ndarray) -> Any:
    height, width, channels = planes.shape
    image = bpy.data.images.new("planes", width, height, alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    rgba = np.ones((height, width, 4), np.float32)
    rgba[::-1, :, : max(3, channels)] = planes
    image.pixels.foreach_set(rgba.ravel())
    return image
