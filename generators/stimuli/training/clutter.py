"""Many opaque layers that shift, turn, loom and shear: a stand-in for the geometry of real footage."""

from functools import lru_cache

import cv2
import numpy as np

from generators import textures
from generators.stimuli import outlines, paths
from generators.stimuli.stimulus import Canvas, Layer, Stimulus
from generators.stimuli.training.layers import composite
from generators.stimuli.training.optics import Matte

SWATCHES = 400
"""The textures to choose from. Each is made once, since making it costs more than painting with it."""


def clutter(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """Up to eight things before a ground. The scene has a pace of its own, from a crawl to ``canvas.speed``'s top.

    Some things move with the ground but for their parallax, and the others go their own ways.
    """
    extent = np.array([canvas.width, canvas.height])
    pace = _log_uniform(rng, *canvas.speed)
    side = int(1.4 * extent.max())
    pan = paths.random_velocity(rng, pace * rng.uniform(0, 1.2)) if rng.random() < 0.82 else np.zeros(2)
    strain = _strain(rng, np.linalg.norm(pan) / extent.max())
    shutter = rng.uniform(0, 0.6) if rng.random() < 0.3 else 0
    backdrop = _patchwork(rng, side, canvas.photos, int(rng.integers(5)))
    ground = Layer(_poses(canvas, side // 2, canvas.centre, pan, strain))
    parallax = paths.random_velocity(rng, pace) if rng.random() < 0.5 else pan + paths.random_velocity(rng, 0.1 * pace)
    nearer = []
    for nearness in np.sort(rng.uniform(0.05, 1, rng.integers(9))):
        alpha, place = _outline(rng, _log_uniform(rng, 0.1, 0.9) * extent.min()), rng.uniform(0, 1, 2) * extent
        if rng.random() < 0.6:
            velocity = pan + strain @ (place - canvas.centre) + nearness * parallax
        else:
            velocity = paths.random_velocity(rng, pace * rng.uniform(0, 1))
        own = strain * rng.uniform(0, 1) + _strain(rng, pace / extent.max())
        akin = rng.random() < 0.2  # As leaves are to the leaves behind them.
        if akin:
            texture = textures.photo_patch(rng, len(alpha), backdrop)
        else:
            texture = _patchwork(rng, len(alpha), canvas.photos, rng.choice(3, p=[0.65, 0.25, 0.1]))
        layer = Layer(_poses(canvas, len(alpha) // 2, place, velocity, own), _smear(alpha, shutter * velocity))
        nearer.append((layer, Matte(_smear(texture, shutter * velocity))))
    return composite("clutter", canvas, ground, _smear(backdrop, shutter * pan), nearer)


def _smear(picture: np.ndarray, path: np.ndarray) -> np.ndarray:
    """The blur of a picture that travels ``path`` while the shutter is open."""
    if (length := float(np.linalg.norm(path))) < 1:
        return picture
    half = int(length / 2) + 1
    kernel = np.zeros((2 * half + 1,) * 2, np.float32)
    x, y = np.rint(half + np.linspace(-0.5, 0.5, 8 * half)[:, None] * path).astype(int).T
    np.add.at(kernel, (y, x), 1 / len(x))
    return cv2.filter2D(picture, -1, kernel)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _strain(rng: np.random.Generator, scale: float) -> np.ndarray:
    """The gradient of a velocity: some looming, turning and shear, each a frame."""
    loom, turn = rng.normal(0, 1, 2)
    gradient = np.array([[loom, -turn], [turn, loom]]) + rng.normal(0, 1, (2, 2))
    return np.asarray(gradient * min(0.06, scale * _log_uniform(rng, 0.03, 0.7)))


def _poses(canvas: Canvas, pivot: float, place: np.ndarray, velocity: np.ndarray, strain: np.ndarray) -> np.ndarray:
    """The poses of a layer whose ``pivot`` passes ``place`` at the middle frame."""
    step = np.eye(3)
    step[:2] += np.column_stack([strain, velocity - strain @ place])
    steps = [np.linalg.matrix_power(step, t - canvas.middle) for t in range(canvas.frames)]
    return np.asarray(steps @ paths.poses(canvas, pivot, place))


def _outline(rng: np.random.Generator, across: float) -> np.ndarray:
    """A polygon, a blob, a pole, or foliage with gaps in it."""
    kind, feather = rng.random(), 0.45 if rng.random() < 0.8 else rng.uniform(0.5, 1.5)
    if kind < 0.4:
        return outlines.polygon(rng, across, feather)
    if kind < 0.52:
        return outlines.pole(rng, 1.5 * across, _log_uniform(rng, 2, 12), feather)
    alpha = outlines.blob(rng, across, feather, rng.uniform(0.1, 0.6))
    if kind < 0.78:
        return alpha
    gaps = textures.smooth_noise(rng, len(alpha), _log_uniform(rng, 3, 16), 1)[..., 0]
    return np.asarray(alpha * np.clip(5 * (gaps + np.float32(rng.uniform(-0.2, 0.8))), 0, 1))


def _patchwork(rng: np.random.Generator, side: int, photos: tuple[str, ...], patches: int) -> np.ndarray:
    """A surface with bands and panels of other textures, as a street has. Their edges are not edges of motion."""
    surface = _swatch(rng, side, photos)
    for _ in range(patches):
        size = _log_uniform(rng, 0.3, 4) * side, _log_uniform(rng, 0.03, 1) * side
        angle = rng.uniform(0, 180) if rng.random() < 0.7 else 90.0 * rng.integers(2)
        corners = cv2.boxPoints((tuple(rng.uniform(0.1, 0.9, 2) * side), size, angle))
        cover = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), corners.astype(np.int32), (255,), cv2.LINE_AA)
        share = cover.astype(np.float32) / 255
        surface = cv2.blendLinear(_swatch(rng, side, photos), surface, share, 1 - share)
    return surface


def _swatch(rng: np.random.Generator, side: int, photos: tuple[str, ...]) -> np.ndarray:
    """A texture, from nearly plain to vivid, under uneven light."""
    patch = textures.photo_patch(rng, side, _stock(int(rng.integers(SWATCHES)), photos))
    contrast = min(1.0, _log_uniform(rng, 0.06, 4))
    mean = rng.uniform(30, 220) + rng.normal(0, rng.uniform(0, 35), 3)
    patch = cv2.transform(
        patch, np.column_stack([contrast * np.eye(3), mean - contrast * np.array(cv2.mean(patch)[:3])])
    )
    light = rng.uniform(0, 20) * textures.smooth_noise(rng, side, 60, 1)
    return np.asarray(cv2.add(patch, cv2.merge([light] * 3), dtype=cv2.CV_8U))


@lru_cache(maxsize=2 * SWATCHES)
def _stock(number: int, photos: tuple[str, ...]) -> np.ndarray:
    """Seeded by the photographs' names too, so that splits share no texture."""
    rng = np.random.default_rng([number, *textures.names(photos).encode()])
    texture = textures.random_texture(rng, 256, photos)
    kind = rng.random()
    if kind < 0.15:  # Grain, planks and kerbs, which show only the motion across them.
        return cv2.blur(texture, (int(rng.integers(8, 80)), 1))
    if kind < 0.3:  # Windows, tiles and cloth, which match in many places.
        rows, columns = rng.integers(5, 40, 2).tolist()
        tiled = np.tile(texture[:rows, :columns], (256 // rows + 1, 256 // columns + 1, 1))[:256, :256]
        return cv2.addWeighted(cv2.GaussianBlur(tiled, (0, 0), 0.6), 0.85, texture, 0.15, 0)
    if kind < 0.42:  # Near things, with little detail.
        return cv2.resize(texture[:64, :64], (256, 256), interpolation=cv2.INTER_CUBIC)
    return texture
