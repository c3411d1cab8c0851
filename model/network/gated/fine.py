"""The fine stage: luminance matching between two frames, from coarse to fine. It is a departure from the paper."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network.gated import matching
from model.network.gated.matching import CELL, RING, Level, Pair
from model.network.gated.planes import fit_planes
from model.network.gated.search import Find, search

STEPS = (1, 3, 4, 4, 4, 3)
"""How often the step runs on each level, the finest first."""
TRAINING_STEPS = (1, 2, 3, 3, 3, 3)
SEARCHED = 2
"""The finest level with an exhaustive search. Training's crops are small, so it searches one more."""
COARSEST_SIDE = 12
"""No level is used whose shorter side has fewer pixels."""
FAR = [(3 * down, 3 * right) for down, right in RING]
AROUND = [(0, 0), *RING]


def levels(size: tuple[int, ...]) -> int:
    """How many levels are used in frames of this size."""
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
    """One learned step, shared by every level. It corrects each cell's flow, lets the cell adopt another flow,
    and gives each pixel a mixture of the nine cells around it.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.width = width
        self.context = nn.Conv2d(CELL**2 + 3 * len(RING) + 7 + Find.MERITS, width, 1)
        self.encoder = nn.Conv2d(Pair.FEATURES + 2 * (len(RING) + len(FAR) + 1) + width, width, 1)
        self.blocks = nn.ModuleList(nn.Conv2d(width, width, 3, padding=d, dilation=d) for d in (1, 2, 4, 1))
        self.correction = nn.Conv2d(width, 7, 1)
        self.adoption = nn.Conv2d(width, len(AROUND) + len(FAR) + 3, 1)
        self.upsampling = nn.Linear(width, len(AROUND) * CELL**2)
        for head in (self.correction, self.adoption, self.upsampling):
            nn.init.normal_(head.weight, std=0.005)
        assert self.correction.bias is not None and self.adoption.bias is not None
        with torch.no_grad():  # At first it is Lucas and Kanade's method, with bilinear upsampling.
            self.correction.bias.copy_(torch.tensor([0, 0, 0.2, 0.5, 0, 0, 0]))
            self.adoption.bias.copy_(torch.tensor([2.0] + [0] * len(RING) + [-2] * (len(FAR) + 2) + [0]))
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
            if level >= SEARCHED - self.training or not estimates:
                find = search(pair, self._carried(flow))
            else:
                find = find.finer(*state.shape[-2:])
            context, unlike = self._survey(pair, find)
            count = (TRAINING_STEPS if self.training else STEPS)[level]
            for step in range(count):
                flow, state = self._step(pair, find, context, unlike, self._carried(flow), state)
                if self.training or step == count - 1:
                    estimates.append(Estimate(level, flow, state))
        return estimates

    def _carried(self, flow: Tensor) -> Tensor:
        """Each step is trained on what the one before left, and not through it."""
        return flow.detach() if self.training else flow

    def _survey(self, pair: Pair, find: Find) -> tuple[Tensor, Tensor]:
        """What holds for every step: edges, the search's merit, and each pixel's unlikeness to nine cells."""
        colour = pair.first[0].colour * pair.first[0].gain
        cells = matching.shifted(matching.pool(colour, CELL), AROUND)
        pixels = F.pixel_unshuffle(colour, CELL).unflatten(1, (3, -1))
        unlike = torch.stack([(pixels - cell[:, :, None]).abs_().sum(dim=1) for cell in cells], dim=1)
        unlike = unlike * (unlike.mean(dim=(1, 2), keepdim=True) + 0.03).reciprocal()
        edges = [_squash(8 * (cell - cells[0])) / 2 for cell in cells[1:]]
        seen = [F.pixel_unshuffle(pair.first[0].texture, CELL), *edges, *(_squash(4 * m) / 2 for m in pair.structure)]
        return _project(self.context, [*seen, pair.isotropy, find.merit]), unlike

    def _step(
        self, pair: Pair, find: Find, context: Tensor, unlike: Tensor, flow: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(flow.device.type, enabled=False):
            cells = matching.pool(flow, CELL)
            others, still = matching.shifted(cells, RING + FAR), torch.zeros_like(cells)
            rivals = torch.stack([cells, *others[len(RING) :], still, find.flow], dim=1)
            features, steps, mismatch = pair.evidence(flow, rivals)
            features.append(_squash(torch.stack([*others, find.flow], dim=1) - cells[:, None]).flatten(1, 2))
        state = _project(self.encoder, [*features, state]) + context
        del features, rivals  # At 1080p, each of these steps holds a tenth of a gigabyte.
        for block in self.blocks:
            state = state + block(state.relu())
        state = F.rms_norm(state.permute(0, 2, 3, 1), [self.width], eps=0.1).permute(0, 3, 1, 2)
        rates = state.relu()

        heads = self.correction(rates).float().contiguous()
        shift, trust, prior, selectivity, confidence = heads.split([2, 2, 1, 1, 1], dim=1)
        # Frames that already match give no reason to move, so a still clip's flow stays at zero.
        reason = torch.tanh(50 * matching.box_blur(mismatch))
        cells = cells + reason * shift + (trust[:, :, None] * steps).sum(dim=1)
        # A prior for slow motion, where contours of one orientation are all that there is to see.
        cells = cells - torch.sigmoid(3 * (prior - pair.isotropy) - 5) * pair.unsupported(cells)
        with torch.autocast(flow.device.type, enabled=False):
            planes = fit_planes(cells, (5 * torch.tanh(confidence / 2.5)).exp())
        choices = [*matching.shifted(cells, AROUND + FAR), still, torch.lerp(cells, find.flow, reason), planes]
        cells = _mix(self.adoption(rates).contiguous(), torch.stack(choices, dim=1))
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


def _project(layer: nn.Conv2d, maps: list[Tensor]) -> Tensor:
    """A 1×1 convolution of ``(B, C, h, w)`` maps, joined along C. The product turns them channels last, for free."""
    assert layer.bias is not None
    seen = torch.cat([one.flatten(2) for one in maps], dim=1)
    projected = torch.baddbmm(layer.bias, seen.mT, layer.weight.flatten(1).T.expand(len(seen), -1, -1))
    return projected.unflatten(1, maps[0].shape[-2:]).permute(0, 3, 1, 2)
