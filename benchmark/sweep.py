"""``python -m benchmark.sweep``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    stimuli: Annotated[str, Option(help="second-order, contrast-modulated, or any other --stimuli with a probe.")],
    vary: Annotated[str, Option(help="A parameter and its values, such as depth=0.03,0.1,0.3,1 or speed=2,4,8.")],
    out: Annotated[Path, Option(help="A new folder.")],
    model: Annotated[list[str], Option(help="Any model that benchmark.score runs. Repeat it for several.")] = ["ours"],
    set_: Annotated[
        list[str], Option("--set", help="Fix another parameter, such as size=60.", show_default=False)
    ] = [],
    speed: Annotated[str | None, Option(help="Pixels a frame: 4, or 0.5-9.")] = None,
    trials: Annotated[int, Option(min=1, max=10_000, help="Scenes at each value.")] = 12,
    seed: int = 0,
) -> None:
    """Sweep one parameter of a stimulus into a tidy CSV and a threshold curve."""
    from benchmark.lab.thresholds import sweep
    from generators.stimuli.painter import StimulusSettings

    ((parameter, values),) = options.number_lists([vary]).items()
    settings = StimulusSettings(
        stimuli=stimuli,
        parameters=options.numbers(set_),
        speed=options.speed(speed) if speed else None,
        size=(512, 512) if stimuli.startswith("second-order") else None,
        seed=seed,
        split="test",
    )
    print(sweep(model, settings, parameter, values, trials, out))


if __name__ == "__main__":
    command.run(main)
