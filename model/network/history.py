"""What the temporal filters remember along a video, so that each frame is filtered once."""

import torch
from torch import Tensor


class History:
    """The last frames that each layer was given. A new one is empty, and so leaves a whole window as it is."""

    def __init__(self) -> None:
        self.tails: dict[object, Tensor] = {}
        self.followed: Tensor | None = None
        """For each clip, whether pursuit has followed the scene within the window."""

    def extend(self, layer: object, frames: Tensor, keep: int, axis: int = 1) -> Tensor:
        """Put what ``layer`` kept before ``frames``, whose time lies along ``axis``, and keep the last ``keep``."""
        if layer in self.tails:
            frames = torch.cat([self.tails[layer], frames], dim=axis)
        self.tails[layer] = frames[(slice(None),) * axis + (slice(-keep, None),)]
        return frames
