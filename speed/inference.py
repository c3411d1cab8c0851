"""Our model against RAFT along a video, and segmentation against our flow: seconds a field."""

import time
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch

import model
from generators import textures
from model.segmentation.segmenter import Segmenter
from multiorder import command
from speed.timing import raft


def video(side: int) -> Iterator[np.ndarray]:
    """A square that crosses a still ground."""
    ground = textures.dead_leaves(np.random.default_rng(0), side)
    for t in count():
        frame, third = ground.copy(), side // 3
        frame[third : 2 * third, third + 4 * t :][:, :third] = ground[:third, :third]
        yield frame


def main(side: list[int] = [512, 1024], fields: int = 3, device: str = "cpu") -> None:
    """Print the median wall time of each, taken in turns after one field to warm up."""
    ours, peer = model.load("ours", device), raft()
    peer.network.to(device)
    print(f"{device}, {torch.get_num_threads()} threads")
    for pixels in side:
        streams = [each.stream(video(pixels)) for each in (ours, peer, Segmenter(ours))]
        seconds = np.zeros((fields + 1, len(streams)))
        for field, column in np.ndindex(seconds.shape):
            started = time.perf_counter()
            next(streams[column])
            seconds[field, column] = time.perf_counter() - started
        flow, theirs, cutting = np.median(seconds[1:], axis=0)
        print(
            f"{pixels}²: ours {flow:.3f}, RAFT {theirs:.3f} ({theirs / flow:.1f}× ours), "
            f"segmentation {cutting:.3f} ({cutting / flow:.2f}× ours)"
        )


if __name__ == "__main__":
    command.run(main)
