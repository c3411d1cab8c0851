"""Procedural meshes, centred and one unit across."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh


@dataclass(frozen=True)
class Mesh:
    """Triangles, or the vertices of a user's file, which Blender imports with its materials."""

    name: str
    vertices: np.ndarray
    faces: np.ndarray
    file: Path | None = None
    z_up: bool = False
    """Of the file: true in Kubric's manifests, whereas OBJ's own convention is y up."""


def unit_mesh(name: str, vertices: np.ndarray, faces: np.ndarray) -> Mesh:
    """The mesh of these triangles, centred and scaled to one unit across."""
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    centred = (vertices - (low + high) / 2) / (high - low).max()
    return Mesh(name, np.asarray(centred), np.asarray(faces))


def _bumps(rng: np.random.Generator, points: np.ndarray, frequency: float) -> np.ndarray:
    """A smooth random function of position with unit variance, ``(N, 1)``."""
    waves = np.sin(points @ rng.normal(0, frequency, (3, 12)) + rng.uniform(0, 2 * np.pi, 12))
    return np.asarray(waves.sum(axis=1, keepdims=True) / np.sqrt(6))


def blob(rng: np.random.Generator) -> Mesh:
    """A lumpy body between a sphere and a box, with finer bumps on top."""
    sphere = trimesh.creation.icosphere(subdivisions=4)
    points = np.asarray(sphere.vertices)
    boxy = points / np.linalg.norm(points, ord=int(rng.choice([2, 2, 3, 6])), axis=1, keepdims=True)
    relief = rng.uniform(0.03, 0.15) * _bumps(rng, points, 1.5)
    relief += rng.uniform(0.01, 0.05) * _bumps(rng, points, rng.uniform(4, 9))
    return unit_mesh("blob", boxy * (1 + relief) * rng.uniform(0.65, 1, 3), sphere.faces)


def gem(rng: np.random.Generator) -> Mesh:
    """A convex body of flat facets."""
    points = rng.normal(size=(rng.integers(12, 120), 3))
    points *= rng.uniform(0.65, 1, 3) / np.linalg.norm(points, axis=1, keepdims=True)
    corners = trimesh.convex.convex_hull(points).triangles.reshape(-1, 3)
    return unit_mesh("gem", corners, np.arange(len(corners)).reshape(-1, 3))


def ring(rng: np.random.Generator) -> Mesh:
    """A fat, bumpy torus."""
    torus = trimesh.creation.torus(1, rng.uniform(0.45, 0.8), major_sections=64, minor_sections=32)
    relief = rng.uniform(0.01, 0.06) * _bumps(rng, torus.vertices, rng.uniform(2, 5))
    return unit_mesh("ring", torus.vertices + relief * torus.vertex_normals, torus.faces)


def random_mesh(rng: np.random.Generator) -> Mesh:
    """A new procedural mesh."""
    return (blob, gem, ring)[rng.choice(3, p=[0.6, 0.25, 0.15])](rng)
