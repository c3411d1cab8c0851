"""First-order dominance: no flow runs straight against coherent luminance motion. It is a departure from the paper."""

from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import ramp

POOL = 9
"""Nodes a side, over which opponent energy is averaged."""
COHERENCE = (0.05, 0.08)
"""The length of that mean at which it begins to count, and counts in full. Noise has about 0.02, and a pan 0.3."""
AGAINST = (-0.8, -0.92)
"""Likewise, the cosine between it and the flow. Things that merely move across one another are left alone."""


def dominated(flow: Tensor, opponent: Tensor) -> Tensor:
    """``flow``, turned round wherever it runs against the ``opponent`` energy. Both are ``(B, 2, h, w)``."""
    pooled = F.avg_pool2d(opponent, POOL, 1, POOL // 2, count_include_pad=False)
    against = ramp(F.cosine_similarity(flow.detach(), pooled)[:, None], *AGAINST)
    return flow * (1 - 2 * against * ramp(pooled.norm(dim=1, keepdim=True), *COHERENCE))
