"""``python -m model.predict``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from multiorder import command, options


def main(
    source: Annotated[Path, Argument(metavar="INPUT", help="A video, a GIF, a TIFF stack or a folder of frames.")],
    out: Annotated[Path, Option(help="A new folder, for a .flo of every frame pair and flow.mp4.")],
    model: Annotated[str, Option(help="ours, first-order, a file from model.train, or a ptlflow network.")] = "ours",
    max_speed: Annotated[
        float | None, Option(min=1e-3, help="The speed of full colour; by default it fits the video.")
    ] = None,
    gate: Annotated[bool, Option("--gate", help="Also write the gate's maps: where luminance misleads.")] = False,
    device: options.Device = None,
) -> None:
    """Estimate the flow along a video."""
    from model import load
    from model.inference.flow_folder import predict
    from multiorder.media.video import Video

    video = Video(source)
    print(f"{out}: {predict(load(model, device), video, out, max_speed, gate)} flow fields and flow.mp4")


if __name__ == "__main__":
    command.run(main)
