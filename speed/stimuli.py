"""Making a 1024×1024 second-order clip, against encoding its frames as PNG."""

import numpy as np

from generators.stimuli.painter import StimulusSettings
from generators.stimuli.second_order.modulations import MODULATIONS
from multiorder import command
from multiorder.media import pictures
from speed.timing import cpu_seconds


def main(scenes: int = 4, seed: int = 7) -> None:
    """Print the CPU seconds a clip of each modulation."""
    settings = StimulusSettings(stimuli="second-order", seed=seed)

    def both(index: int, name: str) -> tuple[float, float]:
        frames: list[np.ndarray] = []
        making = cpu_seconds(lambda: frames.extend(settings.draw(index).variants[name]()))
        return making, cpu_seconds(lambda: list(map(pictures.encode_png, frames)))

    print(f"{'':16}{'making':>8}{'PNG':>8}")
    for name in MODULATIONS:
        making, encoding = np.mean([both(index, name) for index in range(scenes)], axis=0)
        print(f"{name:16}{making:8.2f}{encoding:8.2f}")


if __name__ == "__main__":
    command.run(main)
