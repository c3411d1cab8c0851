"""Writes stimuli as datasets."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from generators import textures
from generators.scenes.assets import Assets
from generators.settings import ClipSettings
from generators.stimuli import training
from generators.stimuli.own_function import OwnFunction
from generators.stimuli.psychophysics import classics, dots
from generators.stimuli.second_order import carriers
from generators.stimuli.stimulus import Canvas, Stimulus
from generators.storage import layout
from multiorder import options, user_code
from multiorder.child import Report
from multiorder.errors import InputError, choose, require_range
from multiorder.media.display import Display
from multiorder.memory import require_memory

MAX_PIXELS = 2**30
"""In one clip, which is painted in memory."""
BYTES_A_PIXEL, SCRATCH_BYTES = 3.2, 150
"""For each frame of a clip, and once more for the frame that is being painted."""


RANGES = {
    "depth": (0, 1),
    "contrast": (0, 1),
    "coherence": (0, 1),
    "density": (0.001, 1),
    "direction": (-360, 360),
    "size": (2, 1024),
    "width": (2, 1024),
    "radius": (1, 512),
    "wavelength": (2, 4096),
}


@dataclass(frozen=True)
class Family:
    """A kind of stimulus, and its defaults."""

    draw: Callable[..., Stimulus]
    size: tuple[int, int] = (128, 128)
    speed: tuple[float, float] = (0.3, 10)
    photos: tuple[str, ...] = ()
    """Empty takes the split's."""
    frames: int = 16
    shrinks: bool = False
    """Whether the default speeds fall in small frames, as the second-order carrier's size does."""

    @property
    def parameters(self) -> dict[str, float | None]:
        """What ``--set`` can change, with the defaults: ``draw``'s keyword-only numbers."""
        signature = inspect.signature(self.draw).parameters
        return {name: signature[name].default for name in RANGES if name in signature}


_second_order = partial(
    Family, size=(1024, 1024), speed=carriers.SPEEDS, photos=textures.BENCHMARK_PHOTOS, shrinks=True
)
_lab = partial(Family, size=(256, 256))
FAMILIES = {
    "second-order": _second_order(carriers.second_order),
    "second-order-hard": _second_order(partial(carriers.second_order, hard=True)),
    "second-order-novel": _second_order(carriers.novel),
    **{name: Family(draw) for name, draw in training.STIMULI.items()},
    "reverse-phi": _lab(classics.reverse_phi, speed=(6, 6)),
    "missing-fundamental": _lab(classics.missing_fundamental, speed=(16, 16)),
    "gabor-array": _lab(classics.gabor_array, speed=(2, 2)),
    "diamond": _lab(classics.diamond, speed=(2.5, 2.5), frames=46),
    "barber-pole": _lab(classics.barber_pole, speed=(2, 2)),
    "gabor": _lab(classics.gabor, speed=(3, 3)),
    "plaid": _lab(classics.plaid, speed=(3, 3)),
    "random-dots": _lab(dots.random_dots, speed=(3, 3)),
    "contrast-modulated": _lab(classics.contrast_modulated, speed=(6, 6)),
}


def defaults(stimuli: str) -> dict[str, float | None]:
    """The parameters of a built-in family or of ``my_file.py:function``, and their default values."""
    if located := user_code.locate(stimuli):
        return dict(OwnFunction(*located).parameters)
    return choose(FAMILIES, stimuli, "stimuli (yours are my_file.py:function)").parameters


@dataclass(frozen=True, kw_only=True)
class StimulusSettings(ClipSettings):
    """Everything but the photographs that decides a painted dataset's contents.

    Attributes:
        stimuli: A built-in family, or ``my_file.py:function``.
        parameters: Those that differ from the defaults, in pixels and frames.
    """

    stimuli: str
    parameters: dict[str, float | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        known = defaults(self.stimuli)
        for name, value in self.parameters.items():
            if not known:
                raise InputError(f"{self.stimuli} has no parameters to set")
            choose(known, name, f"parameter of {self.stimuli}:")
            if value is not None:
                require_range(name, value, *(RANGES[name] if self.stimuli in FAMILIES else (-1e12, 1e12)))
        object.__setattr__(self, "parameters", known | self.parameters)
        if not (family := FAMILIES.get(self.stimuli)):
            if given := [name for name in ("size", "frames", "speed") if getattr(self, name)]:
                raise InputError(f"{self.stimuli} decides its own {given[0]}; change its parameters with --set")
            return
        speed = tuple(end * self._shrinkage for end in family.speed)
        for name, default in {"size": family.size, "frames": family.frames, "speed": speed}.items():
            object.__setattr__(self, name, getattr(self, name) or default)
        canvas = self.canvas()
        if canvas.width * canvas.height * canvas.frames > MAX_PIXELS:
            raise InputError(f"a stimulus may have {MAX_PIXELS:,} pixels in all; use fewer or smaller frames")

    @classmethod
    def from_text(
        cls, stimuli: str, parameters: Mapping[str, str], display: Display = Display(), **settings: Any
    ) -> "StimulusSettings":
        """Make settings from values that may have units.

        Args:
            stimuli: A built-in family, or ``my_file.py:function``.
            parameters: Such as ``{"wavelength": "1cpd", "size": "2deg", "speed": "4Hz"}``.
            display: What a degree and a second are.
            settings: The other fields: ``seed``, ``split``, ``size`` and ``frames``.
        """
        known, texts = defaults(stimuli), dict(parameters)
        wavelength = (
            display.convert("wavelength", texts["wavelength"]) if "wavelength" in texts else known.get("wavelength")
        )
        if "speed" in texts and "speed" not in known:
            ends = options.speed(texts.pop("speed"))
            settings["speed"] = tuple(display.convert("speed", end, wavelength) for end in ends)
        values: dict[str, float | None] = {
            name: display.convert(name, text, wavelength) for name, text in texts.items()
        }
        return cls(stimuli=stimuli, parameters=values, **settings)

    @property
    def _shrinkage(self) -> float:
        return carriers.shrinkage(self.size) if self.size and FAMILIES[self.stimuli].shrinks else 1

    @property
    def version(self) -> int:
        """See ``ClipSettings.version``. In the first, a speed that was asked for shrank with the frame."""
        return 2 if self._shrinkage < 1 else 1

    def canvas(self, photos: tuple[str, ...] = ()) -> Canvas:
        """The canvas of every scene."""
        assert self.size and self.frames and self.speed
        photos = photos or FAMILIES[self.stimuli].photos or textures.SPLIT_PHOTOS[self.split]
        return Canvas(*self.size, self.frames, self.speed, photos)

    def draw(self, index: int, photos: tuple[str, ...] = ()) -> Stimulus:
        """Make one scene in memory.

        Args:
            index: Which scene, from 0.
            photos: The paths of photographs to take textures from; by default the split's.

        Returns:
            Its ``variants[name]()`` paints ``uint8`` RGB ``(T, H, W, 3)``, and ``flow(t, t + 1)`` gives the truth.
        """
        if located := user_code.locate(self.stimuli):
            return OwnFunction(*located)(self.rng(index), **self.parameters)
        return FAMILIES[self.stimuli].draw(self.rng(index), self.canvas(photos), **self.parameters)


@dataclass
class Painter:
    """A ``generators.generate.SceneWriter`` of stimuli."""

    settings: StimulusSettings
    assets: Assets
    unit: str = "scenes"

    def check(self, assets: Assets) -> None:
        """Make sure that a scene fits these settings, and this machine."""
        canvas = self.settings.canvas() if self.settings.size else self.settings.draw(0).canvas
        size = canvas.width * canvas.height * (BYTES_A_PIXEL * canvas.frames + SCRATCH_BYTES)
        require_memory(
            size, f"a clip of {canvas.frames} frames of {canvas.width}×{canvas.height}", "lower --size or --frames"
        )
        self.settings.draw(0, self.assets.photos)

    def describe(self, scenes: int) -> str:
        """Nothing, since painting is quick."""
        return ""

    def work(self, index: int) -> float:
        """One scene."""
        return 1

    def make(self, index: int, root: Path, advance: Report) -> dict[str, Any]:
        """Write scene ``index`` under ``root``, and return its record."""
        stimulus, scene = self.settings.draw(index, self.assets.photos), layout.scene_name(index)
        frames = stimulus.canvas.frames
        for t in range(frames):
            layout.write_frame(root, "mask", scene, t, stimulus.mask(t))
        for t in range(frames - 1):
            layout.write_frame(root, "flow", scene, t, stimulus.flow(t, t + 1))
            layout.write_frame(root, "flow_backward", scene, t, stimulus.flow(t + 1, t))
        for variant, paint in stimulus.variants.items():
            for t, frame in enumerate(paint()):
                layout.write_frame(root, variant, scene, t, frame)
            advance(1 / len(stimulus.variants))
        poses = [layer.poses[:, :2].tolist() for layer in stimulus.layers]
        return {"frames": frames, **self.settings.parameters, **stimulus.parameters, "poses": poses}

    def close(self) -> None:
        """Nothing is held open."""
