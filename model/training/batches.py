"""Batches that depend on the seed and the step alone, so that a resumed run sees the same ones."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from generators.dataset import Dataset
from model.training.augmentation import augment
from model.training.recipe import Recipe
from model.training.sources import PAINTED, PLAIN, Source, Stored
from multiorder.errors import InputError, require_range

Batch = tuple[Tensor, Tensor, Tensor, Tensor]
"""Frames ``uint8`` ``(B, T, 3, H, W)``, cue conflicts ``(B,)``, flow ``(B, 2, H, W)``, objects ``(B, H, W)``."""


def split_weight(entry: str) -> tuple[str, float]:
    """``SOURCE=WEIGHT`` or ``SOURCE``, which weighs 1."""
    name, equals, text = entry.rpartition("=")
    if not equals or Path(entry).exists():
        return entry, 1.0
    try:
        weight = float(text)
    except ValueError:
        raise InputError(f"the weight in {entry!r} is not a number") from None
    require_range(f"the weight of {name}", weight, 1e-6, 1e6)
    return name, weight


def open_source(name: str) -> Source:
    """A painted family, or a dataset's folder."""
    if name in PAINTED:
        return PAINTED[name]
    if not Path(name).is_dir():
        raise InputError(f"unknown data {name!r}; name a dataset's folder, a video, or one of {', '.join(PAINTED)}")
    return Stored(Dataset(name))


class Batches(torch.utils.data.Dataset[Batch]):
    """The batch of each step, for one of a run's processes."""

    def __init__(self, recipe: Recipe, sources: list[tuple[Source, float]], rank: int = 0) -> None:
        self.recipe, self.sources, self.rank = recipe, sources, rank

    def __getitem__(self, step: int) -> Batch:
        plain, crop = self.recipe.phase(step)
        rng = np.random.default_rng([self.recipe.seed, 1, step, self.rank])
        sources = [(PAINTED[name], 1.0) for name in PLAIN] if plain else self.sources
        return self._draw(rng, list(sources), crop, self.recipe.conflict(step), validation=False)

    def validation(self, samples: int) -> list[Batch]:
        """Held-out batches, the same for every seed."""
        rng = np.random.default_rng([0, 0])
        count = -(-samples // self.recipe.batch)
        return [self._draw(rng, self.sources, self.recipe.crop, 0, validation=True) for _ in range(count)]

    def _draw(
        self,
        rng: np.random.Generator,
        sources: list[tuple[Source, float]],
        crop: int,
        conflict: float,
        validation: bool,
    ) -> Batch:
        weights = np.array([weight for _, weight in sources])
        picks = rng.choice(len(sources), self.recipe.batch, p=weights / weights.sum())
        samples = [augment(rng, sources[pick][0].draw(rng, crop, validation)) for pick in picks]
        return (
            torch.from_numpy(np.array([sample.frames.transpose(0, 3, 1, 2) for sample in samples], order="C")),
            torch.tensor([sample.matte and rng.random() < conflict for sample in samples]),
            torch.from_numpy(np.stack([sample.flow for sample in samples])).permute(0, 3, 1, 2),
            torch.from_numpy(np.stack([sample.objects > 0 for sample in samples])),
        )
