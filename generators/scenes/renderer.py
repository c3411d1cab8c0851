"""Has the render worker make scenes."""

import math
from pathlib import Path
from typing import Any

from generators.scenes import environment
from generators.scenes.assets import Assets
from generators.scenes.settings import PRESETS, QUALITIES, SceneSettings
from multiorder.child import Child, ChildError, Report
from multiorder.errors import InputError
from multiorder.memory import require_memory

SCENES_A_WORKER = 8
"""Blender keeps some memory of every scene, so a worker is replaced after this many."""


LABEL_BYTES, PICTURE_BYTES = 20, 1.8
"""On disk, for each pixel of a frame."""
BLENDER_BYTES, BYTES_A_PIXEL, BYTES_A_FINE_PIXEL = 0.7e9, 700, 4200
REUSED_BYTES = 1500
"""For each pixel: the passes of the neighbouring frames."""


def memory(settings: SceneSettings) -> float:
    """About the bytes that the worker needs. Most are the denoiser's."""
    assert settings.size
    quality = QUALITIES[settings.quality]
    each = (BYTES_A_FINE_PIXEL if quality.fine else BYTES_A_PIXEL) + quality.reuse * REUSED_BYTES
    return BLENDER_BYTES + math.prod(settings.size) * each


class Renderer:
    """A ``generators.generate.SceneWriter`` of Kubric scenes."""

    unit = "frames"

    def __init__(self, settings: SceneSettings, assets: Assets, gpu: bool) -> None:
        self.job = settings, assets, gpu
        self.worker = Child("generators.scenes.worker", python=environment.interpreter)
        self.rendered = 0

    def check(self, assets: Assets) -> None:
        """Make sure that Blender starts, that it has room for a frame, and that it can read ``assets``."""
        settings = self.job[0]
        assert settings.size
        work = f"a frame of {settings.size[0]}×{settings.size[1]} at {settings.quality} quality"
        require_memory(memory(settings), work, "lower --size, or take --quality draft")
        try:
            self.worker.call("preflight", "check", assets, self.job[2])
        except ChildError as error:
            raise InputError(
                f"Blender does not start: {str(error).splitlines()[-1]}. "
                "`make install` adds its system libraries; --container needs none"
            ) from error

    def describe(self, scenes: int) -> str:
        """What making this many scenes takes, and how to get a quick look instead."""
        settings = self.job[0]
        assert settings.size
        shortest, longest = (settings.frames,) * 2 if settings.frames else PRESETS[settings.preset].frames
        pixels = scenes * (shortest + longest) / 2 * math.prod(settings.size)
        disk = pixels * (LABEL_BYTES + PICTURE_BYTES * len(settings.variants)) / 1e9
        length = f"{shortest}" if shortest == longest else f"{shortest} to {longest}"
        quick = math.prod(settings.size) > 192**2 or QUALITIES[settings.quality].fine
        return (
            f"Rendering {scenes} scene{'s' * (scenes > 1)} of {length} frames, {settings.size[0]}×{settings.size[1]}, "
            f"{' and '.join(settings.variants)}, at {settings.quality} quality.\n"
            f"That takes about {disk:.2g} GB of disk and {memory(settings) / 1e9:.1f} GB of memory."
        ) + "\nFor a quick look, add: --quality draft --size 192 --frames 8 --scenes 1" * quick

    def work(self, index: int) -> float:
        """The pictures of scene ``index``."""
        settings = self.job[0]
        return len(settings.variants) * settings.draw_length(settings.rng(index))

    def make(self, index: int, root: Path, advance: Report) -> dict[str, Any]:
        """Render scene ``index`` under ``root``, and return its record."""
        record = self.worker.call("render", "render_scene", *self.job, index, root, on_report=advance)
        self.rendered += 1
        if self.rendered % SCENES_A_WORKER == 0:
            self.close()
        return dict(record)

    def close(self) -> None:
        """End the worker."""
        self.worker.close()
