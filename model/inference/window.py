"""Which frames one flow field draws on."""

import numpy as np

from model.network import MIDDLE, WINDOW


def window(frame: int, length: int) -> np.ndarray:
    """The indices around the flow from ``frame`` to the next. A clip's ends are held still."""
    return np.clip(np.arange(WINDOW) + frame - MIDDLE, 0, length - 1)
