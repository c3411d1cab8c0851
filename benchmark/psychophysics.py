"""``python -m benchmark.psychophysics``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command


def main(
    model: Annotated[list[str], Option(help="Any model that benchmark.score runs. Repeat it for several.")] = ["ours"],
    out: Annotated[Path, Option(help="A new folder, for the figure and psychophysics.json.")] = Path(
        "runs/psychophysics"
    ),
) -> None:
    """Show models the classic motion illusions, and say which human percepts they share."""
    from benchmark.lab.scorecard import run

    print(run(model, out))
    command.notice(f"The figure is in {out}")


if __name__ == "__main__":
    command.run(main)
