"""``python -m benchmark.psychophysics``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    model: Annotated[list[str], Option(help="Any model that benchmark.score runs. Repeat it for several.")] = ["ours"],
    out: Annotated[Path, Option(help="A new folder, for the figures and psychophysics.json.")] = Path(
        "runs/psychophysics"
    ),
    format_: options.FigureFormat = options.Format.png,
    device: options.Device = None,
) -> None:
    """Show models the classic motion illusions, and say which human percepts they share."""
    from benchmark.lab.scorecard import run

    print(run(model, out, format_, device))
    command.notice(f"The figures are in {out}")


if __name__ == "__main__":
    command.run(main)
