"""The dual-channel V1-MT network.

Clips are float tensors ``(B, T, 3, H, W)`` of RGB in 0 to 1. Flows are ``(B, 2, H, W)``.
Units live on a grid with a node at every ``STRIDE``-th pixel, starting at pixel 0.
"""

from multiorder.media.clips import middle_frame

STRIDE = 8
WINDOW = 16
"""The frames that one flow field draws on."""
MIDDLE = middle_frame(WINDOW)
"""The frame of the window from which the flow leads to the next."""
