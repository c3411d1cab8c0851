"""Flat painted scenes, as a real camera would film them: in perspective, and with faults that stay where they are."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from generators import textures
from model.training.data.sample import Request, Sample, Source
from multiorder.media.clips import middle_frame

STRONGEST = 0.22
"""The most that a bend moves any pixel over a clip, as a share of the frame's side."""
LONGEST = 3
"""It grows for this many frames each way, so that it can be quick in the middle of a long clip."""


@dataclass(frozen=True)
class Filmed:
    """Another source's samples, with a smooth motion added to theirs."""

    source: Source

    def draw(self, rng: np.random.Generator, request: Request) -> Sample:
        """The frame after the middle stays as it was painted, so the flow to it is known exactly."""
        side, middle = request.side, middle_frame(request.frames)
        times = np.clip(middle + 1 - np.arange(request.frames), -LONGEST, LONGEST).tolist()
        field = (_travel if rng.random() < 0.7 else _sway)(rng, side)
        reach = STRONGEST * side * rng.random() ** 1.5 if rng.random() < 0.7 else 0
        bend = (field * reach / (times[0] * np.abs(field).max() + 1e-6)).astype(np.float32)
        margin = int(np.ceil(reach))
        flat = self.source.draw(rng, replace(request, side=side + 2 * margin))
        pixels = np.indices((side, side), np.float32)[::-1].transpose(1, 2, 0) + margin

        def bent(picture: np.ndarray, time: int, interpolation: int) -> np.ndarray:
            places = np.ascontiguousarray(pixels + np.float32(time) * bend)
            return cv2.remap(picture, places, np.empty(0), interpolation, borderMode=cv2.BORDER_REPLICATE)

        frames = np.stack([bent(frame, time, cv2.INTER_CUBIC) for frame, time in zip(flat.frames, times, strict=True)])
        # No part of such a scene matters more than another.
        return Sample(
            _record(rng, frames),
            bend + bent(flat.flow, 1, cv2.INTER_NEAREST),
            np.zeros((side, side), np.uint8),
            flat.matte,
        )


def _travel(rng: np.random.Generator, side: int) -> np.ndarray:
    """The flow of a camera that moves among a few planes, such as a floor and walls: ``(side, side, 2)``."""
    places = np.indices((side, side)).transpose(1, 2, 0) / side - 0.5
    slants = rng.normal(0, 1, (2, rng.integers(1, 4)))
    nearness = np.maximum(rng.uniform(0, 0.3), (places @ slants + rng.normal(0.1, 0.3, slants.shape[1])).max(axis=2))
    return np.asarray(nearness[..., None] * (rng.normal(0, 0.5, 2) + rng.normal(0, 1) * places))


def _sway(rng: np.random.Generator, side: int) -> np.ndarray:
    """The flow of something that bends, such as cloth or a body."""
    return textures.smooth_noise(rng, side, side / rng.uniform(2, 3.4), 2)


def _record(rng: np.random.Generator, frames: np.ndarray) -> np.ndarray:
    """Each now and then: burnt highlights, shading and grain that are fixed to the frame, and compression."""
    side = frames.shape[1]
    gain, offset = np.ones((side, side, 1), np.float32), np.float32(0)
    if rng.random() < 0.2:
        gain, offset = gain * np.float32(rng.uniform(1, 2)), np.float32(rng.uniform(-90, 0))
    if rng.random() < 0.4:
        gain = gain * (1 + np.float32(rng.uniform(0, 0.1)) * textures.smooth_noise(rng, side, side / 2, 1))
    if rng.random() < 0.2:
        gain = gain * (1 + np.float32(rng.uniform(0, 0.012)) * textures.smooth_noise(rng, side, rng.uniform(1, 3), 1))
    frames = (frames * gain + offset).round().clip(0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))]
        frames = np.array([cv2.imdecode(cv2.imencode(".jpg", frame, quality)[1], cv2.IMREAD_COLOR) for frame in frames])
    return frames
