"""How wrong a network's flow is."""

from collections.abc import Sequence

import torch
from torch import Tensor

OBJECT_WEIGHT = 3.0
DISCOUNT = 0.6
"""Each stage counts this much of the next."""


def endpoint_error(predicted: Tensor, flow: Tensor, objects: Tensor) -> Tensor:
    """The mean endpoint error, heavier on objects. ``predicted`` may sample every n-th pixel."""
    stride = round(flow.shape[-1] / predicted.shape[-1])
    errors = ((predicted - flow[..., ::stride, ::stride]).square().sum(dim=1) + 1e-4).sqrt()
    weights = torch.where(objects[..., ::stride, ::stride], OBJECT_WEIGHT, 1.0)
    return (errors * weights).sum() / weights.sum()


def sequence_loss(stages: Sequence[Tensor], flow: Tensor, objects: Tensor) -> Tensor:
    """The endpoint error of every stage, the last counting most."""
    weights = DISCOUNT ** torch.arange(len(stages) - 1, -1, -1, device=flow.device)
    errors = torch.stack([endpoint_error(stage, flow, objects) for stage in stages])
    return (weights * errors).sum() / weights.sum()
