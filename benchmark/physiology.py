"""``python -m benchmark.physiology``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    model: Annotated[str, Option(help="ours, first-order, or a V1-MT file from model.train.")] = "ours",
    compare: Annotated[list[str], Option(help="The models whose second-order tuning is measured.")] = [
        "dual-diffuse",
        "dual-non-diffuse",
    ],
    out: Annotated[Path, Option(help="A new folder, for the figures and physiology.json.")] = Path("runs/physiology"),
    format_: options.FigureFormat = options.Format.png,
    device: options.Device = None,
) -> None:
    """Record a model's units: receptive fields, pattern cells, spectral slant and second-order tuning."""
    from benchmark.lab.recording import run

    print(*run(model, compare, out, format_, device), sep="\n")
    command.notice(f"The figures are in {out}")


if __name__ == "__main__":
    command.run(main)
