"""Our meshes and surfaces as Kubric assets."""

from pathlib import Path

import kubric as kb
import numpy as np
import trimesh

from generators.scenes.materials import Surface
from generators.scenes.meshes import Mesh

URDF = """<robot name="solid"><link name="base">
<inertial><mass value="1"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
<collision><geometry><mesh filename="{}"/></geometry></collision></link></robot>"""


class SolidMaterial(kb.Material):
    """A surface, with the texture that it shows where it has no colour, and its mesh has none either."""

    def __init__(self, surface: Surface, texture: np.ndarray) -> None:
        super().__init__()
        self.surface, self.texture = surface, texture


class GroundMaterial(kb.Material):
    """The material of the ground, which shows the panorama as seen from ``viewpoint``, or of a glowing backdrop."""

    def __init__(self, texture: np.ndarray, tiles: float, viewpoint: np.ndarray | None = None) -> None:
        super().__init__()
        self.texture, self.tiles, self.viewpoint = texture, tiles, viewpoint


class Solid(kb.FileBasedObject):
    """A mesh held in memory, which collides as its convex hull."""

    def __init__(self, mesh: Mesh, texture: np.ndarray, size: float, scratch: Path) -> None:
        super().__init__(
            asset_id=mesh.name,
            scale=size,
            mass=size**3,
            bounds=(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)),
        )
        self.mesh, self.texture = mesh, texture
        hull = scratch / f"{self.uid}.obj"
        _hull(mesh.vertices).export(hull)
        hull.with_suffix(".urdf").write_text(URDF.format(hull.name))
        self.simulation_filename = str(hull.with_suffix(".urdf"))

    def assign_material(self, surface: Surface) -> None:
        """Change what the solid is made of, and nothing else."""
        look = SolidMaterial(surface, self.texture)
        self.active_scene.add(look)
        self.material = look


def _hull(vertices: np.ndarray) -> trimesh.Trimesh:
    """The outermost points in 42 directions, which keeps PyBullet quick on any mesh."""
    directions = trimesh.creation.icosphere(subdivisions=1).vertices
    # The nudge gives a flat mesh some volume.
    return trimesh.convex.convex_hull(vertices[(directions @ vertices.T).argmax(axis=1)] + 1e-3 * directions)
