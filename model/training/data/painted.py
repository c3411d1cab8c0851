"""Training samples that are painted as they are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from generators import textures
from generators.stimuli.training import Canvas, Stimulus, clutter, layers, lines, optics, plain
from model.training.data.camera import Filmed
from model.training.data.sample import Request, Sample, Source


@dataclass(frozen=True)
class Painted:
    """A family of stimuli, as a source."""

    family: Callable[[np.random.Generator, Canvas], Stimulus]
    speed: tuple[float, float] = (0.3, 11)
    snow: bool = False
    """Heavy, coarse noise over the whole frame, as on a poor signal."""
    behind: bool = False
    """Whether the object, which weighs more in the loss, is the background."""

    def draw(self, rng: np.random.Generator, request: Request) -> Sample:
        """A new scene."""
        photos = textures.SPLIT_PHOTOS["validation" if request.validation else "train"]
        slowest, fastest = self.speed
        canvas = Canvas(request.side, request.side, request.frames, (slowest, request.zoom * fastest), photos)
        stimulus = self.family(rng, canvas)
        (paint,) = stimulus.variants.values()
        mask = stimulus.mask(canvas.middle)
        labels = stimulus.flow(canvas.middle, canvas.middle + 1), (mask == 0).view(np.uint8) if self.behind else mask
        frames = _snowy(rng, paint()) if self.snow else paint()
        return Sample(frames, *labels, matte=set(stimulus.parameters.get("looks", ())) <= {"matte"})


def _snowy(rng: np.random.Generator, frames: np.ndarray) -> np.ndarray:
    strength, grain = rng.uniform(0.2, 1) * frames[0].std(axis=(0, 1)).mean(), rng.uniform(1, 6)
    snow = np.stack([textures.smooth_noise(rng, len(frame), grain, 1) for frame in frames])
    return np.asarray((frames + np.float32(strength) * snow).clip(0, 255), np.uint8)


CLUTTER = Painted(clutter.clutter, (0.25, 14))
PAINTED: dict[str, Source] = {
    "layers": Painted(layers.layers),
    "matte-layers": Painted(partial(layers.layers, specular=0, lit=0.4)),
    "snowy-layers": Painted(partial(layers.layers, specular=0), (0.3, 6), snow=True),
    "panes": Painted(partial(layers.layers, specular=1, surface=optics.flat)),
    "spinning-layers": Painted(partial(layers.layers, specular=1, surface=partial(optics.bumpy, slowest=0.2))),
    "glassware": Painted(partial(layers.layers, specular=0.9, surface=optics.any_surface)),
    "sheets": Painted(layers.sheets),
    "clutter": CLUTTER,
    "filmed-clutter": Filmed(CLUTTER),
    "apertures": Painted(plain.apertures, (0, 6), behind=True),
    "travel": Painted(lines.travel, (0.5, 13)),
    "screens": Painted(lines.screens, (0.7, 3), behind=True),
    "sticks": Painted(lines.sticks, (0.7, 3)),
    "idle-sticks": Painted(lines.sticks, (0.05, 2)),
    "shapes": Painted(plain.shapes),
    "gratings": Painted(plain.gratings, (0, 6)),
}
PLAIN = ("shapes", "gratings")
