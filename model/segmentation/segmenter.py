"""Moving objects, by normalised cuts on the motion graph. Nothing here is trained."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from model.inference.flow_model import FlowModel
from model.inference.v1mt_model import Moment, V1MTModel
from model.inference.window import Frames, middle_window, with_ends_held
from model.network import MIDDLE, STRIDE, WINDOW
from model.network.integration import sampling_step
from model.network.resampling import from_grid
from model.segmentation import crf
from model.segmentation.graph import fiedler_vector
from multiorder.errors import InputError, require_range

MAX_OBJECTS = 16
LEAST_CONTRAST = 0.25
"""A cut between parts whose motion differs by less, in the network's pixels a frame, is no object."""


@dataclass(frozen=True)
class Segmentation:
    """One frame's objects."""

    labels: np.ndarray
    """``uint8`` ``(H, W)``; 0 is the background."""
    nodes: Tensor
    """The graph's embedding, for ``model.segmentation.graph.affinity_map``."""


class Segmenter:
    """Cuts moving objects out of each frame, one after another.

    Args:
        model: One with a motion graph, such as ``model.load("ours")``.
        objects: The most to find, from 1 to 16.
    """

    def __init__(self, model: FlowModel, objects: int = 1) -> None:
        if not isinstance(model, V1MTModel):
            raise InputError("segmentation needs a model with a motion graph, such as ours")
        require_range("the number of objects", objects, 1, MAX_OBJECTS)
        self.model, self.objects = model, objects

    def __call__(self, frames: ArrayLike) -> np.ndarray:
        """Segment the middle frame of a clip.

        Args:
            frames: As for calling a flow model.

        Returns:
            ``uint8`` ``(H, W)``: each object's number, and 0 on the background.
        """
        return self._segment(next(self.model.moments(middle_window(frames, WINDOW)))).labels

    def stream(self, frames: Frames) -> Iterator[Segmentation]:
        """Segment every frame of a video. An object keeps its number for as long as it overlaps itself.

        Args:
            frames: As for ``FlowModel.stream``.

        Returns:
            An iterator with one segmentation a frame.
        """
        previous = None
        for moment in self.model.moments(with_ends_held(frames, WINDOW)):
            yield (previous := self._renumber(self._segment(moment), previous))
        yield self._renumber(self._segment(self._reversed(moment)), previous)

    @torch.inference_mode()
    def _reversed(self, moment: Moment) -> Moment:
        """The window played backwards, which serves a video's last frame, since that has no next one."""
        shrunk = moment.shrunk[::-1]
        return Moment(moment.pair[::-1], shrunk, self.model.network.respond(torch.stack(shrunk, dim=1)))

    @torch.inference_mode()
    def _segment(self, moment: Moment) -> Segmentation:
        network, size = self.model.network, moment.size
        state = moment.response.states[self.model.stage]
        nodes, step = network.recurrent.graph.embed(state), sampling_step(state)
        sampled = nodes[..., ::step, ::step]
        affinity = network.recurrent.graph.affinity(sampled, sampled)[0].cpu().numpy()
        flow = network.decode(state)[0, :, ::step, ::step].flatten(1).T.cpu().numpy()
        border = np.pad(np.zeros(np.subtract(sampled.shape[2:], 2).clip(0), bool), 1, constant_values=True).ravel()

        pictures = (
            (torch.cat(moment.shrunk[MIDDLE - 1 : MIDDLE + 2]) * 255)
            .round()
            .clamp(0, 255)
            .byte()
            .permute(0, 2, 3, 1)
            .contiguous()
        )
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
            coarse = from_grid(torch.from_numpy(membership).view_as(sampled[:, :1]), STRIDE * step, now.shape[:2])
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
