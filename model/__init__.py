"""The dual-channel V1-MT model: ``model.load("ours")`` gives a callable from frames to flow."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model.inference.flow_model import FlowModel


def load(name: str | Path = "ours", device: str | None = None) -> "FlowModel":
    """Load a shipped model, a file from ``model.train``, or any ptlflow network.

    ``NAME:WEIGHTS`` picks a ptlflow network's weights, and ``NAME:STAGE`` a stage of ours.
    The device is a GPU if there is one.
    """
    from model.weights.loading import load_model

    return load_model(str(name), device)
