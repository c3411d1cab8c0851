"""Which pixels of one frame cannot be seen in the next."""

import numpy as np


def find_occlusion(flow: np.ndarray, mask: np.ndarray, next_backward: np.ndarray, next_mask: np.ndarray) -> np.ndarray:
    """255 where a pixel leaves the frame or is hidden in the next one, else 0.

    A pixel stays visible if one of the four pixels around its destination shows the same
    object and flows back to it. The second test finds objects that hide their own surface.
    """
    height, width = mask.shape
    rows, columns = np.indices(mask.shape, np.float32)
    x, y = columns + flow[..., 0], rows + flow[..., 1]
    tolerance = 0.25 + 0.05 * np.linalg.norm(flow, axis=-1)
    visible = np.zeros(mask.shape, bool)
    for down, right in np.ndindex(2, 2):
        at = (
            np.clip(np.floor(y) + down, 0, height - 1).astype(int),
            np.clip(np.floor(x) + right, 0, width - 1).astype(int),
        )
        returns = np.linalg.norm(flow + next_backward[at], axis=-1) < tolerance
        visible |= returns & (next_mask[at] == mask)
    visible &= (x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5)
    return np.where(visible, 0, 255).astype(np.uint8)
