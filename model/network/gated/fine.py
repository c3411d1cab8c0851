"""The fine stage: luminance matching between two frames, from coarse to fine. It is a departure from the paper."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network.gated import matching
from model.network.gated.matching import CELL, RING, Level, Pair

STEPS = (1, 3, 3, 5, 5, 3)
"""How often the step runs on each level, the finest first."""
TRAINING_STEPS = 2
COARSEST_SIDE = 12
"""No level is searched whose shorter side has fewer pixels."""
FAR = [(3 * down, 3 * right) for down, right in RING]
AROUND = [(0, 0), *RING]


def levels(size: tuple[int, ...]) -> int:
    """How many levels are searched in frames of this size."""
    return max(2, sum(min(size) >= COARSEST_SIDE << level for level in range(len(STEPS))))


def pyramid(frame: Tensor) -> list[Level]:
    """All that the fine stage needs of one frame, RGB ``(B, 3, H, W)``."""
    with torch.autocast(frame.device.type, enabled=False):
        return matching.pyramid(frame, levels(frame.shape[-2:]) + 2)


@dataclass(frozen=True)
class Estimate:
    """The outcome of one step."""

    level: int
    flow: Tensor
    """Of each pixel of the level, in its pixels."""
    state: Tensor
    """``(B, width, h, w)``, for each cell."""


def _squash(values: Tensor) -> Tensor:
    """Linear within about a pixel, and a square root beyond."""
    return 2 * values * (values.abs() + 0.25).rsqrt()


def _mix(logits: Tensor, choices: Tensor) -> Tensor:
    """A convex combination along axis 1."""
    return (logits.float().softmax(dim=1)[:, :, None] * choices).sum(dim=1)


class FineStage(nn.Module):
    """One learned step, shared by every level. It corrects each cell's flow, lets the cell adopt a neighbour's,
    and gives each pixel a mixture of the nine cells around it.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.width = width
        self.context = nn.Conv2d(CELL**2 + 3 * len(RING) + 7, width, 1)
        self.encoder = nn.Conv2d(Pair.FEATURES + 2 * (len(RING) + len(FAR)) + width, width, 1)
        self.blocks = nn.ModuleList(nn.Conv2d(width, width, 3, padding=d, dilation=d) for d in (1, 2, 4, 1))
        self.correction = nn.Conv2d(width, 6, 1)
        self.adoption = nn.Conv2d(width, len(AROUND) + len(FAR) + 1, 1)
        self.upsampling = nn.Linear(width, len(AROUND) * CELL**2)
        for head in (self.correction, self.adoption, self.upsampling):
            nn.init.normal_(head.weight, std=0.005)
        assert self.correction.bias is not None and self.adoption.bias is not None
        with torch.no_grad():  # At first it is Lucas and Kanade's method, with bilinear upsampling.
            self.correction.bias.copy_(torch.tensor([0, 0, 0.2, 0.5, 0, 0]))
            self.adoption.bias.copy_(torch.tensor([2.0] + [0] * len(RING) + [-2] * (len(FAR) + 1)))
            within = (torch.cartesian_prod(torch.arange(CELL), torch.arange(CELL)) + 0.5) / CELL - 0.5
            self.upsampling.bias.copy_(-2 * (torch.tensor(AROUND)[:, None] - within).square().sum(2).flatten())

    def forward(self, first: list[Level], second: list[Level]) -> list[Estimate]:
        """The estimate after every step in training, and otherwise after each level's last. The finest comes last."""
        estimates: list[Estimate] = []
        for level in reversed(range(len(first) - 2)):
            size = first[level].texture.shape[-2:]
            if estimates:
                flow = 2 * matching.double(self._carried(estimates[-1].flow), size)
                state = F.interpolate(estimates[-1].state, scale_factor=2)[..., : size[0] // CELL, : size[1] // CELL]
            else:
                flow = first[level].texture.new_zeros(len(first[level].texture), 2, *size)
                state = flow.new_zeros(len(flow), self.width, size[0] // CELL, size[1] // CELL)
            pair = Pair(first[level : level + 3], second[level : level + 3])
            context, unlike = self._survey(pair)
            count = TRAINING_STEPS if self.training else STEPS[level]
            for step in range(count):
                flow, state = self._step(pair, context, unlike, self._carried(flow), state)
                if self.training or step == count - 1:
                    estimates.append(Estimate(level, flow, state))
        return estimates

    def _carried(self, flow: Tensor) -> Tensor:
        """Each step is trained on what the one before left, and not through it."""
        return flow.detach() if self.training else flow

    def _survey(self, pair: Pair) -> tuple[Tensor, Tensor]:
        """What the first frame alone tells: its edges, and each pixel's unlikeness to the nine cells around it."""
        colour = pair.first[0].colour
        cells = matching.shifted(matching.pool(colour, CELL), AROUND)
        pixels = F.pixel_unshuffle(colour, CELL).unflatten(1, (3, -1))
        unlike = torch.stack([(pixels - cell[:, :, None]).abs_().sum(dim=1) for cell in cells], dim=1)
        unlike = unlike * (unlike.mean(dim=(1, 2), keepdim=True) + 0.03).reciprocal()
        edges = [_squash(8 * (cell - cells[0])) / 2 for cell in cells[1:]]
        seen = [F.pixel_unshuffle(pair.first[0].texture, CELL), *edges, *(_squash(4 * m) / 2 for m in pair.structure)]
        return self.context(_channels_last([*seen, pair.isotropy])), unlike

    def _step(self, pair: Pair, context: Tensor, unlike: Tensor, flow: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(flow.device.type, enabled=False):
            cells = matching.pool(flow, CELL)
            neighbours = _candidates(cells)
            rivals = torch.cat([neighbours[:, :1], neighbours[:, len(AROUND) :]], dim=1)
            features, steps, mismatch = pair.evidence(flow, rivals)
            features.append(_squash(neighbours[:, 1:-1] - cells[:, None]).flatten(1, 2))
        seen = _channels_last([maps.to(context.dtype) for maps in (*features, state)])
        del features, neighbours, rivals  # At 1080p, each of these steps holds a tenth of a gigabyte.
        state = self.encoder(seen) + context
        del seen
        for block in self.blocks:
            state = state + block(state.relu())
        state = F.rms_norm(state.permute(0, 2, 3, 1), [self.width], eps=0.1).permute(0, 3, 1, 2)
        rates = state.relu()

        shift, trust, prior, selectivity = self.correction(rates).float().contiguous().split([2, 2, 1, 1], dim=1)
        # Frames that already match give no reason to move, so a still clip's flow stays at zero.
        reason = torch.tanh(50 * matching.box_blur(mismatch))
        cells = cells + reason * shift + (trust[:, :, None] * steps).sum(dim=1)
        # A prior for slow motion, where contours of one orientation are all that there is to see.
        cells = cells - torch.sigmoid(3 * (prior - pair.isotropy) - 5) * pair.unsupported(cells)
        cells = _mix(self.adoption(rates).contiguous(), _candidates(cells))
        return self._spread(cells, rates, unlike, F.softplus(selectivity)), state

    def _spread(self, cells: Tensor, rates: Tensor, unlike: Tensor, selectivity: Tensor) -> Tensor:
        """Each pixel's flow: a mixture of the nine cells around it, which favours those of its own colour."""
        weight, bias = self.upsampling.weight, self.upsampling.bias
        logits = torch.baddbmm(bias[:, None], weight.expand(len(rates), -1, -1), rates.flatten(2))
        logits = logits.view_as(unlike).float().addcmul_(unlike, -2 * selectivity[:, None])
        shares, around = logits.softmax(dim=1).unbind(1), matching.shifted(cells, AROUND)
        del logits
        pixels = shares[0][:, None] * around[0][:, :, None]
        for share, cell in zip(shares[1:], around[1:], strict=True):
            pixels.addcmul_(share[:, None], cell[:, :, None])
        return F.pixel_shuffle(pixels.flatten(1, 2), CELL)


def _candidates(cells: Tensor) -> Tensor:
    """Each cell's own flow, its neighbours', and no motion at all: ``(B, 18, 2, h, w)``."""
    return torch.stack([*matching.shifted(cells, AROUND + FAR), torch.zeros_like(cells)], dim=1)


def _channels_last(maps: list[Tensor]) -> Tensor:
    """Join ``(B, C, h, w)`` maps along C, with one copy."""
    return torch.cat([one.permute(0, 2, 3, 1) for one in maps], dim=3).permute(0, 3, 1, 2)
