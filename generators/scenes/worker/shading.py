"""Blender's shader nodes for our surfaces, ground and sky."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from generators.scenes.worker.imported import base_colour
from generators.scenes.worker.solids import GroundMaterial, SolidMaterial
from multiorder.errors import InputError

FLOOR_HEIGHT = 12.0
"""Metres above the ground from which the panorama's floor is projected onto it."""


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


def _texture(tree: Any, picture: np.ndarray, tiles: float = 1) -> Any:
    height, width = picture.shape[:2]
    image = bpy.data.images.new("texture", width, height)
    rgba = np.dstack([picture[::-1], np.full((height, width), 255)]).astype(np.float32) / 255
    image.pixels.foreach_set(rgba.ravel())
    coordinates = tree.nodes.new("ShaderNodeTexCoord").outputs
    placed = add_node(tree, "Mapping", {0: coordinates["Object"], "Scale": [tiles] * 3, "Location": [0.5] * 3})
    return add_node(tree, "TexImage", {"Vector": placed}, image=image, projection="BOX", extension="MIRROR")


def load_hdri(hdri: Path) -> Any:
    """Load a panorama. Left to itself, Blender would light the scene pink with a broken one."""
    image = bpy.data.images.load(str(hdri), check_existing=True)
    if 0 in image.size:
        raise InputError(f"{hdri} is not a readable HDRI")
    return image


def hdri_pixels(hdri: Path) -> np.ndarray:
    """A panorama's linear RGBA, with the bottom row first."""
    image = load_hdri(hdri)
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def _sky_light(hdri: Path) -> np.ndarray:
    """The RGB radiance of white, level ground under a panorama."""
    rows = hdri_pixels(hdri)[..., :3].mean(axis=1, dtype=float)
    elevation = np.pi * ((np.arange(len(rows)) + 0.5) / len(rows) - 0.5)
    return np.asarray(np.average(rows, axis=0, weights=np.sin(2 * elevation).clip(0)).clip(1e-6))


def metered_exposure(hdri: Path) -> float:
    """The stops by which a camera would brighten a scene under this panorama, between its ground and its objects."""
    pixels = hdri_pixels(hdri)[..., :3]
    ground = np.median(pixels[len(pixels) // 10 : len(pixels) // 3].mean(axis=2)) + 1e-6
    return float(0.5 * np.log2(0.12 / ground) + 0.5 * np.log2(1.2 / _sky_light(hdri).mean()))


def _panorama(tree: Any, direction: Any, hdri: Path, turn: float) -> Any:
    turned = add_node(tree, "Mapping", {"Vector": direction, "Rotation": (0, 0, turn)})
    return add_node(tree, "TexEnvironment", {"Vector": turned}, image=load_hdri(hdri))


def light_world(world: Any, hdri: Path, turn: float) -> None:
    """Surround the scene with the panorama."""
    tree = _clear(world)
    sky = _panorama(tree, add_node(tree, "TexCoord"), hdri, turn)
    add_node(tree, "OutputWorld", {"Surface": add_node(tree, "Background", {"Color": sky})})


def solid_material(look: SolidMaterial, imported: Any = None, vertex_colours: str = "") -> Any:
    """The material of a solid. A surface with no colour shows that of the ``imported`` material, or of the vertices."""
    surface = look.surface
    if base_colour(imported) and not surface.colour:
        material = imported.copy()
        tree, socket = material.node_tree, base_colour(material)
        colour = socket.links[0].from_socket if socket.links else tuple(socket.default_value)
        for node in [socket.node, tree.get_output_node("CYCLES")]:
            tree.nodes.remove(node)
    else:
        tree = _clear(material := bpy.data.materials.new(look.uid))
        if surface.colour:
            colour = (*surface.colour, 1)
        else:
            colour = (
                add_node(tree, "VertexColor", layer_name=vertex_colours)
                if vertex_colours
                else _texture(tree, look.texture)
            )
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


def _floor(tree: Any, viewpoint: np.ndarray, hdri: Path, turn: float) -> Any:
    """The panorama laid on the ground: its own floor under the objects, and farther off what the camera sees there."""
    position = add_node(tree, "NewGeometry")
    near, far = (
        _panorama(tree, add_node(tree, "VectorMath", {0: position, 1: eye}, operation="SUBTRACT"), hdri, turn)
        for eye in ((0, 0, FLOOR_HEIGHT), viewpoint)
    )
    radius = add_node(tree, "VectorMath", {0: position}, operation="LENGTH").node.outputs["Value"]
    share = add_node(tree, "MapRange", {0: radius, 1: 9, 2: 24}, interpolation_type="SMOOTHSTEP")
    return add_node(tree, "MixRGB", {"Fac": share, "Color1": near, "Color2": far})


def ground_material(ground: GroundMaterial, hdri: Path, turn: float) -> Any:
    """The material of the ground or the backdrop."""
    material = bpy.data.materials.new(ground.uid)
    tree = _clear(material)
    texture = _texture(tree, ground.texture, ground.tiles)
    if ground.viewpoint is None:
        material.cycles.emission_sampling = "NONE"
        shader = add_node(tree, "Emission", {"Color": texture})
    else:
        # Lit by the sky, ground of this colour has the panorama's own brightness. The grain's mean is a half.
        exposure = 2 / _sky_light(hdri)
        dome = add_node(
            tree, "VectorMath", {0: _floor(tree, ground.viewpoint, hdri, turn), 1: exposure}, operation="MULTIPLY"
        )
        mixed: dict[str | int, Any] = {"Fac": 1, "Color1": dome, "Color2": texture}
        colour = add_node(tree, "MixRGB", mixed, blend_type="MULTIPLY", use_clamp=True)
        shader = add_node(tree, "BsdfDiffuse", {"Color": colour})
    add_node(tree, "OutputMaterial", {"Surface": shader})
    return material
