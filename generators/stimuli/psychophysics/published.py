"""The stimuli of four published experiments, in degrees and seconds.

Each is a function of place and time that gives contrast from −1 to 1. x runs right and y down from the probed place,
and time from the moment between the two frames whose flow is reported.
"""

from collections.abc import Callable

import numpy as np

from generators.stimuli.psychophysics.classics import grey_frames
from generators.stimuli.stimulus import Canvas
from multiorder.media.display import Display

Pattern = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From x ``(W,)``, y ``(H, 1)`` and the moments of one exposure ``(N, 1)`` to their mean contrast, ``(H, W)``."""
FRAMES, MOMENTS = 16, 16
TURN = 2 * np.pi
RING_RADIUS = 6.667


def film(pattern: Pattern, width: int = 256, height: int = 256, display: Display = Display()) -> np.ndarray:
    """``uint8`` RGB ``(16, H, W, 3)``. Each frame is the mean over its exposure, since some displays ran at 120 Hz."""
    canvas = Canvas(width, height, FRAMES, (0, 0))
    x, y = ((np.arange(side, dtype=np.float32) - side // 2) / display.pixels_per_degree for side in (width, height))
    within = (np.arange(MOMENTS, dtype=np.float32)[:, None] + 0.5) / MOMENTS
    return grey_frames(
        canvas, lambda frame: pattern(x, y[:, None], (frame - canvas.middle - 1 + within) / display.frame_rate)
    )


def _gaussian(values: np.ndarray, sd: float) -> np.ndarray:
    return np.asarray(np.exp(-0.5 * (values / sd) ** 2))


def bars(contrast: float, speed: float, seed: int) -> Pattern:
    """Stocker and Simoncelli (2006): a soft 3° patch of vertical bars, 1/3 to 2 cycles a degree, that drifts sideways.

    Amplitudes fall as 1/f, phases are random, and ``contrast`` is that of the strongest bar. ``speed`` is in °/s.
    """
    frequencies = np.arange(1, 7) / 3
    phases = np.random.default_rng(seed).uniform(0, TURN, len(frequencies))

    def profile(x: np.ndarray) -> np.ndarray:
        return np.asarray(np.sin(TURN * x[..., None] * frequencies + phases) @ (1 / frequencies))

    scale = contrast / np.abs(profile(np.linspace(0, 3, 300))).max()

    def pattern(x: np.ndarray, y: np.ndarray, t: np.ndarray) -> np.ndarray:
        window = np.sin(np.pi / 2 * np.clip((1.5 - np.hypot(x, y)) / 0.4, 0, 1)) ** 2
        return np.asarray(window * (scale * profile(x - speed * t).mean(axis=0)).astype(np.float32))

    return pattern


def brief_grating(size: float, duration: float, speed: float, phase: float, contrast: float = 0.42) -> Pattern:
    """Linares and colleagues (2018): 1 cycle a degree under Gaussians whose sd is half of ``size`` and ``duration``."""

    def pattern(x: np.ndarray, y: np.ndarray, t: np.ndarray) -> np.ndarray:
        wave = (_gaussian(t, duration / 2) * np.sin(TURN * (x - speed * t + phase))).mean(axis=0)
        return np.asarray(contrast * _gaussian(y, size / 2) * (_gaussian(x, size / 2) * wave))

    return pattern


def double_drift(drift: float, phase: float, rise: float = 5) -> Pattern:
    """Liu and colleagues (2019): a Gabor that rises at 5°/s while its carrier drifts sideways at ``drift`` Hz."""

    def pattern(x: np.ndarray, y: np.ndarray, t: np.ndarray) -> np.ndarray:
        across = _gaussian(x, 3 / 7) * np.sin(TURN * (0.5 * x - drift * t + phase))
        return np.asarray(_gaussian(y + rise * t.T, 3 / 7) @ across / len(t))

    return pattern


def ring(elements: int, content: float, delay: float) -> Pattern:
    """Meilstrup (2014): elements on a ring, whose still envelopes pulse five times with a carrier that moves at 10 Hz.

    The probed element is the one at the top. ``content`` runs from −1, a carrier that goes left there, to 1. The middle
    pulse peaks ``delay`` seconds late.
    """
    step = TURN / elements
    peaks = delay + 0.1 * np.arange(-2, 3)
    shapes: list[np.ndarray] = []

    def pattern(x: np.ndarray, y: np.ndarray, t: np.ndarray) -> np.ndarray:
        if not shapes:
            bearing, radial = np.arctan2(x, RING_RADIUS - y), np.hypot(x, RING_RADIUS - y) - RING_RADIUS
            nearby = ((bearing + step / 2) % step - step / 2 + neighbour * step for neighbour in (-1, 0, 1))
            thetas = (np.arctan(np.pi * RING_RADIUS * angle) for angle in nearby)
            shapes.append(
                sum(np.cos(theta) ** 4 * np.exp(4j * theta) for theta in thetas) * np.exp(-((4 * radial) ** 2))
            )
        pulses, turn = np.exp(-((2 * (t - peaks) / 0.0667) ** 2)), np.exp(-1j * TURN * 10 * (t - peaks))
        both_ways = 0.25 * ((1 + content) * turn + (1 - content) * turn.conj())
        return np.asarray((shapes[0] * np.complex64((pulses * both_ways).sum(axis=1).mean())).real)

    return pattern
