"""How much memory a step of training takes."""

from copy import deepcopy

import torch
from torch import Tensor

from model.training.objectives import Objective
from model.training.recipe import Recipe
from multiorder.memory import require_memory

TRIAL_CROPS = (128, 256)
SMALL = 16 * 160**2
"""A batch of no more pixels than this fits any laptop."""
OVERHEAD, BASE = 1.5, 1.5e9
"""Gradients and scratch space, as a multiple of what the forward pass keeps; and the program itself, in bytes."""


def require_room(objective: Objective, recipe: Recipe) -> None:
    """Refuse a crop and batch that the machine cannot hold, judging by two small clips, so that any network will do."""
    crop = recipe.phase(recipe.steps - 1)[1] if recipe.curriculum else recipe.crop
    crop = max(crop, recipe.crop)
    if recipe.batch * crop**2 <= SMALL:
        return
    trial = deepcopy(objective)
    small, large = (_kept(trial, side) / side**2 for side in TRIAL_CROPS)
    # Bytes a pixel rise with the number of pixels where all pairs of places are compared.
    rise = max(0, large - small) / (TRIAL_CROPS[1] ** 2 - TRIAL_CROPS[0] ** 2)
    each = max(small, large) + rise * max(0, crop**2 - TRIAL_CROPS[1] ** 2)
    work = f"a batch of {recipe.batch} clips of {crop} px"
    require_memory(BASE + OVERHEAD * recipe.batch * each * crop**2, work, "lower --batch or --crop")


def _kept(objective: Objective, side: int) -> int:
    """The bytes of one clip, and of all that its forward pass keeps for the backward pass."""
    frames = torch.zeros(1, objective.request(side).frames, 3, side, side, dtype=torch.uint8)
    sizes = {0: 10 * frames.numel()}

    def note(tensor: Tensor) -> Tensor:
        if not isinstance(tensor, torch.nn.Parameter):
            sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        objective(frames, torch.zeros(1, dtype=torch.bool))
    return sum(sizes.values())
