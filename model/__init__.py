"""The dual-channel V1-MT model: ``model.load("ours")`` gives a callable from frames to flow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model.inference.flow_model import FlowModel


def load(name: str | Path = "ours", device: str | None = None) -> FlowModel:
    """Load a flow model.

    Args:
        name: ``ours``, ``observer``, another shipped model, a file from ``model.train``, or any ptlflow network.
            ``NAME:STAGE`` picks a stage of ours, and ``NAME:WEIGHTS`` a ptlflow network's weights.
        device: ``cpu``, ``cuda``, ``cuda:1`` or ``mps``; by default a CUDA GPU if there is one.

    Returns:
        A callable from frames ``(T, H, W, 3)`` to the flow of the middle one, ``(H, W, 2)``, in pixels a frame.

    Example:
        >>> model.load("ours")(np.zeros((2, 64, 96, 3), np.uint8)).shape
        (64, 96, 2)
    """
    from model.weights.loading import load_model

    return load_model(str(name), device)
