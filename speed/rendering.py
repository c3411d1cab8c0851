"""Our qualities against stock Kubric on non-diffuse scenes of the paper's kind: time and PSNR.

Stock is Kubric's own ``Blender.render`` with the paper's 256 samples and its two view layers.
The reference is stock at four times the samples, with another seed. Times are CPU seconds for
pictures and labels together, from an arranged scene to arrays in memory. We render whole clips.
Stock starts afresh at every frame, so it is timed, and PSNR taken, on a few frames of each.
"""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, TextIO

import numpy as np
from typer import Option

from generators.scenes.assets import Assets
from generators.scenes.settings import QUALITIES, Quality, SceneSettings
from generators.scenes.worker.arrangement import Arrangement, arrange
from generators.scenes.worker.asset_sampler import AssetSampler
from generators.scenes.worker.blender_view import BlenderView
from generators.scenes.worker.passes import Passes
from generators.scenes.worker.render import assign_material
from multiorder import command
from multiorder.media import pictures

STOCK_SAMPLES, REFERENCE_SEED = 256, 1000
Method = Callable[[Arrangement, Path], list[np.ndarray]]


class StockView(BlenderView):
    """Kubric's reader of its EXR files fails on bpy 4.5. Leaving it out can only flatter stock."""

    def postprocess(self, from_dir: Path, return_layers: object) -> list[np.ndarray]:
        return [pictures.read_picture(path) for path in sorted(Path(from_dir).glob("images/*.png"))]


def stock(samples: int = STOCK_SAMPLES, seed: int = 0, frames: Sequence[int] | None = None) -> Method:
    """Kubric as it comes, on these ``frames`` or on all."""

    def method(arrangement: Arrangement, scratch: Path) -> list[np.ndarray]:
        view = StockView(arrangement, scratch, samples_per_pixel=samples, motion_blur=arrangement.motion_blur)
        view.blender_scene.cycles.seed = seed
        return list(view.render(frames))

    return method


def ours(quality: Quality, seed: int = 0) -> Method:
    """What ``python -m generators`` does."""

    def method(arrangement: Arrangement, scratch: Path) -> list[np.ndarray]:
        passes = Passes(BlenderView(arrangement, scratch), seed=seed)
        list(passes.geometry())
        return list(passes.pictures(quality))

    return method


def glass(arrangement: Arrangement, scratch: Path) -> list[np.ndarray]:
    """Where each frame shows clear or frosted glass."""
    ids = [number for number, solid in enumerate(arrangement.solids, 1) if solid.material.surface.transmission]
    return [np.isin(frame.mask, ids) for frame in Passes(BlenderView(arrangement, scratch)).geometry()]


def run(method: Method, settings: SceneSettings, index: int, variant: str = "non-diffuse") -> tuple[np.ndarray, float]:
    """One scene's frames, and the CPU seconds that each took."""
    with tempfile.TemporaryDirectory() as scratch:
        arrangement = arrange(settings, settings.rng(index), AssetSampler(Assets(), settings.split, Path(scratch)))
        assign_material(arrangement, settings, index, variant)
        started = time.process_time()
        frames = method(arrangement, Path(scratch))
        return np.array(frames, float), (time.process_time() - started) / len(frames)


def psnr(frames: np.ndarray, reference: np.ndarray) -> float:
    """In decibels."""
    return float(10 * np.log10(255**2 / np.mean((frames - reference) ** 2)))


def silence_blender() -> TextIO:
    """Blender reports every sample on standard output. Discard that, and return the real one."""
    real = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return real


def main(
    scenes: int = 3,
    frames: int = 10,
    compared: Annotated[int, Option(help="How many frames of each clip stock renders.")] = 1,
    size: int = 192,
    quality: list[str] = list(QUALITIES),
    seed: Annotated[int, Option(help="The qualities were tuned on seeds 0 to 2.")] = 3,
) -> None:
    """Time stock Kubric and each of our qualities on the same scenes."""
    table = silence_blender()
    settings = SceneSettings(seed=seed, size=(size, size), frames=frames)
    picked = [(2 * part + 1) * frames // (2 * compared) for part in range(compared)]
    methods = {"stock": stock(frames=picked), **{name: ours(QUALITIES[name]) for name in quality}}
    seconds, decibels, on_glass = np.zeros((3, len(methods), scenes))
    for index in range(scenes):
        reference, _ = run(stock(4 * STOCK_SAMPLES, REFERENCE_SEED, picked), settings, index)
        clear = run(glass, settings, index)[0][picked] > 0
        for row, (name, method) in enumerate(methods.items()):
            pictures, seconds[row, index] = run(method, settings, index)
            pictures = pictures if name == "stock" else pictures[picked]
            decibels[row, index] = psnr(pictures, reference)
            on_glass[row, index] = psnr(pictures[clear], reference[clear])
    print(f"{'':10}{'CPU s/frame':>12}{'speed-up':>10}{'PSNR dB':>9}{'on glass':>10}   by scene", file=table)
    for name, spent, whole, part in zip(methods, seconds, decibels, on_glass, strict=True):
        figures = f"{spent.mean():12.2f}{seconds[0].sum() / spent.sum():10.1f}{whole.mean():9.2f}{part.mean():10.2f}"
        print(f"{name:10}{figures}   {whole.round(2)}", file=table)


if __name__ == "__main__":
    command.run(main)
