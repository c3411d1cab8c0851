"""What a source of training data is asked for, and what it gives."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Request:
    """The kind of sample that a network takes."""

    side: int
    """Pixels."""
    frames: int
    zoom: float = 1
    """1 for a network that sees footage at half size, and 2 for one that sees it whole."""
    validation: bool = False


@dataclass(frozen=True)
class Sample:
    """A window of frames, and the labels at its middle."""

    frames: np.ndarray
    flow: np.ndarray
    """NaN where it is unknown."""
    objects: np.ndarray
    """``uint8`` ``(H, W)``, above zero on objects."""
    matte: bool
    """Whether nothing in it refracts or reflects."""


class Source(Protocol):
    """Draws square samples. Validation samples share no frame with training samples."""

    def draw(self, rng: np.random.Generator, request: Request) -> Sample: ...
