"""``python -m benchmark.experiment``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command


def main(
    out: Annotated[Path, Option(help="A new folder.")],
    suite: Annotated[str, Option(help="A suite, a dataset's folder, or a folder of your clips.")] = "second-order",
    scenes: Annotated[int | None, Option(min=1, help="Show only the first so many.")] = None,
    flips: Annotated[int, Option(help="1, 2 or 4: how many mirror images of each clip are shown.")] = 4,
    practice: Annotated[int, Option(min=0, max=100, help="Trials of plain motion, with feedback.")] = 8,
    jspsych: Annotated[Path | None, Option(help="jsPsych 8's browser script. By default npm gets it.")] = None,
) -> None:
    """Export a suite as a static jsPsych experiment, which collects human vectors."""
    from benchmark.human_experiment.build import export
    from benchmark.suites.frame_folders import probed_suite

    trials = export(probed_suite(suite), out, scenes, flips, practice, jspsych)
    print(f"{out / 'index.html'}: {trials} trials after the practice")


if __name__ == "__main__":
    command.run(main)
