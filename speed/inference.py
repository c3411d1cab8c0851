"""Our model against ptlflow's fastest network along a panning video, on the same threads: seconds a field."""

import time

import numpy as np
import torch

import model
from model.inference.flow_model import FlowModel
from model.network.ptlflow_model import PtlflowModel
from model.segmentation.segmenter import Segmenter
from multiorder import command, options
from speed.scaling import panning


def main(size: list[str] = ["512", "1920x1080"], fields: int = 5, peer: str = "rapidflow", device: str = "cpu") -> None:
    """Print the median wall time of each, taken in turns after one field to warm up.

    The peer is untrained, which its speed does not depend on.
    """
    ours, theirs = model.load("ours", device), FlowModel(PtlflowModel(peer).to(device), "", {})
    print(f"{device}, {torch.get_num_threads()} threads")
    for text in size:
        streams = [each.stream(panning(*options.size(text), fields + 20)) for each in (ours, theirs, Segmenter(ours))]
        seconds = np.zeros((fields + 1, len(streams)))
        for field, column in np.ndindex(seconds.shape):
            started = time.perf_counter()
            next(streams[column])
            seconds[field, column] = time.perf_counter() - started
        flow, other, cutting = np.median(seconds[1:], axis=0)
        print(f"{text}: ours {flow:.3f}, {peer} {other:.3f} ({other / flow:.2f}× ours), segmentation {cutting:.3f}")


if __name__ == "__main__":
    command.run(main)
