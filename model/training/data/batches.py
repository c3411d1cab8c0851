"""Batches that depend on the seed and the step alone, so that a resumed run sees the same ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.training.data.augmentation import augment
from model.training.data.painted import PAINTED, PLAIN
from model.training.data.sample import Request, Source
from model.training.recipe import Recipe

OBJECT_WEIGHT = 3.0
Mixture = Sequence[tuple[Source, float]]


class Batch(NamedTuple):
    """Clips, and the labels at their middle."""

    frames: Tensor
    """``uint8`` ``(B, T, 3, H, W)``."""
    cue_conflict: Tensor
    """``(B,)``."""
    flow: Tensor
    """``(B, 2, H, W)``."""
    weights: Tensor
    """``(B, 1, H, W)``: heavier on objects, and zero where the flow is unknown."""


class Batches(torch.utils.data.Dataset[Batch]):
    """The batch of each step, for one of a run's processes. ``request`` says what the network takes at a crop."""

    def __init__(self, recipe: Recipe, sources: Mixture, request: Callable[[int], Request], rank: int = 0) -> None:
        self.recipe, self.sources, self.request, self.rank = recipe, sources, request, rank

    def __getitem__(self, step: int) -> Batch:
        plain, crop = self.recipe.phase(step)
        rng = np.random.default_rng([self.recipe.seed, 1, step, self.rank])
        sources = [(PAINTED[name], 1.0) for name in PLAIN] if plain else self.sources
        return self._draw(rng, sources, self.request(crop), self.recipe.conflict(step))

    def validation(self, samples: int) -> list[Batch]:
        """Held-out batches, the same for every seed."""
        rng, request = np.random.default_rng([0, 0]), replace(self.request(self.recipe.crop), validation=True)
        return [self._draw(rng, self.sources, request, 0) for _ in range(-(-samples // self.recipe.batch))]

    def _draw(self, rng: np.random.Generator, sources: Mixture, request: Request, conflict: float) -> Batch:
        shares = np.array([share for _, share in sources])
        picks = rng.choice(len(sources), self.recipe.batch, p=shares / shares.sum())
        samples = [augment(rng, sources[pick][0].draw(rng, request)) for pick in picks.tolist()]
        flow = torch.from_numpy(np.stack([sample.flow for sample in samples])).permute(0, 3, 1, 2)
        objects = torch.from_numpy(np.stack([sample.objects > 0 for sample in samples]))[:, None]
        return Batch(
            torch.from_numpy(np.array([sample.frames.transpose(0, 3, 1, 2) for sample in samples], order="C")),
            torch.tensor([sample.matte and rng.random() < conflict for sample in samples]),
            flow.nan_to_num(0),
            torch.where(objects, OBJECT_WEIGHT, 1.0) * (flow[:, :1] + flow[:, 1:]).isfinite(),
        )
