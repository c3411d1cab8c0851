"""Changes to shaders that make the same picture cheaper. Half of tracing is aiming rays at the sky."""

from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np

from generators.scenes.worker.shading import add_node, hdri_pixels, light_world

LIGHT_SIZE = (512, 256)
"""Small enough for the processor's cache. A cell is 0.7°, a little more than the sun."""
LIGHTS = 8
"""A cell that is this many times as bright as the whole panorama counts as a light."""
CAMERA_ODDS = 0.2
"""The share of the camera's own rays that meet the diffuse part of clear glass."""


def coarsen_light(world: Any, hdri: Path, turn: float, sharp_gloss: bool) -> None:
    """Light all but the camera's and mirrored rays from a coarse copy of the panorama.

    The copy's cells are those of Cycles' own map of the sky, so that map is exact, small and quickly made.
    With ``sharp_gloss``, rough glass and metal show the full panorama too, but for its lights.
    """
    light_world(world, hdri, turn)
    tree, pixels = world.node_tree, hdri_pixels(hdri)
    height, width = pixels.shape[:2]
    shift = np.array([[1, 0, width * turn / (2 * np.pi)], [0, 1, 0]])
    turned = cv2.warpAffine(pixels, shift, (width, height), borderMode=cv2.BORDER_WRAP)
    copy = bpy.data.images.new("light", *LIGHT_SIZE, alpha=True, float_buffer=True)
    copy.pixels.foreach_set(cv2.resize(turned, LIGHT_SIZE, interpolation=cv2.INTER_AREA).ravel())

    cells = add_node(tree, "TexEnvironment", image=copy, interpolation="Closest")
    surface, path = tree.get_output_node("CYCLES").inputs["Surface"], tree.nodes.new("ShaderNodeLightPath").outputs
    sharp = add_node(tree, "Math", {0: path["Is Camera Ray"], 1: path["Is Singular Ray"]}, operation="MAXIMUM")
    if sharp_gloss:
        dim = add_node(tree, "Math", {0: cells, 1: LIGHTS * float(pixels[..., :3].mean())}, operation="LESS_THAN")
        sharp = add_node(tree, "Math", {0: dim, 1: path["Is Glossy Ray"], 2: sharp}, operation="MULTIPLY_ADD")
    skies: dict[str | int, Any] = {
        0: sharp,
        1: add_node(tree, "Background", {"Color": cells}),
        2: surface.links[0].from_socket,
    }
    tree.links.new(add_node(tree, "MixShader", skies), surface)
    world.cycles.sample_map_resolution = LIGHT_SIZE[0]


def spare_light_rays(material: Any) -> None:
    """Keep clear glass from aiming a ray at the sky at every bounce, for its trace of roughness and diffuse colour.

    The roughness is too slight to see. The diffuse part is met by chance, and weighs that much more when it is.
    """
    tree = material.node_tree
    for shader in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        transmission, roughness = shader.inputs["Transmission Weight"], shader.inputs["Roughness"]
        diffuse = 1 - transmission.default_value
        if 0 < diffuse < CAMERA_ODDS and roughness.default_value <= 0.01:
            roughness.default_value = 0
            odds = add_node(tree, "Mix", {0: add_node(tree, "LightPath"), 2: diffuse, 3: CAMERA_ODDS})
            dice = add_node(tree, "TexWhiteNoise", {"Vector": add_node(tree, "NewGeometry")})
            met = add_node(tree, "Math", {0: dice, 1: odds}, operation="LESS_THAN")
            loss = add_node(tree, "Math", {0: -diffuse, 1: odds}, operation="DIVIDE")
            tree.links.new(add_node(tree, "Math", {0: met, 1: loss, 2: 1}, operation="MULTIPLY_ADD"), transmission)
