"""The manual's name for the colouring of flow."""

from multiorder.media.colour import colour_flow

__all__ = ["colour_flow"]
