"""How wrong a network's flow is. Flows are ``(B, 2, H, W)``, and weights ``(B, 1, H, W)``."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

DISCOUNT, LEVEL_DISCOUNT = 0.6, 0.7
"""Each stage or step, and each level of a pyramid, counts this much of the next."""


def _errors(predicted: Tensor, flow: Tensor) -> Tensor:
    return ((predicted - flow).square().sum(dim=1, keepdim=True) + 1e-4).sqrt()


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def endpoint_error(predicted: Tensor, flow: Tensor, weights: Tensor) -> Tensor:
    """The mean endpoint error. ``predicted`` may sample every second, fourth or eighth pixel, and so on."""
    stride = 2 ** round(math.log2(flow.shape[-1] / predicted.shape[-1]))
    nodes = ..., slice(None, stride * predicted.shape[-2], stride), slice(None, stride * predicted.shape[-1], stride)
    return _mean(_errors(predicted, flow[nodes]), weights[nodes])


def sequence_loss(stages: Sequence[Tensor], flow: Tensor, weights: Tensor) -> Tensor:
    """The endpoint error of every stage, the last counting most."""
    shares = DISCOUNT ** torch.arange(len(stages) - 1, -1, -1, device=flow.device)
    return _mean(torch.stack([endpoint_error(stage, flow, weights) for stage in stages]), shares)


def pyramid_loss(estimates: Sequence[Tensor], flow: Tensor, weights: Tensor) -> Tensor:
    """The error of each of the fine stage's estimates, which run from coarse to fine, in its own level's pixels.

    It grows more slowly than the endpoint error, so that pixels which cannot be matched do not drown the rest.
    """
    total, level, earlier = flow.new_zeros(()), 0, 0
    for estimate in reversed(estimates):
        if estimate.shape[-1] < flow.shape[-1]:
            flow, weights = F.avg_pool2d(flow * weights, 2), F.avg_pool2d(weights, 2)
            flow, level, earlier = flow / (2 * weights.clamp(min=1e-6)), level + 1, 0
        errors = _errors(estimate[..., : flow.shape[-2], : flow.shape[-1]], flow)
        total = total + LEVEL_DISCOUNT**level * DISCOUNT**earlier * _mean((errors + 0.1) ** 0.65, weights)
        earlier += 1
    return total


def gate_loss(logits: Tensor, mt: Tensor, fine: Tensor, flow: Tensor, weights: Tensor) -> Tensor:
    """The cross-entropy of the gate's guess at which flow is better, weighted by how much better it is."""
    advantage = (_errors(fine, flow).sqrt() - _errors(mt, flow).sqrt()).detach()
    guesses = F.binary_cross_entropy_with_logits(logits, (advantage > 0).float(), reduction="none")
    return _mean(guesses * advantage.abs(), weights)
