"""The paper's materials, as inputs of Blender's Principled BSDF."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Surface:
    """What an object is made of."""

    name: str
    colour: Colour | None = None
    """Linear RGB; ``None`` shows the object's texture."""
    lambertian: bool = False
    transmission: float = 0.0
    metallic: float = 0.0
    roughness: float = 0.0
    ior: float = 1.5
    anisotropy: float = 0.0


def _tint(rng: np.random.Generator) -> Colour:
    return colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.1, 0.6), rng.uniform(0.8, 1))


def diffuse(rng: np.random.Generator) -> Surface:
    """Textured, with no specular reflection at all."""
    return Surface("diffuse", lambertian=True)


def glass(rng: np.random.Generator) -> Surface:
    """Clear; tinted half of the time."""
    return Surface(
        "glass",
        colour=_tint(rng) if rng.random() < 0.5 else (1, 1, 1),
        transmission=rng.uniform(0.95, 1),
        roughness=rng.uniform(0, 0.01),
        ior=rng.uniform(1.05, 1.6),
    )


def frosted(rng: np.random.Generator) -> Surface:
    """Glass that blurs what lies behind it."""
    roughness, ior = rng.uniform(0.05, 0.2), rng.uniform(1.2, 1.6)
    return Surface("frosted", (1, 1, 1), transmission=1, roughness=roughness, ior=ior)


def metal(rng: np.random.Generator) -> Surface:
    """A tinted mirror."""
    return Surface("metal", _tint(rng), metallic=rng.uniform(0.8, 1), roughness=rng.uniform(0, 0.2))


def glossy(rng: np.random.Generator) -> Surface:
    """The texture under a polish."""
    return Surface("glossy", roughness=rng.uniform(0, 0.1))


def anisotropic(rng: np.random.Generator) -> Surface:
    """Brushed metal. Anisotropy stretches roughness, so there has to be some."""
    roughness, anisotropy = rng.uniform(0.1, 0.3), rng.uniform(0.9, 1)
    return Surface("anisotropic", _tint(rng), metallic=1, roughness=roughness, anisotropy=anisotropy)


MATERIALS: dict[str, Callable[[np.random.Generator], Surface]] = {
    material.__name__: material for material in (diffuse, glass, frosted, metal, glossy, anisotropic)
}
NOISE_MATCHED = "diffuse-noise-matched"


def draw_surface(variant: str, mix: dict[str, float], rng: np.random.Generator) -> Surface:
    """One object's surface in ``variant``; ``mix`` gives the shares within ``non-diffuse``."""
    if variant == "non-diffuse":
        return MATERIALS[rng.choice(list(mix), p=list(mix.values()))](rng)
    return MATERIALS["diffuse" if variant == NOISE_MATCHED else variant](rng)
