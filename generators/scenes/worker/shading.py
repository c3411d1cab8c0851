"""Blender's shader nodes for our surfaces, scenery and sky."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from generators.scenes.worker.solids import GroundMaterial, SolidMaterial
from multiorder.errors import InputError

EYE_HEIGHT = 6.0
"""Metres above the ground from which the panorama is projected onto it."""


def add_node(tree: Any, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> Any:
    """Add a node and return its first output. An input is a value or another node's output."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for key, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node.outputs[0] if node.outputs else None


def _clear(owner: Any) -> Any:
    owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def _texture(tree: Any, picture: np.ndarray, tiles: float = 1, by_uv: bool = False) -> Any:
    height, width = picture.shape[:2]
    image = bpy.data.images.new("texture", width, height)
    rgba = np.dstack([picture[::-1], np.full((height, width), 255)]).astype(np.float32) / 255
    image.pixels.foreach_set(rgba.ravel())
    coordinates = tree.nodes.new("ShaderNodeTexCoord").outputs
    if by_uv:
        return add_node(tree, "TexImage", {"Vector": coordinates["UV"]}, image=image)
    placed = add_node(tree, "Mapping", {0: coordinates["Object"], "Scale": [tiles] * 3, "Location": [0.5] * 3})
    return add_node(tree, "TexImage", {"Vector": placed}, image=image, projection="BOX", extension="MIRROR")


def load_hdri(hdri: Path) -> Any:
    """Load a panorama. Left to itself, Blender would light the scene pink with a broken one."""
    image = bpy.data.images.load(str(hdri), check_existing=True)
    if 0 in image.size:
        raise InputError(f"{hdri} is not a readable HDRI")
    return image


def _panorama(tree: Any, direction: Any, hdri: Path, turn: float) -> Any:
    turned = add_node(tree, "Mapping", {"Vector": direction, "Rotation": (0, 0, turn)})
    return add_node(tree, "TexEnvironment", {"Vector": turned}, image=load_hdri(hdri))


def light_world(world: Any, hdri: Path, turn: float) -> None:
    """Surround the scene with the panorama."""
    tree = _clear(world)
    sky = _panorama(tree, add_node(tree, "TexCoord"), hdri, turn)
    add_node(tree, "OutputWorld", {"Surface": add_node(tree, "Background", {"Color": sky})})


def solid_material(look: SolidMaterial) -> Any:
    """The material of a solid."""
    material = bpy.data.materials.new(look.uid)
    tree, surface = _clear(material), look.surface
    colour = (*surface.colour, 1) if surface.colour else _texture(tree, look.texture, by_uv=look.by_uv)
    if surface.lambertian:
        shader = add_node(tree, "BsdfDiffuse", {"Color": colour})
    else:
        inputs: dict[str | int, Any] = {
            "Base Color": colour,
            "Transmission Weight": surface.transmission,
            "Metallic": surface.metallic,
            "Roughness": surface.roughness,
            "IOR": surface.ior,
            "Anisotropic": surface.anisotropy,
        }
        shader = add_node(tree, "BsdfPrincipled", inputs)
    add_node(tree, "OutputMaterial", {"Surface": shader})
    return material


def ground_material(scenery: GroundMaterial, hdri: Path, turn: float) -> Any:
    """The material of the ground or the backdrop."""
    material = bpy.data.materials.new(scenery.uid)
    tree = _clear(material)
    texture = _texture(tree, scenery.texture, scenery.tiles)
    if scenery.glowing:
        material.cycles.emission_sampling = "NONE"
        shader = add_node(tree, "Emission", {"Color": texture})
    else:
        position = add_node(tree, "NewGeometry")
        seen = add_node(tree, "VectorMath", {0: position, 1: (0, 0, EYE_HEIGHT)}, operation="SUBTRACT")
        dome = _panorama(tree, seen, hdri, turn)
        colour = add_node(tree, "MixRGB", {"Fac": 0.6, "Color1": dome, "Color2": texture}, use_clamp=True)
        shader = add_node(tree, "BsdfDiffuse", {"Color": colour})
    add_node(tree, "OutputMaterial", {"Surface": shader})
    return material
