"""Counts the rays of neighbouring frames too, carried along the exact flow.

Reflections and shadows do not move with their surface. So a neighbour counts only where it differs from the frame by
no more than the noise explains.
"""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from generators.scenes.worker.compositor import RenderPasses

FRAMES = 5
"""How many share their rays. Cycles' seeds repeat with this period, so what stands still has the same rays always."""
TOLERANCE = 1.8
"""Nothing counts whose squared difference, times its distance in frames, is this many times the noise's variance."""
PATCH = 1.5
"""The sd of the neighbourhood over which both are judged, in traced pixels."""
RAW_SHARE, QUIET = 0.35, 0.02
"""The share of the raw light that is put back, and the noise, on a display's scale of 1, at which half of that is."""


def window(frame: int, length: int) -> range:
    """The frames that ``frame`` draws on, in a clip of ``length``. At the ends they lie to one side."""
    start = max(0, min(frame - FRAMES // 2, length - FRAMES))
    return range(start, min(start + FRAMES, length))


def pooled(traced: Mapping[int, RenderPasses], frame: int, exposure: float) -> RenderPasses:
    """The passes of ``frame``, with the light of the others in ``traced`` averaged in. ``exposure`` is in stops."""
    own = traced[frame]
    noise = _difference(own.light, own.denoised, exposure) + 1e-6
    sums = {name: getattr(own, name).copy() for name in ("light", "denoised")}
    total = np.ones_like(noise)
    for other in sorted(set(traced) - {frame}):
        places = _places(traced, frame, other)
        carried = {name: _sample(getattr(traced[other], name), places) for name in sums}
        unlike = abs(other - frame) * _difference(carried["denoised"], own.denoised, exposure) / (TOLERANCE * noise)
        weight = np.clip(1.2 * (1 - unlike), 0, 1)
        total += weight
        for name, planes in carried.items():
            sums[name] += weight[..., None] * planes.clip(0)
    light, denoised = (planes / total[..., None] for planes in sums.values())
    # Where the pooled rays are quiet, they bring back the detail that the denoiser took for noise.
    share = RAW_SHARE / (1 + _difference(light, denoised, exposure) / QUIET**2)
    return replace(own, light=light, denoised=denoised + share[..., None] * (light - denoised))


def _difference(light: np.ndarray, other: np.ndarray, exposure: float) -> np.ndarray:
    """The mean square around each pixel, as a display shows it."""
    return cv2.GaussianBlur(np.square(_tone(light, exposure) - _tone(other, exposure)).mean(axis=2), (0, 0), PATCH)


def _tone(light: np.ndarray, exposure: float) -> np.ndarray:
    """Roughly what a display shows of it."""
    exposed = np.float32(2**exposure) * light.clip(0)
    return np.asarray(np.sqrt(exposed / (1 + exposed)))


def _places(traced: Mapping[int, RenderPasses], frame: int, other: int) -> np.ndarray:
    """Where each pixel of ``frame`` lies in ``other``: x, then y."""
    places = np.dstack([*np.indices(traced[frame].light.shape[:2], np.float32)[::-1]])
    for step in range(frame, other, 1 if other > frame else -1):
        places = places + _sample(traced[step].flow(forward=other > frame), places, cv2.INTER_LINEAR)
    return places


def _sample(planes: np.ndarray, places: np.ndarray, interpolation: int = cv2.INTER_CUBIC) -> np.ndarray:
    return cv2.remap(planes, places, np.empty(0), interpolation, borderMode=cv2.BORDER_REPLICATE)
