"""Kubric's Blender view, taught our assets. Its own importers and materials predate bpy 4."""

from pathlib import Path
from typing import Any

import bpy
import kubric as kb
import numpy as np
from kubric.renderer import Blender, blender, blender_utils

from generators.scenes.worker import shading
from generators.scenes.worker.arrangement import Arrangement
from generators.scenes.worker.imported import import_mesh
from generators.scenes.worker.solids import GroundMaterial, Solid, SolidMaterial


class BlenderView(Blender):
    """An arrangement in Blender, with Kubric's stock render settings."""

    def __init__(self, arrangement: Arrangement, scratch: Path, **stock: Any) -> None:
        self.arrangement = arrangement
        super().__init__(arrangement.scene, scratch, verbose=True, **stock)
        shading.light_world(self.blender_scene.world, arrangement.hdri, arrangement.hdri_turn)
        self.blender_scene.view_settings.view_transform = arrangement.preset.view_transform
        if arrangement.preset.metered:
            self.blender_scene.view_settings.exposure = shading.metered_exposure(arrangement.hdri)
        self.blender_scene.render.dither_intensity = 0
        for number, solid in enumerate(arrangement.solids, start=1):
            solid.linked_objects[self].pass_index = number
        for asset in (arrangement.scene.camera, *arrangement.solids):
            self._copy_keyframes(asset)

    def add_asset(self, asset: kb.Asset) -> Any:
        """Make the Blender counterpart of ``asset``."""
        if isinstance(asset, SolidMaterial):
            return asset.uid  # Each solid makes its own, one for each of its parts.
        if isinstance(asset, GroundMaterial):
            return shading.ground_material(asset, self.arrangement.hdri, self.arrangement.hdri_turn)
        if isinstance(asset, Solid):
            return self._add_solid(asset)
        return super().add_asset(asset)

    @blender_utils.prepare_blender_object
    def _add_solid(self, solid: Solid) -> Any:
        if solid.mesh.file:
            data = import_mesh(solid.mesh.file, solid.mesh.z_up)
        else:
            data = bpy.data.meshes.new(solid.uid)
            data.from_pydata(solid.mesh.vertices.tolist(), [], solid.mesh.faces.tolist(), shade_flat=False)
            data.validate()
        data.set_sharp_from_angle(angle=np.radians(60))
        body = bpy.data.objects.new(solid.uid, data)
        blender.register_object3d_setters(solid, body)
        solid.observe(blender.AttributeSetter(body, "scale"), "scale")
        if not data.materials:
            data.materials.append(None)
        originals, painted = list(data.materials), next((layer.name for layer in data.color_attributes), "")

        def dress(change: Any) -> None:
            for slot, original in enumerate(originals if isinstance(change.new, SolidMaterial) else ()):
                data.materials[slot] = shading.solid_material(change.new, original, painted)

        solid.observe(dress, "material")
        return body

    def _copy_keyframes(self, asset: kb.Object3D) -> None:
        """Kubric hands a view only the keyframes set after it was linked."""
        body = asset.linked_objects[self]
        for frame in range(-1, self.scene.frame_end + 2):
            for trait, attribute in (("position", "location"), ("quaternion", "rotation_quaternion")):
                setattr(body, attribute, asset.keyframes[trait][frame])
                body.keyframe_insert(attribute, frame=frame)
