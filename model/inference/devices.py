"""Chooses where a network runs."""

import torch

from multiorder.command import notice


def default_device() -> str:
    """``cuda`` if there is a GPU that this build of torch can compute on, and otherwise ``cpu``."""
    if not torch.cuda.is_available():
        return "cpu"
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        notice(f"Using the CPU, since torch {torch.__version__} cannot use this GPU: {str(error).splitlines()[0]}")
        return "cpu"
    return "cuda"
