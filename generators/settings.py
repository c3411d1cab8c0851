"""The settings that every kind of dataset has."""

from dataclasses import dataclass

import numpy as np

from multiorder.errors import choose, require_range

SPLITS = {"train": 0, "validation": 1, "test": 2}
MAX_SIDE = 4096
MAX_FRAMES = 2000
MAX_SPEED = 200


@dataclass(frozen=True, kw_only=True)
class ClipSettings:
    """A field left at ``None`` takes the generator's own default."""

    seed: int = 0
    split: str = "train"
    size: tuple[int, int] | None = None
    """Width and height, in pixels."""
    frames: int | None = None
    speed: tuple[float, float] | None = None
    """The range of initial speeds, in pixels a frame."""

    def __post_init__(self) -> None:
        require_range("the seed", self.seed, 0, 2**63)
        choose(SPLITS, self.split, "split")
        for side in self.size or ():
            require_range("each side", side, 32, MAX_SIDE)
        if self.frames is not None:
            require_range("the number of frames", self.frames, 2, MAX_FRAMES)
        if self.speed is not None:
            require_range("the lowest speed", self.speed[0], 0, MAX_SPEED)
            require_range("the highest speed", self.speed[1], self.speed[0], MAX_SPEED)

    @property
    def version(self) -> int:
        """Counts the changes to what these settings draw. A dataset is never continued by another version."""
        return 1

    def rng(self, index: int) -> np.random.Generator:
        """The randomness of scene ``index``."""
        key = (SPLITS[self.split], index)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))
