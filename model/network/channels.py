"""Stage I's two channels. Each turns a clip into the activity of 256 units on the grid.

Along a video, a channel is given each new frame alone, and its ``History`` supplies the rest of the window.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network import MIDDLE, STRIDE, WINDOW
from model.network.gated.pursuit import unexplained_change
from model.network.history import History
from model.network.motion_energy import DivisiveNormalisation, MotionEnergy
from model.network.resampling import from_grid, halve

UNITS = 256
FEATURE_MAPS = 4
FEATURE_FRAMES = 9
"""What the front end's unpadded convolutions leave of the window."""
MOST_PIXELS = 2**22
"""A larger window goes through the front end in parts, which halves its memory."""


class EnergyPyramid(nn.Module):
    """Banks of motion-energy units, an octave apart, all read out on the grid."""

    def __init__(self, gabors: tuple[int, ...], frames: int, maps: int, stride: int, floor: float) -> None:
        super().__init__()
        self.stride = stride
        self.levels = nn.ModuleList(MotionEnergy(count, frames, maps) for count in gabors)
        self.normalisation = DivisiveNormalisation(sum(gabors), floor)

    def forward(self, maps: Tensor, history: History) -> Tensor:
        """``(B, T, maps, H, W)`` to ``(B, units, H / stride, W / stride)``."""
        energies: list[Tensor] = []
        for level, bank in enumerate(self.levels):
            maps = halve(maps) if level else maps
            energy = bank(maps, max(1, self.stride >> level), history).flatten(1, 2)
            if 2**level > self.stride:
                energy = from_grid(energy, 2**level // self.stride, energies[0].shape[-2:])
            energies.append(energy)
        activity: Tensor = self.normalisation(torch.cat(energies, dim=1).unflatten(1, (UNITS // 4, 4)))
        return activity


class FirstOrderChannel(nn.Module):
    """Motion energy of luminance, over the six frames at the window's centre."""

    def __init__(self) -> None:
        super().__init__()
        self.energy = EnergyPyramid((16, 16, 16, 16), frames=6, maps=1, stride=STRIDE, floor=1e-3)

    def forward(self, clip: Tensor, history: History) -> Tensor:
        """``(B, WINDOW, 3, H, W)`` to ``(B, 256, h, w)``."""
        # bfloat16 is too coarse for faint gratings on a bright ground.
        with torch.autocast(clip.device.type, enabled=False):
            delay = WINDOW - MIDDLE - 4
            grey = history.extend(self, luminance(clip), delay)
            activity: Tensor = self.energy(grey[:, -delay - 6 : -delay], history)
        return activity

    def opponent(self, units: Tensor) -> Tensor:
        """The net direction of the ``units``' energy, ``(B, 2, h, w)``. Its length is about 0.3 for a pan."""
        banks = (bank for bank in self.energy.levels if isinstance(bank, MotionEnergy))
        headings = F.normalize(torch.cat([bank.preferred_velocity() for bank in banks]), dim=1).detach()
        with torch.autocast(units.device.type, enabled=False):
            return torch.einsum("buhw,uc->bchw", units.square(), headings) / UNITS


def luminance(clip: Tensor) -> Tensor:
    """``(B, T, 3, H, W)`` to ``(B, T, 1, H, W)``, centred on mid-grey."""
    red, green, blue = clip.split(1, dim=2)
    return (0.299 * red).add_(green, alpha=0.587).add_(blue, alpha=0.114).sub_(0.5)


def retina(clip: Tensor, change: Tensor) -> Tensor:
    """Each colour's ``change`` between frames, and luminance's local contrast: ``(B, 4, T-1, H, W)``."""
    grey = luminance(clip[:, 1:])
    padded = F.pad(grey.flatten(0, 1), (1, 1, 1, 1), mode="replicate").unflatten(0, grey.shape[:2])
    surround = padded[..., 1:-1, 2:] + padded[..., 1:-1, :-2] + padded[..., 2:, 1:-1] + padded[..., :-2, 1:-1]
    contrast = torch.sub(grey, surround, alpha=0.25)
    return torch.cat([change, contrast], dim=2).transpose(1, 2)


def compress(signal: Tensor) -> Tensor:
    """A signed square root, linear near zero, which evens out faint and strong changes."""
    return signal * torch.rsqrt(signal.abs() + 0.01)


class Conv3d(nn.Conv3d):
    """Uses oneDNN for a lone clip too. PyTorch's own choice for a small one is seven times slower."""

    def forward(self, maps: Tensor) -> Tensor:
        """See ``nn.Conv3d``."""
        if not (maps.is_cpu and torch.backends.mkldnn.is_available()) or torch.is_autocast_enabled("cpu"):
            return super().forward(maps)
        assert not isinstance(self.padding, str)
        return torch.mkldnn_convolution(maps, self.weight, self.bias, self.padding, self.stride, self.dilation, 1)


class FrontEnd(nn.Module):
    """Five 3D convolutions with ReLU and a residual link, which extract non-Fourier features."""

    def __init__(self, width: int, maps: int, linear: bool = False) -> None:
        super().__init__()
        self.linear = linear
        self.pursuit = False
        """Whether the change that a shift of the whole scene explains is left out."""
        self.first = Conv3d(4, width // 2, 3, stride=(1, 2, 2), padding=(0, 1, 1))
        self.second = Conv3d(width // 2, width, 3, stride=(1, 2, 2), padding=(0, 1, 1))
        self.third = Conv3d(width, width, 3, padding=(0, 1, 1))
        self.fourth = Conv3d(width, width, (1, 3, 3), padding=(0, 1, 1))
        self.fifth = Conv3d(width, maps, (1, 3, 3), padding=(0, 1, 1))
        for layer in (self.first, self.second, self.third, self.fourth, self.fifth):
            nn.init.kaiming_normal_(layer.weight)
            assert layer.bias is not None
            nn.init.zeros_(layer.bias)

    def forward(self, clip: Tensor, history: History) -> Tensor:
        """``(B, WINDOW, 3, H, W)`` to ``(B, 9, maps, H / 4, W / 4)``."""
        first = WINDOW - FEATURE_FRAMES + 1
        if clip.shape[1] > first and clip[0, :, 0].numel() > MOST_PIXELS:
            return torch.cat(
                [self(part, history) for part in (clip[:, :first], *clip[:, first:].split(1, dim=1))], dim=1
            )
        rectify = nn.Identity() if self.linear else torch.relu_
        clip = history.extend(self, clip, 1)
        before, after = clip[:, :-1], clip[:, 1:]
        # A scene that turns or looms cannot be followed, so training does without pursuit in a third of its steps.
        if self.pursuit and not (self.training and torch.rand(()) < 1 / 3):
            change, followed = unexplained_change(before.flatten(0, 1), after.flatten(0, 1))
            history.followed = history.extend("followed", followed.view(len(clip), -1), WINDOW - 2).any(dim=1)
            signal = retina(clip, change.view_as(after))
        else:
            signal = retina(clip, after - before)
        if torch.is_autocast_enabled(clip.device.type):
            signal = signal.to(torch.get_autocast_dtype(clip.device.type))
        signal = 4 * signal if self.linear else compress(signal)
        features = signal.contiguous(memory_format=torch.channels_last_3d)
        for layer in (self.first, self.second, self.third):
            features = rectify(layer(history.extend(layer, features, 2, axis=2)))
        features = rectify(self.fourth(features) + features)
        maps: Tensor = self.fifth(features)
        return maps.transpose(1, 2)


class HigherOrderChannel(nn.Sequential):
    """Motion energy of learned features."""

    def __init__(self, width: int, linear: bool) -> None:
        energy = EnergyPyramid((16, 32, 16), FEATURE_FRAMES, FEATURE_MAPS, stride=STRIDE // 4, floor=0.02)
        super().__init__(FrontEnd(width, FEATURE_MAPS, linear), energy)

    def forward(self, clip: Tensor, history: History) -> Tensor:  # type: ignore[override]
        """``(B, WINDOW, 3, H, W)`` to ``(B, 256, h, w)``."""
        front_end, energy = self
        activity: Tensor = energy(front_end(clip, history), history)
        return activity


class PlainChannel(nn.Module):
    """The control without motion energy: the front end, then one more 3D convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.front_end = FrontEnd(width, width)
        self.last = Conv3d(width, UNITS, (FEATURE_FRAMES, 3, 3), stride=(1, 2, 2), padding=(0, 1, 1))

    def forward(self, clip: Tensor, history: History) -> Tensor:
        """``(B, WINDOW, 3, H, W)`` to ``(B, 256, h, w)``."""
        features = history.extend(self, self.front_end(clip, history).relu(), FEATURE_FRAMES - 1)
        return torch.relu(self.last(features.transpose(1, 2))[:, :, 0])
