"""How much render noise flickers: non-diffuse at one quality, and diffuse at several sample counts.

Flicker is the RMS change, from frame to frame, of the difference between two Cycles seeds,
over √2, in 8-bit levels. The scene's own motion cancels in that difference.
"""

from dataclasses import replace

import numpy as np

from generators import command
from generators.scenes.settings import QUALITIES, Quality, SceneSettings
from speed.rendering import ours, run, silence_blender


def main(quality: str = "draft", preset: str = "training", scenes: int = 6, size: int = 128) -> None:
    """Print the flicker of each."""
    table = silence_blender()
    settings = SceneSettings(preset=preset, size=(size, size), frames=2)

    def flicker(variant: str, effort: Quality) -> float:
        gaps = [np.subtract(*(run(ours(effort, s), settings, i, variant)[0] for s in (0, 1))) for i in range(scenes)]
        return float(np.sqrt(np.mean(np.diff(gaps, axis=1) ** 2) / 2))

    chosen = QUALITIES[quality]
    for variant in ("non-diffuse", "diffuse"):
        print(f"{variant} at {quality}: {flicker(variant, chosen):.2f}", file=table)
    for samples in (chosen.matched_samples, 2 * chosen.matched_samples):
        fixed = replace(chosen, samples=samples, threshold=0)
        print(f"diffuse at {samples} samples: {flicker('diffuse', fixed):.2f}", file=table)


if __name__ == "__main__":
    command.run(main)
