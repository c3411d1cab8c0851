"""Two habits of a viewer that make a network's flow truer: opponency, and following the scene with the eyes."""

from collections.abc import Callable

import torch
from torch import Tensor

from model.network import WINDOW

MIDDLE = WINDOW // 2 - 1
WORTH_FOLLOWING = 0.5
"""Following must leave less than this share of the change between the middle frames."""


def follow(clip: Tensor, velocity: Tensor, frames: Tensor) -> Tensor:
    """Shift ``(T, 3, H, W)`` so that whatever moves at the whole-pixel ``velocity`` stands still.

    ``frames`` is each frame's time from the middle one.
    """
    rows, columns = (
        (torch.arange(side, device=clip.device) + frames[:, None] * step).clamp(0, side - 1)
        for side, step in zip(clip.shape[-2:], velocity.flip(0), strict=True)
    )
    return torch.stack([frame[:, down][..., across] for frame, down, across in zip(clip, rows, columns, strict=True)])


def pursue(clip: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
    """The clip as eyes see it that follow its median flow, and their velocity. They follow only a real shift."""
    velocity = flow.flatten(1).median(dim=1).values.round().long()
    # A frame that is held, as at a video's ends, takes no time.
    elapsed = torch.cat([velocity.new_zeros(1), (clip[1:] != clip[:-1]).flatten(1).any(dim=1).cumsum(0)])
    frames, pair = elapsed - elapsed[MIDDLE], slice(MIDDLE, MIDDLE + 2)
    before, after = (two.diff(dim=0).abs().mean() for two in (clip[pair], follow(clip[pair], velocity, frames[pair])))
    return (follow(clip, velocity, frames), velocity) if after < WORTH_FOLLOWING * before else (clip, 0 * velocity)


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
