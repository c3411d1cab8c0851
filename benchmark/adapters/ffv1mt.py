"""The feed-forward V1-MT model of Solari, Chessa, Medathati and Kornprobst (2015)."""

import cv2
import numpy as np

from benchmark.adapters.coarse_to_fine import coarse_to_fine

FRAMES, DECAY = 5, 2.5
SIGMA, FREQUENCY, SUPPORT = 2.27, 0.25, 11
"""The Gabors' sd in pixels, their cycles a pixel, and their width."""
ORIENTATIONS = np.arange(8) * np.pi / 8
SPEEDS = np.array([-0.9, -0.6, -0.4, 0, 0.4, 0.6, 0.9], np.float32)
"""The component speeds that cells prefer, in pixels a frame."""
POOLING = 0.9
FAINTEST = 1e-6
"""Below this energy a place has no texture, and takes the velocity of those around it."""


def ffv1mt(frames: np.ndarray) -> np.ndarray:
    """Motion energy, pooled by MT cells that prefer rightward or downward motion, and decoded linearly."""
    return coarse_to_fine(frames, -2, FRAMES, _refine, passes=1)


def _v1(frames: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Energies ``(orientation, speed, H, W)``, normalised over all directions, and their mean before that."""
    offsets, ages = np.arange(SUPPORT) - SUPPORT // 2, np.arange(FRAMES)[::-1]
    envelope = np.exp(-(offsets**2) / (2 * SIGMA**2))
    temporal = np.exp(-ages / DECAY + 2j * np.pi * FREQUENCY * SPEEDS[:, None] * ages).astype(np.complex64)
    details = [frame - cv2.GaussianBlur(frame, (SUPPORT, SUPPORT), SIGMA) for frame in frames]
    energies = np.empty((len(ORIENTATIONS), len(SPEEDS), *frames[0].shape), np.float32)
    for energy, theta in zip(energies, ORIENTATIONS, strict=True):
        across, down = (
            envelope / envelope.sum() * np.exp(2j * np.pi * FREQUENCY * offsets * f(theta)) for f in (np.cos, np.sin)
        )
        simple = np.stack([_filter(detail, across, down) for detail in details])
        energy[:] = np.abs(temporal @ simple.reshape(FRAMES, -1)).reshape(energy.shape) ** 2
    pool = energies.sum(axis=0)
    return energies / (pool + pool[::-1] + 1e-9), energies.mean(axis=(0, 1))


def _filter(picture: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Correlate with a separable complex kernel."""

    def part(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.asarray(cv2.sepFilter2D(picture, -1, x.astype(np.float32), y.astype(np.float32)))

    real, imaginary = (
        part(across.real, down.real) - part(across.imag, down.imag),
        part(across.real, down.imag) + part(across.imag, down.real),
    )
    return np.asarray(np.dstack([real, imaginary]).view(np.complex64)[..., 0])


def _refine(frames: list[np.ndarray], flow: np.ndarray, level: int) -> np.ndarray:
    v1, strength = _v1(frames)
    # The weights run over all directions, and the direction θ + π at one speed is θ at its negative.
    opponent, components = v1 - v1[:, ::-1], []
    for weights in (np.cos(ORIENTATIONS), np.sin(ORIENTATIONS)):
        drives = np.tensordot(weights.astype(np.float32), opponent, 1)
        mt = np.exp([cv2.GaussianBlur(drive, (5, 5), POOLING) for drive in drives])
        components.append(np.tensordot(SPEEDS, mt, 1) / mt.sum(axis=0))
    textured = (strength > FAINTEST).astype(np.float32)[..., None]
    moved = flow + np.dstack(components)
    around = cv2.GaussianBlur(np.dstack([moved * textured, textured]), (0, 0), 2.5)
    filled = np.where(around[..., 2:] > 1e-3, around[..., :2] / np.maximum(around[..., 2:], 1e-3), flow)
    return np.asarray(
        cv2.medianBlur(np.dstack([np.where(textured, moved, filled), textured]).astype(np.float32), 5)[..., :2]
    )
