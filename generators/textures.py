"""Photographs and procedural textures, as ``uint8`` RGB."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from generators.warping import warp_affine
from multiorder.media import pictures


def _shipped(*names: str) -> tuple[str, ...]:
    return tuple(str(files("skimage") / "data" / name) for name in names)


# scikit-image's CC0 and public-domain photographs. The benchmark's never appear in a split.
BENCHMARK_PHOTOS = _shipped("astronaut.png", "chelsea.png", "coffee.png", "ihc.png", "gravel.png")
SPLIT_PHOTOS = {
    "train": _shipped("rocket.jpg", "brick.png", "grass.png", "camera.png"),
    "validation": _shipped("hubble_deep_field.jpg"),
    "test": _shipped("retina.jpg"),
}


@lru_cache(maxsize=16)
def load_photo(path: str) -> np.ndarray:
    """A photograph, shrunk to at most 1,536 pixels on its shorter side. Do not modify it."""
    photo = pictures.read_picture(Path(path))
    shrink = min(1.0, 1536 / min(photo.shape[:2]))
    return cv2.resize(photo, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def smooth_noise(rng: np.random.Generator, side: int, cell: float, channels: int = 3) -> np.ndarray:
    """Gaussian noise whose features are ``cell`` pixels wide: ``(side, side, channels)``."""
    count = max(2, round(side / cell))
    coarse = rng.standard_normal((count, count, channels), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC).reshape(side, side, -1)


def photo_patch(rng: np.random.Generator, side: int, photo: np.ndarray) -> np.ndarray:
    """A turned and zoomed part of ``photo``."""
    zoom = np.exp(rng.uniform(np.log(0.5), np.log(1.4)))
    centre = rng.uniform(0.2, 0.8, 2) * photo.shape[1::-1]
    angle = rng.uniform(0, 360) if rng.random() < 0.7 else 0.0
    matrix: np.ndarray = cv2.getRotationMatrix2D(tuple(centre), angle, zoom)
    matrix[:, 2] += side / 2 - centre
    return warp_affine(photo, matrix, (side, side), cv2.BORDER_REFLECT)


def dead_leaves(rng: np.random.Generator, side: int) -> np.ndarray:
    """Overlapping discs and boxes with the power-law sizes of natural scenes."""
    smallest = np.exp(rng.uniform(np.log(1.5), np.log(8)))
    count = int(min(700 * (side / 192) ** 2, 0.4 * (side / smallest) ** 2)) + 8
    radii = np.minimum(smallest / np.sqrt(rng.uniform(1e-4, 1, count)), side / 4)
    colours = rng.uniform(0, 255, (count, 1)) + rng.normal(0, rng.uniform(0, 70), (count, 3))
    picture = np.full((side, side, 3), rng.integers(256), np.uint8)
    boxes = rng.random(count) < rng.choice([0, 0.5])
    leaves = zip(rng.integers(0, side, (count, 2)).tolist(), radii.astype(int).tolist(),
                 colours.tolist(), boxes, strict=True)  # fmt: skip
    for (x, y), radius, colour, box in leaves:
        if box:
            cv2.rectangle(picture, (x - radius, y - radius // 2), (x + radius, y + radius), colour, -1)
        else:
            cv2.circle(picture, (x, y), radius, colour, -1)
    grain = (rng.uniform(0, 12) * smooth_noise(rng, side, rng.uniform(2, 6), 1)).repeat(3, axis=2)
    return cv2.add(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.2)), grain, dtype=cv2.CV_8U)


def fractal_noise(rng: np.random.Generator, side: int) -> np.ndarray:
    """Octaves of noise, from nearly white to cloudy."""
    slope = rng.uniform(-0.8, 1.0)
    cells = 1.3 * 3.0 ** np.arange(4)
    weights = cells**slope / np.linalg.norm(cells**slope)
    field = sum(float(w) * smooth_noise(rng, side, c) for w, c in zip(weights, cells, strict=True))
    return np.clip(128 + 55 * np.asarray(field), 0, 255).astype(np.uint8)


def recolour(rng: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """A random change of contrast, saturation, tint and brightness."""
    contrast = min(1.0, np.exp(rng.uniform(np.log(0.25), np.log(4))))
    saturation = rng.uniform(0, 1.2)
    mix = contrast * (saturation * np.eye(3) + (1 - saturation) / 3) * rng.uniform(0.7, 1.2, (3, 1))
    mean = rng.uniform(60, 190) + rng.normal(0, 20, 3)
    offset = mean - mix @ cv2.mean(picture)[:3]
    return cv2.transform(picture, np.column_stack([mix, offset]))


def random_texture(rng: np.random.Generator, side: int, photos: Sequence[str]) -> np.ndarray:
    """A square texture: a photograph, dead leaves or fractal noise."""
    kind = rng.random()
    if kind < 0.45:
        tries = [photo_patch(rng, side, load_photo(photos[i])) for i in rng.integers(len(photos), size=2).tolist()]
        picture = max(tries, key=lambda patch: cv2.norm(patch[1:], patch[:-1], cv2.NORM_L1))  # Not empty sky.
    else:
        picture = dead_leaves(rng, side) if kind < 0.8 else fractal_noise(rng, side)
    return recolour(rng, picture)


def names(photos: Sequence[str]) -> str:
    """Stands for some photographs, wherever they are installed."""
    return " ".join(Path(photo).name for photo in photos)
