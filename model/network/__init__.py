"""The dual-channel V1-MT network.

Clips are float tensors ``(B, T, 3, H, W)`` of RGB in 0 to 1. Flows are ``(B, 2, H, W)``.
Units live on a grid with a node at every ``STRIDE``-th pixel, starting at pixel 0.
"""

STRIDE = 8
WINDOW = 16
"""The frames that one flow field draws on. It is the flow from frame 7 to frame 8."""
