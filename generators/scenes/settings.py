"""The settings of a rendered dataset."""

from dataclasses import dataclass

from generators.errors import InputError, choose
from generators.scenes.materials import MATERIALS, NOISE_MATCHED
from generators.settings import ClipSettings


@dataclass(frozen=True)
class Quality:
    """How hard Cycles works on a frame."""

    samples: int
    """The most samples a pixel gets."""
    threshold: float
    """The noise at which a pixel stops early; 0 never stops."""
    hurried: bool = False
    """Takes the small denoiser, and aims no rays at the sky's lights, which dulls a small sun."""
    residue: float = 0
    """The share of the raw noise that is put back. Denoised, even one sample of a matte scene is too clean."""


@dataclass(frozen=True)
class Preset:
    """A kind of scene, and its defaults."""

    size: tuple[int, int]
    frames: tuple[int, int]
    """The range that each scene's length is drawn from."""
    quality: str
    mix: dict[str, float]
    view_transform: str


QUALITIES = {
    "draft": Quality(samples=8, threshold=0, hurried=True),
    "standard": Quality(samples=64, threshold=0.05),
    "paper": Quality(samples=256, threshold=0.01),
}
NOISE_MATCHES = {
    "draft": Quality(samples=1, threshold=0, hurried=True, residue=0.3),
    "standard": Quality(samples=6, threshold=0, residue=0.16),
    "paper": Quality(samples=6, threshold=0),
}
"""What makes matte scenes flicker as much as glass does at each quality, by ``speed.flicker``."""
PRESETS = {
    "paper": Preset(
        size=(768, 768),
        frames=(20, 36),
        quality="standard",
        mix={"glass": 0.5, "frosted": 0.125, "metal": 0.125, "glossy": 0.125, "anisotropic": 0.125},
        view_transform="Filmic",
    ),
    "training": Preset(
        size=(128, 128),
        frames=(22, 22),
        quality="draft",
        mix={"glass": 0.5, "frosted": 0.25, "metal": 0.25},
        view_transform="Standard",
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
