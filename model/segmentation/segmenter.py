"""Moving objects, by normalised cuts on the motion graph. Nothing here is trained."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from model.inference.flow_model import FlowModel, Frames, V1MTModel
from model.network import MIDDLE, STRIDE
from model.network.integration import firing_rates, sampling_step
from model.network.resampling import enlarge
from model.segmentation import crf
from model.segmentation.graph import fiedler_vector
from multiorder.errors import InputError, require_range
from multiorder.media.clips import middle_frame

MAX_OBJECTS = 16
LEAST_CONTRAST = 0.25
"""A cut between parts whose motion differs by less, in the network's pixels a frame, is no object."""


@dataclass(frozen=True)
class Segmentation:
    """One frame's objects."""

    labels: np.ndarray
    """``uint8`` ``(H, W)``; 0 is the background."""
    nodes: Tensor
    """The graph's embedding, for ``model.graph.affinity_map``."""


class Segmenter:
    """Cuts up to ``objects`` objects out of each frame, one after another."""

    def __init__(self, model: FlowModel, objects: int = 1) -> None:
        if not isinstance(model, V1MTModel):
            raise InputError("segmentation needs a model with a motion graph, such as ours")
        require_range("the number of objects", objects, 1, MAX_OBJECTS)
        self.model, self.objects = model, objects

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """The labels of the middle frame of ``uint8`` RGB ``(T, H, W, 3)``."""
        return self._segment(self.model.window(frames, middle_frame(len(frames))), frames.shape[1:3]).labels

    def stream(self, frames: Frames) -> Iterator[Segmentation]:
        """Segment every frame. An object keeps its number for as long as it overlaps itself."""
        previous = None
        for clip, size in self.model.windows(frames):
            yield (previous := self._renumber(self._segment(clip, size), previous))
        # The last frame has no next one, so it is seen in reverse.
        yield self._renumber(self._segment(clip.flip(1), size), previous)

    @torch.inference_mode()
    def _segment(self, clip: Tensor, size: tuple[int, ...]) -> Segmentation:
        network = self.model.network
        state = network.activity(clip)[1][self.model.stage]
        nodes, step = network.recurrent.graph.embed(state), sampling_step(state)
        sampled = nodes[..., ::step, ::step]
        affinity = network.recurrent.graph.affinity(sampled, sampled)[0].cpu().numpy()
        flow = network.decoder(firing_rates(state))[0, :, ::step, ::step].flatten(1).T.cpu().numpy()
        border = np.pad(np.zeros(np.subtract(sampled.shape[2:], 2).clip(0), bool), 1, constant_values=True).ravel()

        pictures = (clip[0, MIDDLE - 1 : MIDDLE + 2] * 255).round().byte().permute(0, 2, 3, 1).contiguous()
        before, now, after = pictures.cpu().numpy()
        cues = crf.evidence(before, now, after, np.median(flow[border], axis=0))
        labels, remaining = np.zeros(size, np.uint8), np.arange(len(flow))
        for number in range(1, self.objects + 1):
            membership = np.zeros(len(flow), np.float32)
            if len(remaining) < 4:
                break
            membership[remaining] = _cut(affinity[np.ix_(remaining, remaining)], border[remaining])
            inside, remaining = membership > 0.5, remaining[membership[remaining] < 0.25]
            if np.linalg.norm(np.median(flow[inside], axis=0) - np.median(flow[remaining], axis=0)) < LEAST_CONTRAST:
                break
            coarse = enlarge(torch.from_numpy(membership).view_as(sampled[:, :1]), STRIDE * step, now.shape[:2])
            belief = cv2.resize(crf.refine(coarse[0, 0].numpy(), cues), size[::-1])
            labels[(belief > 0.5) & (labels == 0)] = number
        return Segmentation(labels, nodes)

    def _renumber(self, current: Segmentation, previous: Segmentation | None) -> Segmentation:
        if previous is None or self.objects == 1:
            return current
        count = self.objects + 1
        overlap = np.bincount((current.labels.astype(int) * count + previous.labels).ravel(), minlength=count**2)
        _, numbers = linear_sum_assignment(overlap.reshape(count, count)[1:, 1:], maximize=True)
        return Segmentation(np.append(0, numbers + 1).astype(np.uint8)[current.labels], current.nodes)


def _cut(affinity: np.ndarray, border: np.ndarray) -> np.ndarray:
    """Each node's membership of the foreground, from 0 to 1: the side with less of the frame's border."""
    vector = fiedler_vector(affinity)
    upper = vector > vector.mean()
    if (border[upper].sum(), upper.sum()) > (border[~upper].sum(), (~upper).sum()):
        vector, upper = -vector, ~upper
    ground, figure = np.median(vector[~upper]), np.percentile(vector[upper], 80)
    return np.asarray(np.clip((vector - ground) / (figure - ground), 0, 1))
