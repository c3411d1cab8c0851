"""From whatever a model returns to an array."""

from typing import Any

import numpy as np

from multiorder.errors import InputError


def as_flow(answer: Any, name: str) -> np.ndarray:
    """A tensor of any precision, on any device and with gradients or not, or anything like an array, as an array."""
    if isinstance(answer, tuple | dict) or (
        isinstance(answer, list) and all(hasattr(one, "shape") and one.ndim > 2 for one in answer)
    ):
        raise InputError(
            f"{name} returned a {type(answer).__name__} of {len(answer)} things; "
            "return the flow alone, as one array (H, W, 2)"
        )
    try:
        flow = np.asarray(answer.detach().float().cpu() if hasattr(answer, "detach") else answer)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} returned no array of numbers: {error}") from error
    if not np.can_cast(flow.dtype, np.float64, "same_kind") or flow.dtype == bool:
        raise InputError(f"{name} returned no array of numbers, but {type(answer).__name__}")
    return flow.astype(np.float32, copy=False)
