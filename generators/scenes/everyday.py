"""The things that people know glass and metal by: vessels, rings, knots and gears. The z axis is up."""

import numpy as np
import trimesh
from scipy.interpolate import PchipInterpolator

from generators.scenes.meshes import Mesh, gem, unit_mesh


def _vessel(name: str, heights: list[float], radii: list[float], wall: float, floor: float) -> Mesh:
    """Turn a profile on a lathe, and hollow it from the height ``floor`` up."""
    z = np.linspace(0, heights[-1], 40)
    outside = np.column_stack([PchipInterpolator(heights, radii)(z), z])
    slope = np.gradient(outside[:, 0], z)
    inside = outside - np.outer(wall * np.hypot(1, slope), (1, 0))
    inside = inside[(z >= floor) & (inside[:, 0] > wall)]
    lip = (outside[-1] + inside[-1]) / 2 + (0, wall / 2)
    body = trimesh.creation.revolve([(0, 0), *outside, lip, *inside[::-1], (0, inside[0, 1])], sections=40)
    return unit_mesh(name, body.vertices, body.faces)


def bottle(rng: np.random.Generator) -> Mesh:
    """A hollow body, a shoulder and a neck."""
    body, neck, shoulder = rng.uniform(0.15, 0.24), rng.uniform(0.05, 0.075), rng.uniform(0.45, 0.62)
    heights = [0, 0.04, shoulder, shoulder + rng.uniform(0.12, 0.24), 0.93, 0.96, 1]
    return _vessel(
        "bottle", heights, [0.88 * body, body, body, 1.15 * neck, neck, 1.25 * neck, 1.2 * neck], 0.018, 0.05
    )


def cup(rng: np.random.Generator) -> Mesh:
    """A tumbler with a thick base."""
    base = rng.uniform(0.28, 0.42)
    radii = [base, base * rng.uniform(1.05, 1.25), base * rng.uniform(1.1, 1.35)]
    return _vessel("cup", [0, 0.5, 1], radii, rng.uniform(0.025, 0.05), rng.uniform(0.08, 0.2))


def goblet(rng: np.random.Generator) -> Mesh:
    """A foot, a thin stem and a bowl."""
    stem, belly = rng.uniform(0.3, 0.45), rng.uniform(0.22, 0.32)
    radii = [0.22, 0.2, 0.04, 0.03, 0.8 * belly, belly, belly * rng.uniform(0.75, 1.15)]
    return _vessel("goblet", [0, 0.025, 0.09, stem, stem + 0.15, stem + 0.3, 1], radii, 0.014, stem + 0.05)


def bowl(rng: np.random.Generator) -> Mesh:
    """From a dish to a deep bowl."""
    depth = rng.uniform(0.25, 0.55)
    return _vessel("bowl", [0, 0.4 * depth, depth], [0.2, rng.uniform(0.38, 0.45), 0.5], 0.025, 0.03)


def vase(rng: np.random.Generator) -> Mesh:
    """A belly, a waist and a flared mouth."""
    radii = [rng.uniform(*limits) for limits in ((0.14, 0.22), (0.28, 0.42), (0.1, 0.18), (0.16, 0.26))]
    return _vessel("vase", [0, rng.uniform(0.25, 0.45), rng.uniform(0.72, 0.85), 1], radii, 0.025, 0.05)


def _tube(name: str, curve: np.ndarray, radius: np.ndarray | float) -> Mesh:
    """Thicken a closed curve that winds about the z axis."""
    along = trimesh.util.unitize(np.roll(curve, -1, axis=0) - np.roll(curve, 1, axis=0))
    outward = trimesh.util.unitize(np.cross(along, (0, 0, 1)))
    around = np.linspace(0, 2 * np.pi, 14, endpoint=False)[:, None, None]
    rings = curve + radius * (np.cos(around) * outward + np.sin(around) * np.cross(along, outward))
    corner = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    quads = np.stack([np.roll(corner, step, axis=(0, 1)) for step in ((0, 0), (-1, 0), (-1, -1), (0, -1))], axis=2)
    return unit_mesh(name, rings.reshape(-1, 3), trimesh.geometry.triangulate_quads(quads.reshape(-1, 4)))


def _torus_curve(turns: int, windings: int, tube: float, points: int) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    radius = 1 + tube * np.cos(windings * angle)
    return np.column_stack(
        [radius * np.cos(turns * angle), radius * np.sin(turns * angle), tube * np.sin(windings * angle)]
    )


def hoop(rng: np.random.Generator) -> Mesh:
    """A smooth ring."""
    return _tube("hoop", _torus_curve(1, 0, 0, 64), rng.uniform(0.15, 0.4))


def knot(rng: np.random.Generator) -> Mesh:
    """A torus knot."""
    turns, windings = [(2, 3), (2, 5), (3, 2), (3, 4)][rng.integers(4)]
    return _tube("knot", _torus_curve(turns, windings, 0.45, 200), rng.uniform(0.15, 0.23))


def gear(rng: np.random.Generator) -> Mesh:
    """A toothed wheel with a hub and a bore."""
    teeth, bore, thickness = int(rng.integers(8, 17)), rng.uniform(0.15, 0.35), rng.uniform(0.12, 0.25)
    upper = [(1, thickness), (0.7, thickness), (0.7, thickness / 2), (bore + 0.15, thickness / 2)]
    upper += [(bore + 0.15, 1.4 * thickness), (bore, 1.4 * thickness)]
    profile = [*upper, *((radius, -height) for radius, height in upper[::-1]), upper[0]]
    wheel = trimesh.creation.revolve(profile, sections=4 * teeth)
    x, y, _ = wheel.vertices.T
    tips = (np.round(np.arctan2(y, x) * 2 * teeth / np.pi) % 4 < 2) & (np.hypot(x, y) > 0.9)
    return unit_mesh("gear", wheel.vertices * np.where(tips[:, None], (1.22, 1.22, 1), 1), wheel.faces)


VESSELS = {shape.__name__: shape for shape in (bottle, cup, goblet, bowl, vase)}
SHAPES = (*VESSELS.values(), bottle, hoop, knot, gear, gem)


def everyday_mesh(rng: np.random.Generator) -> Mesh:
    """A new thing of a random kind."""
    return SHAPES[rng.integers(len(SHAPES))](rng)
