"""``python -m benchmark.sweep``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    stimuli: Annotated[str, Option(help="Any --stimuli with a probe, such as random-dots; or my_file.py:function.")],
    vary: Annotated[str, Option(help="A parameter and its values, such as depth=0.03,0.1,0.3,1 or speed=2,4,8deg/s.")],
    out: Annotated[Path, Option(help="A new folder.")],
    model: Annotated[list[str], Option(help="Any model that benchmark.score runs. Repeat it for several.")] = ["ours"],
    set_: Annotated[
        list[str], Option("--set", help="Fix another parameter, such as size=60.", show_default=False)
    ] = [],
    speed: Annotated[str | None, Option(help="Pixels a frame: 4, or 0.5-9. Or 4deg/s, or 8Hz.")] = None,
    trials: Annotated[int, Option(min=1, max=10_000, help="Scenes at each value.")] = 12,
    seed: int = 0,
    pixels_per_degree: options.PixelsPerDegree = None,
    frame_rate: options.FrameRate = None,
    format_: options.FigureFormat = options.Format.png,
    device: options.Device = None,
) -> None:
    """Sweep one parameter of a stimulus into a tidy CSV and a threshold curve."""
    from benchmark.lab.thresholds import levels, sweep

    parameter, values = options.series(vary)
    fixed = options.assignments(set_) | ({"speed": speed} if speed else {})
    varied = levels(stimuli, parameter, values, fixed, options.display(pixels_per_degree, frame_rate), seed)
    print(sweep(model, varied, trials, out, format_, device))


if __name__ == "__main__":
    command.run(main)
