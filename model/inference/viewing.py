"""Two habits of a viewer that make a network's flow truer: opponency, and following the scene with the eyes."""

from collections.abc import Callable

import torch
from torch import Tensor

from model.network import MIDDLE, WINDOW

WORTH_FOLLOWING = 0.5
"""Following must leave less than this share of the change between the middle frames."""


def follow(frame: Tensor, shift: Tensor, before: Tensor) -> Tensor:
    """``frame``, ``(3, H, W)``, as eyes see it that have moved by the whole-pixel ``shift``.

    What has left the frame stays as it was ``before``, and so adds no motion of its own.
    """
    height, width = frame.shape[-2:]
    rows, columns = torch.arange(height).to(shift) + shift[1], torch.arange(width).to(shift) + shift[0]
    inside = ((rows >= 0) & (rows < height))[:, None] & (columns >= 0) & (columns < width)
    return torch.where(inside, frame[:, rows % height][..., columns % width], before)


def pursue(clip: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
    """The clip as eyes see it that follow its median flow, and their velocity. They follow only a real shift."""
    velocity = flow.flatten(1).median(dim=1).values.round().long()
    now, then = clip[MIDDLE : MIDDLE + 2]
    if (follow(then, velocity, now) - now).abs().mean() >= WORTH_FOLLOWING * (then - now).abs().mean():
        return clip, 0 * velocity
    # A frame that is held, as at a video's ends, takes no time.
    elapsed = torch.cat([velocity.new_zeros(1), (clip[1:] != clip[:-1]).flatten(1).any(dim=1).cumsum(0)])
    seen = list(clip)
    for t in (*range(MIDDLE + 1, WINDOW), *range(MIDDLE - 1, -1, -1)):
        seen[t] = follow(clip[t], (elapsed[t] - elapsed[MIDDLE]) * velocity, seen[t - 1 if t > MIDDLE else t + 1])
    return torch.stack(seen), velocity


def view(network: Callable[[Tensor], Tensor], clips: Tensor) -> Tensor:
    """The eyes' velocity, plus half the difference between the flows of the clip and of its reverse.

    Following keeps fast pans within the speeds that are seen best. The difference cancels whatever
    the network answers to flicker alone, and makes a still clip's flow exactly zero.
    """
    forward = network(clips)
    seen, velocities = zip(*map(pursue, clips, forward), strict=True)
    eyes = torch.stack(velocities)[..., None, None]
    if eyes.any():
        forward = network(clips := torch.stack(seen))
    return eyes + (forward - network(clips.flip(1))) / 2
