"""A model's error on photographs that pan, none of which it was trained on."""

from typing import NamedTuple

import cv2
import numpy as np

from benchmark.adapters import open_models
from generators import textures
from model.inference.window import window
from multiorder import command


class Case(NamedTuple):
    """One way to film a photograph."""

    speed: float = 2
    frames: int = 16
    frame: int = 7
    """The one whose flow is asked for."""
    side: int = 320
    exposure: float = 1
    fading: float = 0
    """The share of the light that is lost with each frame."""


CASES = {f"{speed} px a frame": Case(speed) for speed in (0.5, 2, 5, 10, 15, 20)} | {
    "2 px, from two frames": Case(frames=2, frame=0),
    "2 px, at a video's start": Case(frame=0),
    "2 px, at its end": Case(frame=14),
    "2 px, 60 px a side": Case(side=60),
    "still": Case(0),
    "5 px, at 5% of the light": Case(5, exposure=0.05),
    "still, fading": Case(0, fading=0.002),
}


def pan(photo: np.ndarray, velocity: np.ndarray, frames: int, side: int) -> np.ndarray:
    """The photograph's middle, mirrored where the pan runs off it."""
    start = side / 2 - np.array(photo.shape[1::-1]) / 2
    moves = (np.column_stack([np.eye(2), start + velocity * (t - frames // 2)]) for t in range(frames))
    return np.stack(
        [cv2.warpAffine(photo, move, (side, side), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT) for move in moves]
    )


def film(photo: np.ndarray, velocity: np.ndarray, case: Case) -> np.ndarray:
    """The window of frames around the case's pair."""
    light = case.exposure * (1 - case.fading * np.arange(case.frames))
    clip = light[:, None, None, None] * pan(photo, velocity, case.frames, case.side)
    return np.asarray(clip.round(), np.uint8)[window(case.frame, case.frames)]


def main(name: str = "ours", seed: int = 1) -> None:
    """Print the endpoint error beside that of DIS: its mean over pixels and photographs."""
    rng = np.random.default_rng(seed)
    print(f"{'':26}{name:>12}{'dis':>12}")
    with open_models([name, "dis"]) as models:
        for title, case in CASES.items():
            errors = []
            for path in textures.BENCHMARK_PHOTOS:
                angle = rng.uniform(0, 2 * np.pi)
                velocity = case.speed * np.array([np.cos(angle), np.sin(angle)])
                clip = film(textures.load_photo(path), velocity, case)
                errors.append([np.linalg.norm(model(clip) - velocity, axis=2).mean() for model in models])
            print(f"{title:26}" + "".join(f"{error:12.2f}" for error in np.mean(errors, axis=0)))


if __name__ == "__main__":
    command.run(main)
