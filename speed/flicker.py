"""How much render noise flickers in each variant of the same scenes.

Flicker is the RMS change, from frame to frame, of the difference between two Cycles seeds,
over √2, in 8-bit levels. The scene's own motion cancels in that difference.
"""

import numpy as np

from generators.scenes.settings import MATERIAL_SETS, QUALITIES, Quality, SceneSettings
from generators.scenes.worker import light_reuse
from multiorder import command
from speed.rendering import ours, run, silence_blender


def main(quality: str = "sketch", preset: str = "training", scenes: int = 6, size: int = 128, seed: int = 1) -> None:
    """Print the flicker of each. The controls were tuned on seed 0."""
    table = silence_blender()
    frames = light_reuse.FRAMES if QUALITIES[quality].reuse else 2
    settings = SceneSettings(preset=preset, quality=quality, seed=seed, size=(size, size), frames=frames)

    def flicker(variant: str, effort: Quality) -> float:
        gaps = [np.subtract(*(run(ours(effort, s), settings, i, variant)[0] for s in (0, 1))) for i in range(scenes)]
        return float(np.sqrt(np.mean(np.diff(gaps, axis=1) ** 2) / 2))

    for variant in MATERIAL_SETS["all"]:
        print(f"{variant} at {quality}: {flicker(variant, settings.effort(variant)):.2f}", file=table)


if __name__ == "__main__":
    command.run(main)
