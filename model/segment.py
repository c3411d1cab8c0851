"""``python -m model.segment``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from multiorder import command, options
from multiorder.errors import InputError


def main(
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            help="A video, a GIF or a folder of frames. A DAVIS folder or one of our datasets is scored.",
        ),
    ],
    out: Annotated[Path, Option(help="A new folder.")],
    objects: Annotated[int, Option(help="Cut out up to this many.")] = 1,
    point: Annotated[
        tuple[int, int] | None, Option(metavar="X Y", help="Also film the graph's links from this pixel.")
    ] = None,
    model: Annotated[str, Option(help="ours, first-order, or a file from model.train.")] = "ours",
    device: options.Device = None,
) -> None:
    """Find the moving objects, by normalised cuts on the motion graph."""
    from model import load
    from model.segmentation import mask_folder
    from model.segmentation.segmenter import Segmenter
    from multiorder.media.video import Video

    segmenter = Segmenter(load(model, device), objects)
    if sequences := mask_folder.find_annotated(source):
        if point:
            raise InputError("--point needs a single video, not a dataset")
        for group, (own, best) in mask_folder.score_segmentation(segmenter, sequences, out).items():
            print(f"{group}: mean IoU {own:.3f}; {best:.3f} with the polarity that suits the truth")
    else:
        mask_folder.write_segmentation(segmenter, Video(source), out, point)
        print(f"{out}: a mask for each frame, and overlay.mp4")


if __name__ == "__main__":
    command.run(main)
