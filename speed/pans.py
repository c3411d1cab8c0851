"""A model's error on photographs that pan, none of which it was trained on."""

import cv2
import numpy as np

import model
from generators import textures
from model.inference.window import window
from multiorder import command

CASES = [
    *((f"{speed} px a frame", speed, 16, 7, 320) for speed in (0.5, 2, 5, 10, 15, 20)),
    ("2 px, from two frames", 2, 2, 0, 320),
    ("2 px, at a video's start", 2, 16, 0, 320),
    ("2 px, at its end", 2, 16, 14, 320),
    ("2 px, 60 px a side", 2, 16, 7, 60),
    ("still", 0, 16, 7, 320),
]
"""A name, the speed, the clip's length, the frame whose flow is asked for, and the side."""


def pan(photo: np.ndarray, velocity: np.ndarray, frames: int, side: int) -> np.ndarray:
    """The photograph's middle, mirrored where the pan runs off it."""
    start = side / 2 - np.array(photo.shape[1::-1]) / 2
    moves = (np.column_stack([np.eye(2), start + velocity * (t - frames // 2)]) for t in range(frames))
    return np.stack(
        [cv2.warpAffine(photo, move, (side, side), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT) for move in moves]
    )


def main(name: str = "ours", seed: int = 1) -> None:
    """Print the endpoint error over all pixels, and that of the median vector: their mean over photographs."""
    network, rng = model.load(name), np.random.default_rng(seed)
    print(f"{'':26}{'pixels':>8}{'median':>8}")
    for title, speed, frames, frame, side in CASES:
        errors = []
        for path in textures.BENCHMARK_PHOTOS:
            angle = rng.uniform(0, 2 * np.pi)
            velocity = speed * np.array([np.cos(angle), np.sin(angle)])
            clip = pan(textures.load_photo(path), velocity, frames, side)
            wrong = network(clip[window(frame, frames)]) - velocity
            errors.append((np.linalg.norm(wrong, axis=2).mean(), np.linalg.norm(np.median(wrong, axis=(0, 1)))))
        print(f"{title:26}" + "".join(f"{error:8.2f}" for error in np.mean(errors, axis=0)))
    blank = max(
        np.linalg.norm(network(np.full((2, 320, 320, 3), grey, np.uint8)), axis=2).mean() for grey in (0, 128, 255)
    )
    print(f"{'blank':26}{blank:8.2f}")


if __name__ == "__main__":
    command.run(main)
