"""Draws meshes, textures and HDRIs from the assets of one split."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
import cv2
import numpy as np

from generators import textures
from generators.scenes import asset_manifest, meshes
from generators.scenes.assets import Assets
from generators.scenes.worker.imported import load_mesh
from generators.scenes.worker.solids import Solid

Shape = Callable[[np.random.Generator], meshes.Mesh]
# The CC0 panoramas that ship with Blender.
SPLIT_HDRIS = {
    "train": ("city", "forest", "interior", "night", "studio", "sunrise"),
    "validation": ("sunset",),
    "test": ("courtyard",),
}


@dataclass(frozen=True)
class AssetSampler:
    """Users' assets where they gave some, built-in ones otherwise."""

    assets: Assets
    split: str
    scratch: Path

    def texture(self, rng: np.random.Generator, side: int) -> np.ndarray:
        """A square texture."""
        if self.assets.photos:
            return textures.photo_patch(rng, side, textures.load_photo(rng.choice(self.assets.photos)))
        return textures.random_texture(rng, side, textures.SPLIT_PHOTOS[self.split])

    def grain(self, rng: np.random.Generator) -> np.ndarray:
        """Grey detail for the ground, whose colour is the panorama's."""
        grey = cv2.cvtColor(self.texture(rng, 512), cv2.COLOR_RGB2GRAY).astype(np.float32)
        detail = grey - cv2.GaussianBlur(grey, (0, 0), 4)
        detail = detail / (detail.std() + 1) + textures.smooth_noise(rng, 512, 2.5, 1)[..., 0]
        return np.asarray(cv2.cvtColor((188 + 11 * detail).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB))

    def hdri(self, rng: np.random.Generator) -> tuple[str, Path]:
        """The name and file of a panorama that lights the scene."""
        if self.assets.hdris:
            return asset_manifest.unpack(str(rng.choice(self.assets.hdris)))
        folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
        return asset_manifest.unpack(f"{folder}/{rng.choice(SPLIT_HDRIS[self.split])}.exr")

    def solid(self, rng: np.random.Generator, size: float, texture_side: int, shape: Shape) -> Solid:
        """An object ``size`` metres across: one of the user's meshes, or else one that ``shape`` makes."""
        if self.assets.meshes:
            reference = self.assets.meshes[rng.integers(len(self.assets.meshes))]
            mesh = load_mesh(*asset_manifest.unpack(reference), z_up=asset_manifest.SEPARATOR in reference)
        else:
            mesh = shape(rng)
        return Solid(mesh, self.texture(rng, texture_side), size, self.scratch)
