"""The settings of a rendered dataset."""

from dataclasses import dataclass

import numpy as np

from generators.scenes.materials import MATERIALS, NOISE_MATCHED
from generators.settings import ClipSettings
from multiorder.errors import InputError, choose


@dataclass(frozen=True)
class Quality:
    """How hard Cycles works on a frame."""

    samples: int
    """For each pixel."""
    fine: bool = False
    """Traces half pixels, a quarter of the samples each, and takes the large denoiser."""
    ground_samples: int = 0
    """For each pixel of the ground and the sky, if they are traced apart from the objects."""
    enough: float = 0
    """Cycles' noise threshold, at which it stops tracing a pixel early. Above all, that spares the empty ones."""
    bounces: int = 8
    """Kubric has 12. With fewer, knots and piles of glass are a little too dark."""
    reuse: bool = False
    """Counts the rays of the frames before and after too, where they show the same. It needs ``fine``."""
    sunlit: bool = True
    """Aims rays at the sky's lights. Without that, a small sun is dulled and leaves speckle."""
    sharp_gloss: bool = False
    """Shows the sky at its full resolution in rough glass and metal too."""
    residue: float = 0
    """The share of the raw noise that is put back. Denoised, even one sample of a matte scene is too clean."""

    @property
    def parts(self) -> int:
        """Into how many each pixel is divided for tracing."""
        return 4 if self.fine else 1


@dataclass(frozen=True)
class Preset:
    """A kind of scene, and its defaults."""

    size: tuple[int, int]
    frames: tuple[int, int]
    """The range that each scene's length is drawn from."""
    quality: str
    mix: dict[str, float]
    view_transform: str
    noise_matches: dict[str, Quality]
    """What makes its matte scenes flicker as much as its glass ones do at each quality, by ``speed.flicker``."""
    metered: bool = False
    """Whether the exposure suits itself to the panorama."""
    version: int = 1
    """Counts the changes to what the same settings draw."""


QUALITIES = {
    "sketch": Quality(samples=8, sunlit=False),
    "draft": Quality(samples=8),
    "standard": Quality(samples=48, fine=True),
    "paper": Quality(samples=128, fine=True, ground_samples=32, enough=0.02, bounces=12, reuse=True, sharp_gloss=True),
}
PRESETS = {
    "paper": Preset(
        size=(768, 768),
        frames=(20, 36),
        quality="standard",
        mix={"glass": 0.5, "frosted": 0.125, "metal": 0.125, "glossy": 0.125, "anisotropic": 0.125},
        view_transform="Filmic",
        noise_matches={
            "sketch": Quality(samples=1, sunlit=False, residue=0.17),
            "draft": Quality(samples=1, residue=0.37),
            "standard": Quality(samples=16, residue=0.29),
            "paper": Quality(samples=58),
        },
        metered=True,
        version=2,
    ),
    "training": Preset(
        size=(128, 128),
        frames=(22, 22),
        quality="sketch",
        mix={"glass": 0.5, "frosted": 0.25, "metal": 0.25},
        view_transform="Standard",
        noise_matches={
            "sketch": Quality(samples=1, sunlit=False, residue=0.36),
            "draft": Quality(samples=1, residue=0.45),
            "standard": Quality(samples=8, residue=0.15),
            "paper": Quality(samples=24),
        },
    ),
}
PRESETS["single"] = PRESETS["training"]
MATERIAL_SETS = {
    "diffuse": ("diffuse",),
    "non-diffuse": ("non-diffuse",),
    "paired": ("diffuse", "non-diffuse"),
    "noise-matched": (NOISE_MATCHED,),
    "all": ("diffuse", "non-diffuse", NOISE_MATCHED),
}


@dataclass(frozen=True, kw_only=True)
class SceneSettings(ClipSettings):
    """Everything but the assets that decides a rendered dataset's contents."""

    variants: tuple[str, ...] = MATERIAL_SETS["paired"]
    preset: str = "paper"
    quality: str = ""
    """Empty takes the preset's."""

    def __post_init__(self) -> None:
        super().__post_init__()
        preset = choose(PRESETS, self.preset, "preset")
        if not self.variants:
            raise InputError("name at least one material")
        for variant in self.variants:
            choose(dict.fromkeys([*MATERIALS, *MATERIAL_SETS["all"]]), variant, "material")
        # Defaults are spelled out, so that naming one does not count as another run.
        object.__setattr__(self, "size", self.size or preset.size)
        object.__setattr__(self, "quality", self.quality or preset.quality)
        choose(QUALITIES, self.quality, "quality")
        assert self.size
        # A thrown object stops, but a weightless one keeps going for the whole clip.
        fastest = min(self.size) * (
            0.25 if self.preset == "paper" else 2.5 / max(10, (self.frames or preset.frames[1]) - 1)
        )
        if self.speed and self.speed[1] > fastest:
            raise InputError(
                f"at {self.speed[1]:g} px a frame the objects would be out of view for most of the clip; "
                f"at this size and length, keep --speed to {fastest:.3g} or less"
            )

    @property
    def version(self) -> int:
        """See ``ClipSettings.version``. The first drew long clips faster, and had a rougher noise match.

        The second reused no light, and blurred half pixels along other vectors. The third had fewer bounces.
        """
        preset, quality = PRESETS[self.preset], QUALITIES[self.quality]
        if quality.reuse:
            return 4
        if quality.fine and self.preset == "paper":
            return 3
        long = not self.speed and (self.frames or 0) > preset.frames[1]
        return max(preset.version, 2 if long or NOISE_MATCHED in self.variants else 1)

    def effort(self, variant: str) -> Quality:
        """How hard Cycles works on ``variant``."""
        return (PRESETS[self.preset].noise_matches if variant == NOISE_MATCHED else QUALITIES)[self.quality]

    def draw_length(self, rng: np.random.Generator) -> int:
        """A scene's number of frames. It is the first thing drawn from the scene's generator."""
        shortest, longest = PRESETS[self.preset].frames
        drawn = int(rng.integers(shortest, longest + 1))
        return self.frames or drawn
