"""``python -m benchmark.channels``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from multiorder import atomic, command, options


def main(
    sources: Annotated[list[Path], Argument(metavar="INPUT...", help="Videos, or folders of frames.")],
    out: Annotated[Path, Option(help="A new .png, .pdf or .svg file.")],
    noise: Annotated[float, Option(min=0, max=255, help="Also show each under noise of this sd, in levels.")] = 0,
    objects: Annotated[int, Option(help="Cut out up to this many.")] = 1,
    device: options.Device = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out if it exists.")] = False,
) -> None:
    """Draw the paper's figure 6: the flow of one channel and of both, DIS, the gate and the mask."""
    with atomic.reserved([out], overwrite):
        from benchmark.lab.channel_figure import draw
        from benchmark.reporting import figures

        figures.require_format(out)
        figures.save(draw(sources, noise, objects, device), out)
    print(out)


if __name__ == "__main__":
    command.run(main)
