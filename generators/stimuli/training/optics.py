"""What a layer shows: its own texture, or the scene by way of a rigid, bumpy surface."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from generators import textures
from generators.stimuli.stimulus import Box, Layer
from generators.warping import remap


@dataclass(frozen=True)
class Matte:
    """An opaque texture that moves with the layer."""

    texture: np.ndarray

    def show(self, layer: Layer, frame: int, box: Box, scene: np.ndarray) -> np.ndarray:
        """The layer's colours in ``box``."""
        return layer.place(self.texture, frame, box)


@dataclass(frozen=True)
class Lit(Matte):
    """A matte thing under a light that changes, or one that shines itself."""

    lights: np.ndarray
    """The affine map of its colours in each frame, ``(T, 3, 4)``."""

    def show(self, layer: Layer, frame: int, box: Box, scene: np.ndarray) -> np.ndarray:
        """The layer's colours in ``box``."""
        return cv2.transform(super().show(layer, frame, box, scene), self.lights[frame])


def lit(rng: np.random.Generator, layer: Layer, texture: np.ndarray) -> Lit:
    """A light that wavers at random, slowly or within a few frames, and in strength alone or in colour too."""
    wavering = gaussian_filter1d(rng.normal(0, 1, (len(layer.poses), 4)), rng.uniform(1, 4), axis=0, mode="wrap")
    light = wavering[:, :1] + rng.uniform(0, 2) * wavering[:, 1:]
    light = light * rng.uniform(0.1, 0.7) / light.std()
    glow = rng.random()
    gains, offsets = (1 - glow) * np.exp(light), glow * 128 * (1 + light)
    return Lit(texture, np.dstack([gains[..., None] * np.eye(3), offsets]))


@dataclass(frozen=True)
class Specular:
    """Glass, which bends the view of the scene behind it, or metal, which mirrors another."""

    bumps: Layer
    """How the surface rolls under the outline as the body tumbles."""
    slopes: np.ndarray
    """The surface's gradient, ``(N, N, 2)``, as pixels of deflection."""
    curvature: float
    """The deflection that the body's overall bulge adds, per pixel from its centre."""
    frost: float
    """The sd of the scatter, in pixels."""
    tint: np.ndarray
    surroundings: np.ndarray | None
    """What metal mirrors; ``None`` for glass."""
    tilts: np.ndarray | None = None
    """The deflection that the whole surface's slant adds in each frame, ``(T, 2)``."""

    def show(self, layer: Layer, frame: int, box: Box, scene: np.ndarray) -> np.ndarray:
        """The layer's colours in ``box``."""
        assert layer.alpha is not None
        centre = layer.poses[frame, :2] @ (len(layer.alpha) // 2, len(layer.alpha) // 2, 1)
        y, x = (np.arange(side.start, side.stop, dtype=np.float32) for side in box)
        slopes = self.bumps.place(self.slopes, frame, box)
        if self.tilts is not None:
            slopes += self.tilts[frame]
        across = slopes[..., 0] + (x + self.curvature * (x - float(centre[0])))
        down = slopes[..., 1] + (y + self.curvature * (y - float(centre[1])))[:, None]
        source = scene if self.surroundings is None else self.surroundings
        seen = remap(source, np.dstack([across, down]), cv2.BORDER_REFLECT)
        if self.frost:
            seen = cv2.GaussianBlur(seen, (0, 0), self.frost)
        return cv2.transform(seen, self.tint)


def bumpy(rng: np.random.Generator, layer: Layer, surroundings: np.ndarray | None, slowest: float = 0.01) -> Specular:
    """A body between smooth and finely hammered, which tumbles at ``slowest`` to one radian a frame."""
    assert layer.alpha is not None
    bump = np.exp(rng.uniform(np.log(1.5), np.log(24)))
    heights = textures.smooth_noise(rng, 160, bump, 1)[..., 0]
    slopes = np.dstack(np.gradient(heights)[::-1])
    deflection = np.exp(rng.uniform(np.log(1), np.log(20)))
    frost = rng.uniform(1, 8) if rng.random() < 0.3 else 0.0
    if frost and rng.random() < 0.5:
        deflection *= 0.1
    # The near side of a body that turns by an angle a frame slides by that angle times its radius.
    roll = rng.normal(0, np.exp(rng.uniform(np.log(slowest), np.log(1))), 2) * len(layer.alpha) / 2
    rolled = np.tile(np.eye(3), (len(layer.poses), 1, 1))
    rolled[:, :2, 2] = (np.arange(len(rolled))[:, None] * roll) % 320 - 160
    tinted = rng.random() < (0.25 if surroundings is None else 0.7)
    return Specular(
        bumps=Layer(layer.poses @ rolled),
        slopes=(slopes * (deflection / slopes.std())).astype(np.float32),
        curvature=float(rng.normal(0, 0.5)) if rng.random() < 0.3 else 0.0,
        frost=frost,
        tint=np.diag(rng.uniform(0.7, 1.1, 3) if tinted else np.ones(3)),
        surroundings=surroundings,
    )


def flat(rng: np.random.Generator, layer: Layer, surroundings: np.ndarray | None) -> Specular:
    """A slanted pane or a plane mirror. What it shows stays still, or sweeps past as it turns."""
    body = bumpy(rng, layer, surroundings)
    sweep = rng.normal(0, 25, 2) if rng.random() < 0.35 else np.zeros(2)
    slant = rng.normal(0, np.exp(rng.uniform(np.log(0.7), np.log(12))), 2)
    tilts = (slant + np.arange(len(layer.poses))[:, None] * sweep).astype(np.float32)
    return replace(body, slopes=0 * body.slopes, curvature=0, tilts=tilts)


@dataclass(frozen=True)
class Translucent:
    """A clear sheet that is cloudy or frosted in patches, which move with it."""

    patches: np.ndarray
    """``float32`` from 0 (clear) to 1, in the layer's own pixels."""
    colour: np.ndarray
    cloudiness: float
    """How much of ``colour`` the thickest patch shows."""
    frost: float
    """The sd of a patch's scatter, in pixels."""

    def show(self, layer: Layer, frame: int, box: Box, scene: np.ndarray) -> np.ndarray:
        """The layer's colours in ``box``."""
        behind, patches = scene[box], layer.place(self.patches, frame, box)
        scattered = cv2.GaussianBlur(behind, (0, 0), self.frost) if self.frost else behind
        veil = np.column_stack([(1 - self.cloudiness) * np.eye(3), self.cloudiness * self.colour])
        return cv2.blendLinear(cv2.transform(scattered, veil), behind, patches, 1 - patches)


def cloudy(rng: np.random.Generator, layer: Layer, surroundings: np.ndarray | None = None) -> Translucent:
    """A sheet with irregular patches, from soft to sharp-edged, of a random colour."""
    field = textures.smooth_noise(rng, 192, np.exp(rng.uniform(np.log(4), np.log(45))), 1)[..., 0]
    patches = np.clip(rng.uniform(0.3, 0.8) + field * np.exp(rng.uniform(np.log(0.2), np.log(1.5))), 0, 1)
    frost = rng.uniform(0.8, 4) if rng.random() < 0.5 else 0.0
    cloudiness = rng.uniform(0, 0.7) if frost else rng.uniform(0.35, 1)
    colour = rng.normal(128, 30) + rng.normal(0, rng.uniform(0, 30), 3)
    return Translucent(patches.astype(np.float32), colour.clip(0, 255), cloudiness, frost)


def any_surface(rng: np.random.Generator, layer: Layer, surroundings: np.ndarray | None) -> Specular | Translucent:
    """A bumpy body that tumbles slowly or fast, a flat one, or a cloudy sheet."""
    kinds = bumpy, partial(bumpy, slowest=0.2), flat, cloudy
    return kinds[rng.choice(4, p=[0.3, 0.33, 0.22, 0.15])](rng, layer, surroundings)


Look = Matte | Specular | Translucent
