"""Rules that overrule the learned gate. They were set by hand, on cells of 8×8 pixels."""

import torch
from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import CELL, box_blur, pool, ramp

FASTEST = 22
"""Pixels a frame. The V1-MT network has seen nothing faster."""
SURE = 6.0
"""The log odds that a rule gives."""
SURROUND = 16
"""In cells."""
ROUNDING = (0.5 / 255, 0.75 / 255)
"""Rounding to 8 bits scatters a change by at most the first, in the mean. From the second on, it is not to blame."""
NEAR = 8
"""In cells. A patch of blur changes at its rim alone, and V1-MT fills it in from about so far."""


def shut_beyond_reach(logits: Tensor, half_flow: Tensor, mismatch: Tensor) -> Tensor:
    """Shut the gate on places that move too fast for V1-MT. ``mismatch`` is that of the textures, under the flow.

    Where the textures match, their speed tells. What is hidden, blurred or leaving the frame matches nothing:
    that counts as fast if it seems so, and some of what lies around it surely is.
    """
    speed = 2 * pool(half_flow.detach().norm(dim=1, keepdim=True), CELL)
    mismatch, fast = box_blur(mismatch.detach()), ramp(speed, FASTEST, FASTEST + 6)
    # Unrelated textures have a mismatch of about 1, and here and there one of 0.5.
    matched, sure = ramp(mismatch, 0.55, 0.35), ramp(mismatch, 0.35, 0.25)
    among_fast = ramp(_around(sure * fast), 0.02, 0.06)
    beyond = matched * fast + (1 - matched) * among_fast * ramp(speed, FASTEST / 2, FASTEST / 2 + 6)
    return logits.lerp(logits.new_tensor(-SURE), beyond)


def shut_on_banding(logits: Tensor, first: Tensor, warped: Tensor) -> Tensor:
    """Shut the gate where the fine flow leaves no more than rounding does, anywhere near.

    On a smooth surface in a slowly changing light, the steps between grey levels travel, and V1-MT would follow them.
    """
    change = (warped - first).detach()
    scatter = pool((change - F.interpolate(pool(change, CELL), scale_factor=CELL)).abs_(), CELL)
    greatest = F.max_pool2d(scatter.amax(dim=1, keepdim=True), 2 * NEAR + 1, 1, NEAR)
    return logits.lerp(logits.new_tensor(-SURE), 1 - ramp(greatest, *ROUNDING))


def settle_inversions(logits: Tensor, first: Tensor, second: Tensor, warped: Tensor) -> Tensor:
    """Decide between frames that are each other's negative. ``warped`` is ``second``, under the fine flow.

    Either stripes have moved by about half a cycle, and the fine flow explains them; or contrast has inverted,
    and its matches are by chance.
    """
    opposed = ramp(_correlation(first, second), -0.05, -0.15)
    explained = ramp(_correlation(first, warped.detach()), 0.55, 0.7)
    return logits.lerp(SURE * (1 - 2 * explained), opposed)


def _correlation(first: Tensor, second: Tensor) -> Tensor:
    """Of two frames' brightness, around each cell."""
    one, other = first.mean(dim=1, keepdim=True), second.mean(dim=1, keepdim=True)
    moments = torch.cat([one, other, one * other, (one**2 + other**2) / 2, torch.ones_like(one)], dim=1)
    sums = _around(pool(moments, CELL))
    one, other, product, square = (sums[:, :4] / sums[:, 4:]).split(1, dim=1)
    return (product - one * other) / (square - (one**2 + other**2) / 2 + 1e-6)


def _around(maps: Tensor) -> Tensor:
    """The mean within ``SURROUND`` cells, the frame's outside counting as zero."""
    side = 2 * SURROUND + 1
    return F.avg_pool2d(F.avg_pool2d(F.pad(maps, [SURROUND] * 4), (side, 1), 1), (1, side), 1)
